"""A field of 1,000 wells and 12 million rows: how time grows, peak memory, and page times."""

import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil

from benchmarks import sonic_job
from benchmarks.measure import arguments, print_table, verdict
from tests.keeping.fields import call
from tests.servers import Server, until

ROWS, TRAINED, VISITS = 12_000, 10, 20
Costs = dict[str, tuple[float, float]]
"""Seconds and megabytes, by kind of work."""


@contextmanager
def metered(server: Server, costs: Costs, name: str) -> Iterator[None]:
    """The memory is the most that any one of the server's processes held."""
    processes = [server.process, *server.process.children(recursive=True)]
    done, peaks = threading.Event(), [0]

    def watch() -> None:
        while not done.wait(0.05):
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    peaks.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    start = time.perf_counter()
    yield
    costs[name] = time.perf_counter() - start, max(peaks) / 2**20
    done.set()


def costs_of(server: Server, paths: Sequence[Path], out: Path) -> tuple[Costs, str, str]:
    """Also the ids of the project and its experiment."""
    costs: Costs = {}
    with metered(server, costs, "Import"):
        project, datasets = sonic_job.import_files(server, paths)
    experiment = sonic_job.add_experiment(server, project, datasets, TRAINED)
    sonic_job.run_steps(server, experiment, "train")
    with metered(server, costs, "Predict"):
        sonic_job.run_steps(server, experiment, "predict")
    with metered(server, costs, "Export"):
        sonic_job.export(server, project, out)
    return costs, project, experiment


def page_times(server: Server, project: str, experiment: str) -> Iterator[list[object]]:
    """While a fit has every core."""
    saved = call(server.http, "GET", f"/experiments/{experiment}")
    predicted = call(server.http, "GET", f"/projects/{project}/runs")["items"][0]["id"]
    endless = {"kind": "xgboost_regression", "n_estimators": 5000, "max_depth": 12, "gamma": 0}
    steps = {name: saved[name] for name in ("project_id", "targets", "inputs", "train")}
    other = call(server.http, "POST", "/experiments", json=steps | {"algorithm": endless})["id"]
    fit = call(server.http, "POST", f"/experiments/{other}/runs", json={"steps": ["train"]})["id"]
    until(lambda: call(server.http, "GET", f"/runs/{fit}")["progress"] > 0.05)
    dataset, tabs = saved["predict"][-1]["dataset_id"], f"/experiments/{experiment}"
    pages = {
        "Data Selection": f"{tabs}/data",
        "Choosing inputs": f"{tabs}/slots/inputs",
        "Model Selection": f"{tabs}/model",
        "Training & Prediction": f"{tabs}/run?step=predict",
        "Usable rows": f"{tabs}/rows/predict/{dataset}",
        "Discriminator": f"{tabs}/filters/predict/{dataset}",
        "Results": f"/runs/{predicted}/results/predict",
        "Progress": f"/runs/{fit}/progress",
        "Dataset": f"/datasets/{dataset}",
    }
    for name in ("wells", "logs", "explore", "tools", "facies", "runs", "models", "imports"):
        pages[name.title()] = f"/projects/{project}/{name}"
    for name, path in pages.items():
        answers = (server.http.get(server.url + path).raise_for_status() for _ in range(VISITS + 1))
        median, slow = np.percentile([a.elapsed.total_seconds() for a in answers][1:], [50, 95])
        yield [name, round(1000 * median), round(1000 * slow), verdict(slow < 0.1)]
    assert call(server.http, "POST", f"/runs/{fit}/cancel")["status"] == "cancelled"


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--wells", type=int, default=1000)
    wells = parser.parse_args().wells
    with tempfile.TemporaryDirectory() as name, sonic_job.warm_server(Path(name)) as server:
        paths = sonic_job.generated(Path(name, "field"), wells, ROWS)
        tenth, *_ = costs_of(server, paths[: wells // 10], Path(name))
        whole, project, experiment = costs_of(server, paths, Path(name))
        header = ["Work", f"{wells // 10} wells (s)", f"{wells:,} wells (s)", "Growth", "Peak (MB)"]
        print_table(
            [*header, "At most 12x and 1 GB"],
            (
                [
                    work,
                    tenth[work][0],
                    took,
                    growth,
                    round(peak),
                    verdict(growth <= 12 and peak < 1024),
                ]
                for work, (took, peak) in whole.items()
                if (growth := took / tenth[work][0])
            ),
        )
        header = ["Page", "Median (ms)", "95% (ms)", "Under 100 ms"]
        print_table(header, page_times(server, project, experiment))


if __name__ == "__main__":
    main()
