"""The inputs and settings of the rules that make a wiki's tables, vectors and graph."""

from typing import Any

from anchorqa import paths
from anchorqa.config.schema import Config, Wiki
from anchorqa.entities.settings import GraphEdges
from anchorqa.paths import HELD_OUT
from anchorqa.plan.job import lookup, refuse
from anchorqa.runtime.kind import as_json
from anchorqa.runtime.settings import NAME, SourceFile


class Wikis:
    """Each method takes a `{wiki}` wildcard. NAME.heldout shares with NAME all that is read from a source."""

    def __init__(self, config: Config):
        self.config = config

    def entry(self, wiki: str) -> Wiki:
        return lookup(self.config.wikis, wiki.removesuffix(HELD_OUT), "wikis")

    def pattern(self, from_corpus: bool) -> str:
        """The wikis of one origin. Unknown names count as dumps, to be refused there."""
        names = "|".join(name for name, wiki in self.config.wikis.items() if wiki.corpus) or "(?!)"
        return f"({names})" if from_corpus else f"(?!({names})[/]){NAME}"

    def source(self, wiki: str, key: str) -> SourceFile:
        """The source under a dotted `key`, which the job cannot do without."""
        value: Any = self.entry(wiki)
        for name in key.split("."):
            value = getattr(value, name)
        return value or refuse(
            f"This target needs a file. Set wikis.{wiki.removesuffix(HELD_OUT)}.{key} in the config."
        )

    def shard_settings(self, wiki: str, shard: int, shards: int) -> str:
        if shard > shards:
            refuse(f"There is no shard {shard} of {shards}.")
        members = [source.member for source in self.entry(wiki).dump]
        return as_json(members=members, shard=shard - 1, shards=shards)

    def parsed(self, wiki: str) -> dict[str, str | list[str]]:
        """What the tables of a dump are made from."""
        count = self.entry(wiki).shards
        shards = [self.shared(f"shards/{number}-of-{count}", wiki) for number in range(1, count + 1)]
        return {"shards": shards, "pages": self.shared("pages", wiki), "held_out": self._held_out(wiki)}

    def shared(self, table: str, wiki: str) -> str:
        return paths.wiki_table(table, wiki.removesuffix(HELD_OUT))

    def initial_vectors(self, table: str, wiki: str) -> str:
        """Where NTEE starts."""
        if self.entry(wiki).vectors.pretrained:
            return self.shared(f"pretrained/{table}", wiki)
        return paths.wiki_table(f"skipgram/{table}", wiki)

    def ntee_settings(self, wiki: str) -> str:
        vectors = self.entry(wiki).vectors
        is_frozen = vectors.pretrained and not vectors.tune_pretrained
        return as_json(vectors.ntee, epochs=0) if is_frozen else as_json(vectors.ntee)

    def graph_inputs(self, wiki: str) -> dict[str, str | list[str]]:
        """Wikidata is read once for NAME and NAME.heldout, so the graph itself must leave pages out."""
        if self.entry(wiki).wikidata:
            return {"properties": self.shared("wikidata", wiki), "held_out": self._held_out(wiki)}
        return {"properties": paths.wiki_table("properties", wiki), "held_out": []}

    def graph_settings(self, wiki: str) -> str:
        return as_json(self.entry(wiki).graph.only(GraphEdges))

    def skipgram_minutes(self, wiki: str) -> float:
        """Of one core, for each gigabyte of articles. docs/entities.md has the measurement."""
        entry = self.entry(wiki).vectors.skipgram
        return 160 * entry.epochs * entry.dimensions / 300 * entry.window / 10

    def line_minutes(self, wiki: str) -> float:
        """Likewise, for each gigabyte of the graph."""
        entry = self.entry(wiki).line
        return 1050 * len(entry.orders) * entry.samples_per_node / 10_000 * entry.dimensions / 128

    def _held_out(self, wiki: str) -> list[str]:
        return [paths.wiki_table("titles", wiki)] if wiki.endswith(HELD_OUT) else []
