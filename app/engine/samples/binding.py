"""A design's variables tied to the curves of one well, and the depths on which they meet."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from app.engine.recipe import Entry, Step
from app.engine.samples.design import Design, slots_of
from app.engine.samples.shifted_core import original_id, superseded
from app.engine.samples.slots import Source, Supply, Wells, dataset_of, laid_on, resolve
from app.engine.samples.variable import Variable
from app.engine.samples.zones import LeftOut
from app.logs.dataset import Dataset
from app.logs.refusal import Refusal
from app.logs.well import Well

Bound = tuple[Variable, Source | None]


@dataclass(frozen=True)
class Binding:
    """`frame` gives the rows. A source is None where the design can do without it."""

    well: Well
    own: Dataset
    frame: Dataset
    inputs: list[Bound]
    answers: list[Bound]

    @property
    def sources(self) -> list[Source]:
        return [source for _, source in self.answers + self.inputs if source]


def bind(
    design: Design, step: Step, entry: Entry, well: Well, found: Sequence[Supply] = ()
) -> Binding:
    """Reads no samples. Train and Verify work on the target's depths, Predict on the dataset's.

    `found` is the supply of the design's slots, if they have been resolved already.
    """
    own = dataset_of(well, entry.dataset_id)
    found = found or resolve(slots_of(design.answers), slots_of(design.inputs), entry, well)
    inputs = [supply for supply in found if not supply.is_target]
    answers = [supply for supply in found if supply.is_target]
    _require(inputs, every=not design.whole_wells)
    if step != "predict" and design.targets:
        _require(answers, every=step == "train" and not design.whole_wells)

    # Intervals have a row per bed, not per sample, so they lend their values to a log's depths.
    choices = [own, *(dataset for supply in inputs for dataset, _ in supply.sources)]
    if step != "predict" and design.targets:
        choices = [dataset for supply in answers for dataset, _ in supply.sources] + choices
    elif own.kind == "intervals":
        raise LeftOut("It describes intervals. Use the well's logs instead.")
    frame = next((dataset for dataset in choices if dataset.kind != "intervals"), own)

    def bound(variables: Sequence[Variable], supplies: Sequence[Supply]) -> list[Bound]:
        by_slot = groupby(variables, lambda variable: variable.slot.key)
        pairs = zip(by_slot, supplies, strict=True)
        return [pair for (_, own), supply in pairs for pair in _pairs([*own], supply, frame, well)]

    return Binding(well, own, frame, bound(design.inputs, inputs), bound(design.answers, answers))


def repeats(design: Design, step: Step, entries: Sequence[Entry], wells: Wells) -> dict[int, str]:
    """The entries whose rows another brings too, as a well's core and logs do, with the reason.

    Shifted core counts before unshifted, then an entry with a filter, then the rows' owner.
    """
    counted: dict[str, str] = {}
    frames = {}
    per_well = Counter(wells[entry.dataset_id] for entry in entries)
    for at, entry in enumerate(entries):
        if per_well[wells[entry.dataset_id]] == 1:
            continue
        try:
            frames[at] = bind(design, step, entry, wells[entry.dataset_id])
        except Refusal:
            continue  # Reported when its turn comes.

    def rank(at: int) -> tuple[bool, bool, bool]:
        filter, binding = entries[at].filter, frames[at]
        unfiltered = not (filter and filter.active_rules())
        return (
            binding.frame in superseded(binding.well),
            unfiltered,
            binding.frame is not binding.own,
        )

    repeated = {}
    for at in sorted(frames, key=rank):
        rows = original_id(frames[at].frame)
        if rows in counted:
            repeated[at] = f"Its rows are those of {counted[rows]}, and count once."
        counted.setdefault(rows, frames[at].own.name)
    return repeated


def _require(supplies: Sequence[Supply], *, every: bool) -> None:
    problems = [supply.problem for supply in supplies if supply.problem]
    if problems and (every or len(problems) == len(supplies)):
        raise LeftOut(" ".join(problems[:3]))


def _pairs(
    variables: Sequence[Variable], supply: Supply, frame: Dataset, well: Well
) -> list[Bound]:
    slot, sources = supply.slot, supply.sources
    if not sources:
        return [(variable, None) for variable in variables]
    if slot.by in ("depth", "zone") and sources[0].curve not in sources[0].dataset.curves:
        sources = laid_on(slot, frame, well)
    if len(sources) != len(variables):
        raise Refusal(
            f"{slot.value} has {len(sources)} bins here and {len(variables)} in training."
        )
    return list(zip(variables, sources, strict=True))
