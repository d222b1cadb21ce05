"""What a reader is given, and what it gives back."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from app.logs.dataset import Dataset
from app.logs.names import tidy
from app.logs.well import Zone

TableKind = Literal["log", "core", "intervals", "tops"]
_Text = Annotated[str, StringConstraints(max_length=200, pattern=r"^\P{Cc}*$")]
_CONTENTS = re.compile(
    r"([ _-]+(logs?|cores?|plugs|rcal?|tops|zones|picks|markers|facies|lithology|data))+$", re.I
)


class ReadOptions(BaseModel):
    """Corrections to what a reader would assume. Whatever is left out is worked out from the file."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: TableKind | None = Field(None, description="What a table holds.")
    well: _Text | None = Field(None, description="The well that all the file's data belong to.")
    well_column: _Text | None = Field(None, description="The column that names each row's well.")
    depth_column: _Text | None = Field(None, description="The column of depths, or of tops.")
    base_column: _Text | None = Field(None, description="The column of bases.")
    name_column: _Text | None = Field(None, description="The column that names the tops.")
    depth_unit: Literal["m", "ft"] | None = Field(None, description="The unit the depths are in.")
    units: dict[_Text, _Text] = Field({}, description="The unit that each named curve is in.")
    decimal: Literal[".", ","] | None = Field(None, description="A text table's decimal mark.")
    sheet: _Text | None = Field(None, description="The one sheet of a workbook to read.")
    zone_set: _Text | None = Field(None, description="The zone set that tops go into.")


@dataclass
class Reading:
    """A file's data. The notes say what was assumed and what was skipped."""

    datasets: list[Dataset] = field(default_factory=list)
    zones: list[Zone] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Source:
    """A file being read, under the name its owner knows it by. Readers add to `reading`."""

    path: Path
    name: str
    options: ReadOptions
    aliases: Mapping[str, str] = field(default_factory=dict)
    progress: Callable[[float], None] = lambda share: None
    reading: Reading = field(default_factory=Reading)

    @property
    def stem(self) -> str:
        return tidy(PurePosixPath(self.name).stem) or "Unnamed"

    def note(self, text: str) -> None:
        if text not in self.reading.notes:
            self.reading.notes.append(text)

    def well(self, stated: str = "") -> str:
        """The well's name. Failing all else, A-1_logs.csv and A-1_core.csv both belong to A-1."""
        if name := tidy(self.options.well or "") or tidy(stated):
            return name
        name = _CONTENTS.sub("", self.stem) or self.stem
        self.note(f"The file gives no well name, so the well is called {name} after the file.")
        return name


def listed(names: Iterable[str], most: int = 6) -> str:
    """Names for a message, cut short when there are many."""
    names = list(names)
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
