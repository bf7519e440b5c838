"""What a `{linker}` wildcard names: an entry of `linkers`, and the wiki that it links to."""

from typing import Any

from anchorqa.config.schema import Config
from anchorqa.linking.settings import CandidateRanking, Linker
from anchorqa.plan.job import code, lookup, refuse, settings
from anchorqa.plan.steps import checked_code_hash
from anchorqa.runtime.settings import NAME, SourceFile

_FROM_DUMP = ("anchors", "names", "abstracts", "articles", "properties")
_BUILT_IN_READS = ("anchors", "words", "entities", "projection", "line", "names")
TABLE_ARGUMENTS = "--tables " + " ".join(f"{{input.{name}:q}}" for name in _BUILT_IN_READS)


class Linkers:
    def __init__(self, config: Config):
        self.config = config

    def pattern(self, kind: str) -> str:
        """The wildcards of one kind of linker. Unknown names go to the built-in kind, to be refused there."""
        others = [name for name, linker in self.config.linkers.items() if linker.kind != "built-in"]
        if kind == "built-in":
            return "".join(f"(?!{name}[@/])" for name in others) + f"{NAME}(@{NAME})?"
        names = [name for name in others if self.config.linkers[name].kind == kind]
        return f"({'|'.join(names) or '(?!)'})(@{NAME})?"

    def entry(self, wildcards: Any) -> Linker:
        return lookup(self.config.linkers, wildcards.linker.partition("@")[0], "linkers")

    def wiki(self, wildcards: Any) -> str:
        dataset = lookup(self.config.datasets, wildcards.dataset, "datasets")
        wiki = wildcards.linker.partition("@")[2] or dataset.wiki
        if wiki is None:
            refuse(f"datasets.{wildcards.dataset} has no wiki to link to. Set its 'wiki', or the evidence's.")
        lookup(self.config.wikis, wiki, "wikis")
        return wiki

    def settings(self, wildcards: Any) -> str:
        linker = self.entry(wildcards)
        if linker.kind != "built-in":
            refuse(
                f"linkers.{wildcards.linker} is a {linker.kind} linker. Only the built-in one is evaluated."
            )
        return settings(**built_in_settings(linker))

    def function_code(self, wildcards: Any) -> str:
        function = str(self.entry(wildcards).function)
        checked_code_hash(function, f"linkers.{wildcards.linker.partition('@')[0]}.function")
        return code("linking.function", function.partition(":")[0])

    def reads(self, wildcards: Any) -> list[str]:
        return [wiki_table(self.wiki(wildcards), name) for name in sorted(set(self.entry(wildcards).reads))]

    def gold(self, wildcards: Any) -> SourceFile:
        return lookup(self.entry(wildcards).gold, wildcards.gold, f"linkers.{wildcards.linker}.gold")


def built_in_settings(linker: Linker) -> dict[str, Any]:
    return linker.only(CandidateRanking).model_dump(mode="json") | {"ignore": sorted(set(linker.ignore))}


def wiki_table(wiki: str, name: str) -> str:
    return f"results/{'wikipedia' if name in _FROM_DUMP else 'entities'}/{wiki}/{name}.parquet"


def linker_tables(wiki: str) -> dict[str, str]:
    return {name: wiki_table(wiki, name) for name in _BUILT_IN_READS}
