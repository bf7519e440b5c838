"""Tells whether a text is in another language than English, for which the search and the models are made."""

import re

NOT_ENGLISH = "files that are not in English"
SAMPLE = 5000  # characters, which are enough to tell
_ENGLISH = {"the", "of", "and", "to", "is", "that", "for", "with", "are", "it", "by", "this", "from", "at"}
# The commonest words of the larger languages in Latin script, but for those that English has too.
_OTHERS = re.compile(
    "der|das|und|ist|nicht|ein|eine|von|mit|sich|le|les|des|est|une|dans|et|du|sont|el|los|las|es|que|una|por"
    "|del|il|di|che|è|della|não|os|um|uma|het|een|zijn|och|är|att|og|er|nie|się|jest|bir|ve|yang|dan"
)


def is_foreign(text: str) -> bool:
    letters = re.findall(r"[^\W\d_]", text)
    words = re.findall(r"\w+", text.lower())
    is_in_another_script = 2 * sum(letter > "\u024f" for letter in letters) > len(letters) > 10
    foreign = [word for word in words if _OTHERS.fullmatch(word)]
    return is_in_another_script or (
        len(set(foreign)) > 1 and len(foreign) > sum(it in _ENGLISH for it in words)
    )
