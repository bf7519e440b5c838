"""Templates that state a quantity. The author's own value and unit are kept, and not converted."""

import re

Named = dict[str, str]

_RANGES = {"-": "–", "–": "–", "x": " × ", "×": " × ", "*": "×", "+/-": " ± ", "±": " ± ", ",": ", "}
_RANGES |= {word + end: f" {word} " for word in ("to", "and", "or", "by", "+") for end in ("", "(-)")}
_RANGES |= {", and": ", and ", ", or": ", or ", "to about": " to about ", "xx": " × "}
_UNITS = {
    **{"C": "°C", "F": "°F", "R": "°R", "C-change": "°C", "F-change": "°F", "K-change": "K"},
    **{"sqmi": "sq mi", "sqft": "sq ft", "sqin": "sq in", "sqyd": "sq yd", "sqkm": "km2", "sqm": "m2"},
    **{"cuft": "cu ft", "cumi": "cu mi", "cuin": "cu in", "cuyd": "cu yd", "cuft/s": "cu ft/s"},
    **{"kph": "km/h", "kmh": "km/h", "kn": "knots", "acre": "acres", "um": "μm", "ug": "μg", "smi": "mi"},
    **{"USgal": "US gal", "usgal": "US gal", "impgal": "imp gal", "oilbbl": "barrels", "MT": "t"},
    **{"LT": "long tons", "ST": "short tons", "ly": "light-years", "pc": "parsecs", "ktTNT": "kt of TNT"},
    **{"PD/km2": "per km2", "PD/sqkm": "per km2", "PD/sqmi": "per sq mi", "MtTNT": "Mt of TNT"},
}
_MULTIPLES = {"e3": "thousand", "e6": "million", "e9": "billion", "e12": "trillion"}
_MULTIPLE = re.compile(r"(e(?:3|6|9|12))(\D.*)")
_POWER = re.compile(r"(?<=[a-z])(?=-?[234]\b)")
_NUMBER = re.compile(r"[-+−]?[\d.,][\d.,+/]*(?:[eE][-+−]?\d+)?")
_MIXED = re.compile(r"(?<=\d)\+(?=\d)")
_EXPONENT = re.compile(r"(?<=\d)[eE]\+?(?=[-−]?\d)")


def convert(values: list[str], named: Named) -> str:
    """{{convert|100|C|F}}, with ranges (5|to|9|km) and compound units (5|ft|3|in)."""
    if not values:
        return ""
    text = number(values[0])
    at = 1
    while at + 1 < len(values) and values[at] in _RANGES:
        text += _RANGES[values[at]] + number(values[at + 1])
        at += 2
    parts = [text, *map(unit, values[at : at + 1])]
    # A number with no unit after it is the precision.
    while at + 2 < len(values) and _NUMBER.fullmatch(values[at + 1]) and values[at + 2].isalpha():
        parts += [number(values[at + 1]), unit(values[at + 2])]
        at += 2
    return " ".join(parts)


def val(values: list[str], named: Named) -> str:
    """{{val|1.6|0.1|e=-19|u=C}}: a value, its uncertainty, a power of ten and a unit."""
    text = number(values[0]) if values else ""
    errors = [error for error in values[1:3] if error]
    if len(errors) == 2:
        text += f" +{errors[0].lstrip('+')} −{errors[1].lstrip('-−')}"
    elif errors:
        text += errors[0] if errors[0].startswith("(") else f"±{errors[0]}"
    if power := named.get("e"):
        text = f"({text})" if errors and not errors[0].startswith("(") else text
        text += f"×10^{power}" if text else f"10^{power}"
    if name := named.get("u") or named.get("ul"):
        text += name if name in ("%", "°") else f" {_POWER.sub('^', name)}"
    if per := named.get("up") or named.get("upl"):
        text += f"/{_POWER.sub('^', per)}"
    return named.get("p", "") + text + named.get("s", "")


def number(text: str) -> str:
    if text.isascii() and text.isdigit() and 4 < len(text) < 30:
        return f"{int(text):,}"
    return _EXPONENT.sub("×10^", _MIXED.sub(" ", text))


def unit(code: str) -> str:
    prefix = ""
    if multiple := _MULTIPLE.fullmatch(code):
        prefix = f"{_MULTIPLES[multiple[1]]} "
        code = multiple[2]
    return prefix + _POWER.sub("^", _UNITS.get(code, code))
