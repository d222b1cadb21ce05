"""Everything that decides a result: the slots, the data of each step and the algorithm."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from app.engine.algorithms import AnyAlgorithm
from app.engine.parameters import parameter

Step = Literal["train", "verify", "predict"]
STEPS: tuple[Step, ...] = ("train", "verify", "predict")


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Slot(Part):
    """An input or target, resolved to a curve in each dataset.

    `array` stands for all the bins of an array curve, `zone` for the zone set named by `value`, and
    `depth` for the depth index. The `auto` transform is log10 for logarithmic families.
    """

    by: Literal["name", "family", "group", "array", "zone", "depth"] = "name"
    value: str = Field(min_length=1, max_length=200)
    transform: Literal["auto", "none", "log10", "pow10"] = "auto"

    @property
    def key(self) -> str:
        return f"{self.by}:{self.value}"


class Rule(Part):
    """A curve against a value, or against another curve. A missing sample fails."""

    curve: str = Field(max_length=200)
    cmp: Literal["<", "<=", "=", "!=", ">=", ">"]
    value: FiniteFloat | str | None = None
    other: str | None = None


class Filter(Part):
    op: Literal["and", "or"] = "and"
    rules: "list[Filter | Rule]" = []
    active: bool = True


class Choice(Part):
    """A curve that the user picked for a slot, from another dataset of the well if one is named."""

    curve: str
    dataset_id: str | None = None


class Entry(Part):
    """A dataset in Train, Verify or Predict. `curves` overrides slots, keyed like "name:GR"."""

    dataset_id: str
    active: bool = True
    filter: Filter | None = None
    curves: dict[str, Choice] = {}


class Interval(Part):
    """The zones and depths that one step keeps. Left empty, it keeps all."""

    zone_set: str | None = None
    zones: list[str] = []
    top: float | None = None
    base: float | None = None
    depth_unit: Literal["m", "ft"] = "m"


class Intervals(Part):
    train: Interval = Interval()
    verify: Interval = Interval()
    predict: Interval = Interval()


class Preparation(Part):
    """How rows are made ready. A saved model repeats these steps on new wells."""

    keep_impossible: bool = parameter(
        False, "Keep impossible values", "Use values outside the family's physical limits."
    )
    max_rows: int | None = parameter(
        None, "Sample training rows", "Train on a seeded sample of this many rows.",
        empty="All rows", ge=10,
    )  # fmt: skip
    lumping: dict[int, int] = parameter(
        {}, "Lump classes", "Treats one class of the target as another.", widget="lumping"
    )


class Validation(Part):
    """How the headline score is made."""

    method: Literal["wells", "leave_one_well_out", "off"] = parameter(
        "wells", "Cross-validation", "Whole wells are held out in turn; one well is cut in blocks."
    )
    folds: int = parameter(
        5, "Folds", "The most folds to make.", when={"method": ["wells"]}, ge=2, le=20
    )


class Output(Part):
    """The curves that Verify and Predict write. `names` maps a step, then a target, to a name."""

    names: dict[Step, dict[str, str]] = {}
    probabilities: bool = parameter(
        False, "Class probabilities", "Write a probability curve for each class."
    )


class Recipe(Part):
    """The state of the three tabs. It may be incomplete until it is run."""

    seed: int = Field(7, ge=0, lt=2**31)
    targets: list[Slot] = []
    inputs: list[Slot] = []
    train: list[Entry] = []
    verify: list[Entry] = []
    predict: list[Entry] = []
    algorithm: AnyAlgorithm | None = None
    intervals: Intervals = Intervals()
    preparation: Preparation = Preparation()
    validation: Validation = Validation()
    output: Output = Output()

    def entries(self, step: Step) -> list[Entry]:
        return {"train": self.train, "verify": self.verify, "predict": self.predict}[step]
