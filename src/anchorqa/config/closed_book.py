"""The closed-book baseline of each ensemble, NAME_closed: its members with no evidence, fitted apart."""

from anchorqa.config.schema import Config
from anchorqa.evaluation.settings import Ensemble, Member
from anchorqa.reader.kinds.trainable import Trainable

NO_EVIDENCE = "default_none"
SUFFIX = "_closed"


def with_closed_book_baselines(config: Config) -> Config:
    """An entry that the config has under a baseline's name wins."""
    baselines = {
        name + SUFFIX: baseline
        for name, ensemble in config.ensembles.items()
        if not name.endswith(SUFFIX) and (baseline := _baseline(config, ensemble))
    }
    return config.model_copy(update={"ensembles": config.ensembles | baselines | config.ensembles})


def _baseline(config: Config, ensemble: Ensemble) -> Ensemble | None:
    """BM25 is nothing without evidence. So it is left out, and an ensemble of BM25 alone has no baseline."""
    members: dict[object, Member] = {}
    for number, member in enumerate(ensemble.members):
        name = member.reader
        reader = config.readers[name]
        if reader.unsure:  # with nothing to look up, the first answer stands
            reader = config.readers[name := reader.unsure.reader]
            member = Member(reader=name, weight=member.weight * member.count)
        if reader.reads == "hits":
            continue
        closed = member.model_copy(update={"evidence": NO_EVIDENCE})
        # Readers that differed in their evidence alone become one, unless each is trained with its own seed.
        trains = isinstance(reader, Trainable) and (reader.epochs or reader.first_stage)
        key = number if trains else (reader.model_dump_json(exclude={"evidence"}), member.order, member.count)
        same = members.get(key)
        members[key] = same.model_copy(update={"weight": same.weight + member.weight}) if same else closed
    if not members:
        return None
    borrow = ensemble.borrow and ensemble.borrow.removesuffix(SUFFIX) + SUFFIX
    return ensemble.model_copy(update={"members": list(members.values()), "borrow": borrow})
