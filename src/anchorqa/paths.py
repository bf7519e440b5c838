"""Where each output lies, seen from the run's directory.

A part that is left out stays a wildcard. So `questions()` is the output of a rule, and
`questions("sample", "dev")` is one of its files. A path that only its own rule names is spelt in that rule.
"""

import hashlib
import re
from pathlib import Path

DATASET = "{dataset}"
SPLIT = "{split}"
SHARD = "{split}{shard}"  # a split, or a shard of one such as "dev.2of5"

# NAME.heldout is the wiki NAME without the pages on which linkers are evaluated.
HELD_OUT = ".heldout"
_VECTOR_TABLES = ("words", "entities", "projection", "graph", "line", "wikidata")


def log_of(output: str) -> str:
    return re.sub(r"^(results|resources)/(.*?)(\.(parquet|json|html|csv|md))?$", r"logs/\2.log", output)


def within(results: Path, output: str) -> Path:
    """Where a file of a run lies whose folder results/ is now `results`."""
    path = Path(output)
    return results / path.relative_to("results") if path.is_relative_to("results") else results.parent / path


def questions(dataset: str = DATASET, split: str = SPLIT) -> str:
    return f"results/questions/{dataset}/{split}.parquet"


def own_columns(dataset: str = DATASET, split: str = SPLIT) -> str:
    return f"results/questions/{dataset}/{split}.own_columns.parquet"


def practice(seed: int | str = "{seed}", dataset: str = DATASET) -> str:
    return f"results/practice/seed{seed}/{dataset}/train.parquet"


def wiki_table(table: str, wiki: str = "{wiki}") -> str:
    """`table` is a name such as "articles" or "line", or one in a folder such as "skipgram/words"."""
    is_of_vectors = table.rpartition("/")[2] in _VECTOR_TABLES
    return f"results/{'entities' if is_of_vectors else 'wikipedia'}/{wiki}/{table}.parquet"


def mentions(dataset: str = DATASET, split: str = SPLIT) -> str:
    return f"results/mentions/{dataset}/{split}.parquet"


def links(linker: str = "{linker}", dataset: str = DATASET, split: str = SPLIT) -> str:
    return f"results/links/{linker}/{dataset}/{split}.parquet"


def sentences(corpus: str = "{corpus}") -> str:
    return f"results/corpora/{corpus}/sentences.parquet"


def index(corpus: str = "{corpus}") -> str:
    return f"results/corpora/{corpus}/index"


def vectors(corpus: str = "{corpus}", encoder: str = "{encoder}", shard: str = "{shard}") -> str:
    return f"results/corpora/{corpus}/vectors/{encoder}/vectors{shard}.parquet"


def dense_index(corpus: str = "{corpus}", encoder: str = "{encoder}") -> str:
    return f"results/corpora/{corpus}/dense/{encoder}"


def hits(
    corpus: str = "{corpus}",
    way: str = "{way}",
    depth: int | str = "{depth}",
    dataset: str = DATASET,
    split: str = SHARD,
) -> str:
    """`way` is the folders that tell how the corpus was searched. Plain BM25 has none."""
    return f"results/hits/{corpus}/{way}top{depth}/{dataset}/{split}.parquet"


def reranked(name: str = "{reranking}", dataset: str = DATASET, split: str = SHARD) -> str:
    return f"results/reranked/{name}/{dataset}/{split}.parquet"


def contexts(evidence: str = "{evidence}", dataset: str = DATASET, split: str = SPLIT) -> str:
    return f"results/contexts/{evidence}/{dataset}/{split}.parquet"


def highlights(table: str) -> str:
    """`table` with its key words marked."""
    return table.replace("results/", "results/highlights/", 1)


def checkpoint(name: str = "{training}") -> str:
    return f"results/checkpoints/{name}"


def predictions(name: str = "{predictor}", dataset: str = DATASET, split: str = SHARD) -> str:
    return f"results/predictions/{name}/{dataset}/{split}.parquet"


def recall(evidence: str = "{evidence}", dataset: str = DATASET) -> str:
    return f"results/recall/{evidence}/{dataset}.json"


def ensemble(name: str = "{dev}{name}", suffix: str = ".json") -> str:
    """`name` is NAME or dev/NAME, here and below."""
    return f"results/ensemble/{name}{suffix}"


def report(name: str = "{dev}{name}") -> str:
    return f"results/report/{name}.html"


def answers(name: str = "{dev}{name}", suffix: str = ".csv") -> str:
    return f"results/answers/{name}{suffix}"


def table(kind: str, name: str = "{dev}{name}", suffix: str = ".md") -> str:
    """`kind` is "table1", "table3", "ablation" or "sweep"."""
    return f"results/tables/{name}/{kind}{suffix}"


def table_files(kind: str, name: str = "{dev}{name}") -> dict[str, str]:
    suffixes = {"markdown": ".md", "latex": ".tex", "csv": ".csv"}
    return {key: table(kind, name, suffix) for key, suffix in suffixes.items()}


def fetched_model(name: str = "{model}") -> str:
    return f"resources/models/{name}"


def model(name: str, revision: str | None = None) -> str:
    """The folder of a model that the config names: the user's own, or the one that it is fetched into."""
    folder = Path(name).expanduser()
    if folder.is_dir() or folder.is_absolute() or name.startswith("."):
        return str(folder)
    return fetched_model(safe_name(name.replace("/", "--") + (f"--{revision}" if revision else "")))


def safe_name(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9._-]", "_", text)


def digest(text: str) -> str:
    """The part of a name that tells variants apart."""
    return hashlib.sha256(text.encode()).hexdigest()[:8]
