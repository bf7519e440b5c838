"""The only module that calls into Java: Lucene, through the Anserini jar that Pyserini ships.

`pyserini.search.lucene` is not imported, since it wants an OpenAI key or the network. Never fork after
the JVM has started.
"""

import json
import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import Any

from anchorqa.retrieval.hits import Hits
from anchorqa.retrieval.letters import NAMING_I, with_naming_a, with_naming_letters, with_spelt_signs
from anchorqa.runtime.errors import DamagedError, UserError
from anchorqa.runtime.provenance import record_library

MIN_JAVA = 21
FIELD = "contents"
TITLE = "title"
ROW = "id"

# Words that frame a question. They are rare in a corpus of statements, so BM25 would prize them.
QUESTION_WORDS = (
    "what which who whom whose when where why how do does did can could would should might may "
    "has have had were been being am i you your he she his her its we our them those from than"
)

_ACCENTS = re.compile("[\u0300-\u036f\xad]")
_NO_LETTERS = re.compile("[™℠¼-¾⅐-⅞]")  # which would fuse with the word or the number before them


def folded(text: str) -> str:
    """As it would be typed: ﬂuoride as fluoride, Niño as Nino and CO₂ as CO2."""
    if text.isascii():
        return text
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", _NO_LETTERS.sub(r" \g<0>", text)))


class Lucene:
    """Starts the JVM, which lives until the process ends."""

    def __init__(self, java_home: Path, memory_mb: int = 2048):
        self.java = _start(java_home, memory_mb)
        self.folds = True  # but not for an index of the first release, whose words are as they were written
        self.spells_signs = True  # likewise, not for an index of an earlier release
        english = self.java("io.anserini.analysis.DefaultEnglishAnalyzer")
        self.analyzer = english.newDefaultInstance()
        stop_words = self.java("org.apache.lucene.analysis.CharArraySet").copy(self.analyzer.getStopwordSet())
        for word in QUESTION_WORDS.split():
            stop_words.add(word)
        self.query_analyzer = english.newStemmingInstance("porter", stop_words)
        self._analyze = self.java("io.anserini.analysis.AnalyzerUtils").analyze

    def terms(self, text: str) -> list[str]:
        """The stems of the words that are no stop words. No character has a meaning of its own."""
        text = folded(text) if self.folds else text
        marked = with_naming_letters(with_spelt_signs(text) if self.spells_signs else text)
        terms = self._analyze(self.query_analyzer, marked).toArray()
        return ["i" if term == NAMING_I.lower() else term for term in terms]  # an index has every "I"

    def directory(self, path: Path) -> Any:
        file = self.java("java.io.File")(str(path))
        # One job writes an index, under a name of its own. Lucene's lock fails on Lustre and some NFS mounts.
        no_lock = self.java("org.apache.lucene.store.NoLockFactory").INSTANCE
        return self.java("org.apache.lucene.store.FSDirectory").open(file.toPath(), no_lock)

    def write_index(self, sentences: Iterable[tuple[str, str | None]], path: Path) -> None:
        """Index (text, title) pairs in Anserini's layout, with document numbers in their order."""
        config = self.java("org.apache.lucene.index.IndexWriterConfig")(self.analyzer)
        # Unlike the default policy, this one merges only neighbouring segments.
        config.setMergePolicy(self.java("org.apache.lucene.index.LogByteSizeMergePolicy")())
        config.setRAMBufferSizeMB(256.0)
        writer = self.java("org.apache.lucene.index.IndexWriter")(self.directory(path), config)
        store = self.java("org.apache.lucene.document.Field$Store")
        as_bytes = self.java("org.apache.lucene.util.BytesRef")
        contents = self.java("org.apache.lucene.document.TextField")(FIELD, "", store.NO)
        name = self.java("org.apache.lucene.document.StringField")(ROW, "", store.YES)
        sort_key = self.java("org.apache.lucene.document.BinaryDocValuesField")(ROW, as_bytes())
        document = self.java("org.apache.lucene.document.Document")()
        article = self.java("org.apache.lucene.document.StringField")(TITLE, "", store.NO)
        for field in (contents, name, sort_key, article):
            document.add(field)
        last_title = None
        for row, (sentence, title) in enumerate(sentences):
            if title != last_title:
                article.setStringValue((last_title := title) or "")
            contents.setStringValue(with_naming_a(with_spelt_signs(folded(sentence))))
            name.setStringValue(f"{row:010}")
            sort_key.setBytesValue(b"%010d" % row)
            writer.addDocument(document)
        writer.forceMerge(1)
        writer.close()


