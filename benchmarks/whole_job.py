"""Import LAS files, fit XGBoost with five well folds, predict and export: a notebook against us."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks import notebook, sonic_job
from benchmarks.measure import arguments, print_table
from tests.browser.conftest import OFFLINE

MOST_TRAINED = 18


def rows(folder: Path, inputs: dict[str, list[Path]]) -> Iterator[list[object]]:
    with sonic_job.warm_server(folder) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        for name, paths in inputs.items():
            trained, out = min(len(paths), MOST_TRAINED), Path(tempfile.mkdtemp(dir=folder))
            theirs = notebook.run(paths, trained, out)
            yield [name, "Notebook", *theirs, sum(theirs), ""]
            ours = sonic_job.by_api(server, paths, trained, out)
            yield ["", "API", *ours, sum(ours), sum(theirs) / sum(ours)]
            with browser.new_page() as page:
                page.set_default_timeout(600_000)
                ours = sonic_job.by_page(server, page, paths, trained)
            yield ["", "Pages", *ours, sum(ours), sum(theirs) / sum(ours)]
            whole = sonic_job.by_command(paths, trained, out)
            yield ["", "Command", "", "", "", whole, sum(theirs) / whole]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--wells", type=int, default=100, help="in the generated field")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        inputs = {
            "4 wells of 2,000 rows": sonic_job.generated(folder / "small", 4, 2000),
            "18 FORCE wells": sorted((options.data / "force2020" / "las").glob("*.las")),
            f"{options.wells:,} wells of 12,000 rows": sonic_job.generated(
                folder / "field", options.wells, 12_000
            ),
        }
        stages = ["Import (s)", "Fit and predict (s)", "Export (s)", "All (s)", "Times faster"]
        print_table(["Input", "Through", *stages], rows(folder, inputs))


if __name__ == "__main__":
    main()
