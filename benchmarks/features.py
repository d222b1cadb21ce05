"""Import LAS files, fit XGBoost with five well folds, predict and export: a notebook against us."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import notebook, sonic_job
from benchmarks.browser import page_of
from benchmarks.fields import ROWS, force_files, generated_files
from benchmarks.measure import arguments, print_table, verdict

MOST_TRAINED = 18
TARGET = 3


def rows(folder: Path, inputs: dict[str, list[Path]]) -> Iterator[list[object]]:
    with sonic_job.warm_server(folder) as server:
        notebook.run(sorted((folder / "warming").iterdir()), 3, folder)
        for name, paths in inputs.items():
            trained, out = min(len(paths), MOST_TRAINED), Path(tempfile.mkdtemp(dir=folder))
            theirs = notebook.run(paths, trained, out)
            yield [name, "Notebook", *theirs, sum(theirs), "", ""]
            ours = sonic_job.by_api(server, paths, trained, out)
            ratio = sum(theirs) / sum(ours)
            yield ["", "API", *ours, sum(ours), ratio, verdict(ratio >= TARGET)]
            with page_of(server) as page:
                ours = sonic_job.by_page(server, page, paths, trained)
            yield ["", "Pages", *ours, sum(ours), sum(theirs) / sum(ours), ""]
            whole = sonic_job.by_command(paths, trained, out)
            yield ["", "Command, with its start", "", "", "", whole, sum(theirs) / whole, ""]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--wells", type=int, default=50, help="in the generated field")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, real = Path(name), force_files(options.data)
        inputs = {
            "4 wells of 2,000 rows": generated_files(folder / "small", 4, 2000),
            f"{len(real)} FORCE wells": real,
            f"{options.wells:,} wells of {ROWS:,} rows": generated_files(
                folder / "field", options.wells
            ),
        }
        stages = ["Import (s)", "Fit and predict (s)", "Export (s)", "All (s)", "Times faster"]
        inputs = {name: paths for name, paths in inputs.items() if paths}
        print_table(["Input", "Through", *stages, f"{TARGET}x"], rows(folder, inputs))


if __name__ == "__main__":
    main()