class Searcher:
    """BM25 over one index. Of sentences with equal scores, the earlier comes first."""

    def __init__(self, lucene: Lucene, index: Path, k1: float, b: float):
        java = self._java = lucene.java
        from jnius import JavaException

        try:
            reader = java("org.apache.lucene.index.DirectoryReader").open(lucene.directory(index))
        except JavaException as error:
            raise DamagedError(index, error.classname) from None
        self.sentences: int = reader.maxDoc()
        signature = "(Lorg/apache/lucene/index/IndexReader;)V"
        self._searcher = java("org.apache.lucene.search.IndexSearcher")(reader, signature=signature)
        self._searcher.setSimilarity(java("org.apache.lucene.search.similarities.BM25Similarity")(k1, b))
        self._generator = java("io.anserini.search.query.BagOfWordsQueryGenerator")()
        self._whitespace = java("org.apache.lucene.analysis.core.WhitespaceAnalyzer")()
        self._json = java("com.fasterxml.jackson.databind.ObjectMapper")()

    def query(self, terms: Sequence[str], titles: Sequence[str] | None = None) -> Any:
        """A term weighs as often as it is given. `titles` confines the query to those articles."""
        query = self._generator.buildQuery(FIELD, self._whitespace, " ".join(terms))
        return query if titles is None else self.within(query, self._any_of(TITLE, titles))

    def query_where(
        self, terms: Sequence[str], conditions: Sequence[tuple[Sequence[str], Sequence[str]]]
    ) -> Any:
        """Only sentences that meet a condition: they are in one of its articles, with one of its terms."""
        builder = self._java("org.apache.lucene.search.BooleanQuery$Builder")
        occur = self._java("org.apache.lucene.search.BooleanClause$Occur")
        # All are built first, since pyjnius mixes up the objects of two nested calls of one method.
        filters = [self.query(needed, titles) for titles, needed in conditions if titles and needed]
        scored = self.query(terms)
        any_filter = builder()
        for query in filters:
            any_filter.add(query, occur.SHOULD)
        either = any_filter.build()
        return builder().add(either, occur.FILTER).add(scored, occur.MUST).build()

    def search(self, query: Any, k: int) -> Hits:
        """The rows and scores of the best `k` sentences."""
        # One string crosses from Java far faster than two attributes of each hit.
        hits = json.loads(self._json.writeValueAsString(self._searcher.search(query, k)))["scoreDocs"]
        return [hit["doc"] for hit in hits], [hit["score"] for hit in hits]

    def of_rows(self, rows: Iterable[int]) -> Any:
        """A condition for `within`."""
        return self._any_of(ROW, (f"{row:010}" for row in rows))

    def within(self, query: Any, condition: Any) -> Any:
        """Only the hits of `query` that meet the condition, with the same scores."""
        occur = self._java("org.apache.lucene.search.BooleanClause$Occur")
        builder = self._java("org.apache.lucene.search.BooleanQuery$Builder")()
        builder.add(condition, occur.FILTER)
        return builder.add(query, occur.MUST).build()

    def _any_of(self, field: str, values: Iterable[str]) -> Any:
        as_bytes = self._java("org.apache.lucene.util.BytesRef")
        terms = self._java("java.util.ArrayList")()
        for value in values:
            terms.add(as_bytes(value.encode()))
        return self._java("org.apache.lucene.search.TermInSetQuery")(field, terms)

    def search_all(self, queries: Sequence[Any], k: int, threads: int) -> list[Hits]:
        """Build `queries` on one thread: pyjnius crashes if two call one method on different objects."""
        import jnius

        def search_share(first: int) -> list[Hits]:
            try:
                return [self.search(query, k) for query in queries[first::threads]]
            finally:
                jnius.detach()

        # Calls into Java release the GIL.
        with ThreadPoolExecutor(threads) as pool:
            shares = list(pool.map(search_share, range(threads)))
        return [shares[number % threads][number // threads] for number in range(len(queries))]


def _start(java_home: Path, memory_mb: int) -> Any:
    import jnius_config

    if not jnius_config.vm_running:
        check_java(java_home)
        os.environ["JAVA_HOME"] = str(java_home.absolute())
        jnius_config.add_options(f"-Xmx{memory_mb}m", "-XX:+UseSerialGC", "-Djava.awt.headless=true")
    from pyserini.pyclass import autoclass

    # Lucene announces its use of vector instructions on every start.
    autoclass("java.util.logging.LogManager").getLogManager().reset()
    record_library("pyserini", version("pyserini"))
    return autoclass


def check_java(java_home: Path) -> int:
    """Its major version, if that will do."""
    release = java_home / "release"
    match = re.search(r'JAVA_VERSION="(\d+)', release.read_text()) if release.is_file() else None
    if not match or int(match[1]) < MIN_JAVA:
        holds = f"Java {match[1]}" if match else "no Java"
        raise UserError(
            f"{java_home.resolve()} holds {holds}, and Pyserini needs {MIN_JAVA} or later. "
            f"Correct java_home, or set it to null to have one fetched."
        )
    return int(match[1])
