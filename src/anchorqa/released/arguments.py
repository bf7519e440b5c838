"""The dataclasses in which stages took their settings. Each is made from the settings that replaced it."""

from dataclasses import make_dataclass
from typing import Any

from anchorqa.entities import settings as entities
from anchorqa.linking import settings as linking
from anchorqa.reader import settings as reader
from anchorqa.retrieval import settings as retrieval
from anchorqa.runtime import settings as runtime
from anchorqa.wikipedia import settings as wikipedia


def _dataclass(
    name: str, section: type[runtime.Section], required: str, optional: str = "", **nested: Any
) -> Any:
    """`required` and `optional` list its fields in their old order. Later settings keep their defaults."""
    declared = section.model_fields
    types = {key: setting.annotation for key, setting in declared.items()} | nested
    defaults = {key: setting.default for key, setting in declared.items() if key not in required.split()}
    fields: list[Any] = [(key, types[key]) for key in required.split()]
    fields += [(key, types[key]) for key in optional.split()]
    kind = make_dataclass(name, fields, namespace=defaults, frozen=True)
    kind.__module__ = __name__  # for pickle
    return kind


Hardware = _dataclass(
    "Hardware", runtime.Hardware, "", "micro_batch gradient_checkpointing compile deterministic save_minutes"
)
HeldOut = _dataclass("HeldOut", wikipedia.HeldOut, "share max_pages sources")

Graph = _dataclass("Graph", entities.GraphEdges, "max_members max_neighbours seed weight")
Line = _dataclass("Line", entities.Line, "orders dimensions negatives samples_per_node rate densify_to seed")
Neighbourhood = _dataclass("Neighbourhood", entities.EntityNeighbourhood, "title hops max_nodes")
Ntee = _dataclass(
    "Ntee", entities.Ntee, "epochs negatives batch_size max_words rate projection_rate centre seed"
)
Skipgram = _dataclass(
    "Skipgram",
    entities.Skipgram,
    "dimensions window negatives min_word_count min_entity_count epochs rate subsample anchor_words seed",
)

Function = _dataclass("Function", linking.FunctionCall, "function options")
Weights = _dataclass("Weights", linking.Weights, "commonness salience similarity coherence")
Linker = _dataclass(
    "Linker",
    linking.CandidateRanking,
    "weights floor candidates smoothing min_context ignore singular_anchors skip_names pooling",
    weights=Weights,
)

Embed = _dataclass("Embed", retrieval.PrefixedEncoding, "prefix pooling max_length precision")
DenseSearch = _dataclass("DenseSearch", retrieval.DenseQuery, "encoder depth probes", encoder=Embed)
Rerank = _dataclass("Rerank", retrieval.Reranking, "corpora kept depth max_length precision")
Search = _dataclass("Search", retrieval.Bm25Query, "depth k1 b")
WikiCorpus = _dataclass("WikiCorpus", retrieval.WikiPart, "part")

Prompt = _dataclass("Prompt", reader.Prompt, "score template option normalise rotations sort")
Lora = _dataclass("Lora", reader.Lora, "rank alpha dropout modules")
Format = _dataclass(
    "Format",
    reader.Format,
    "kind order max_length highlight",
    "prompt lora",
    prompt=Prompt | None,
    lora=Lora | None,
)
Predict = _dataclass("Predict", reader.Scoring, "form precision", form=Format)
Schedule = _dataclass(
    "Schedule",
    reader.TrainingSchedule,
    "epochs batch_size learning_rate warmup weight_decay clip lm_weight keep seed",
)
