"""Each feature through each interface, beside a notebook that does the same."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from operator import methodcaller
from pathlib import Path

from benchmarks.browser import page_of
from benchmarks.fields import LITHOLOGY, ROWS, force_files, generated_files
from benchmarks.interfaces.api import Api, warm_server
from benchmarks.interfaces.commands import Commands, script_start
from benchmarks.interfaces.notebook import Notebook
from benchmarks.interfaces.pages import Pages
from benchmarks.interfaces.work import Work
from benchmarks.measure import arguments, print_table, seconds
from tests.servers import Server

FEATURES = {
    "Import": methodcaller("import_files"),
    "Sonic": methodcaller("learn", "sonic"),
    "Export": methodcaller("export"),
    "Facies": methodcaller("learn", "facies"),
    "Clusters": methodcaller("learn", "clusters"),
    "Apply": methodcaller("apply"),
    "Normalise": methodcaller("normalise"),
    "Derive": methodcaller("derive"),
}
WHOLE_JOB = ("Import", "Sonic", "Export")
COMMANDS = ("Sonic", "Facies", "Clusters", "Apply")

Times = dict[str, float]
once = partial(seconds, repeats=1)


def times_of(doer: Callable[[methodcaller], Callable[[], object]]) -> Times:
    times = {name: once(doer(feature)) for name, feature in FEATURES.items()}
    return {"Whole job": sum(times[name] for name in WHOLE_JOB), **times}


def in_notebook(work: Work) -> Times:
    notebook = Notebook(work)
    return times_of(lambda feature: partial(feature, notebook))


def rows(server: Server, work: Work, start: float) -> Iterator[list[object]]:
    theirs, api = in_notebook(work), Api(server, work)
    by_api = times_of(lambda feature: partial(feature, api))
    with page_of(server) as page:
        pages = Pages(server, page, work)
        by_page = times_of(lambda feature: feature(pages))
    by_command = {name: once(partial(FEATURES[name], Commands(work))) for name in COMMANDS}
    for name, notebook in theirs.items():
        row = [name, notebook, _beside(by_api[name], notebook), _beside(by_page[name], notebook)]
        if name in by_command:
            script = start + theirs["Import"] + notebook + theirs["Export"]
            yield [*row, script, _beside(by_command[name], script)]
        else:
            yield [*row, "", ""]


def _beside(ours: float, theirs: float) -> str:
    return f"{ours:.3g} ({theirs / ours:.2g}x)"


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--wells", type=int, default=1000, help="in the generated field")
    options, start = parser.parse_args(), script_start()
    with tempfile.TemporaryDirectory() as name, warm_server(Path(name)) as (server, warming):
        in_notebook(warming)
        folder, real = Path(name), force_files(options.data)
        works = {
            "4 wells of 2,000 rows": Work(
                generated_files(folder / "small", 4, 2000), folder / "out"
            ),
            f"{len(real)} FORCE wells": Work(real, folder / "out", LITHOLOGY),
            f"{options.wells:,} wells of {ROWS:,} rows": Work(
                generated_files(folder / "field", options.wells), folder / "out"
            ),
        }
        for title, work in works.items():
            if work.paths:
                work.out.mkdir()
                header = [f"{title} (s)", "Notebook", "API", "Pages", "Script", "Command"]
                print_table(header, rows(server, work, start))
                shutil.rmtree(work.out)


if __name__ == "__main__":
    main()
