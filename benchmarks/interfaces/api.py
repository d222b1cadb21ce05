"""The notebook's job done by Wirelearn, through each of its interfaces."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from playwright.sync_api import Page

from benchmarks.fields import generated_files
from benchmarks.notebook import INPUTS, TARGET
from tests.browser.user import User
from tests.keeping.fields import call
from tests.servers import Server, serve, wirelearn

FILES_AT_ONCE = 50


def recipe(datasets: Sequence[str], trained: int) -> dict[str, Any]:
    return {
        "targets": [{"value": TARGET}],
        "inputs": [{"value": name} for name in INPUTS],
        "train": [{"dataset_id": dataset} for dataset in datasets[:trained]],
        "predict": [{"dataset_id": dataset} for dataset in datasets],
        "algorithm": {"kind": "xgboost_regression"},
    }


@contextmanager
def warm_server(folder: Path) -> Iterator[Server]:
    """As a server is after its first run, since a notebook's imports are not timed either."""
    with serve(folder, workers=2, warm_up=True) as server:
        paths = generated_files(folder / "warming", 3, 500)
        for _ in range(4):
            by_api(server, paths, 3, folder)
        yield server


def import_files(server: Server, paths: Sequence[Path]) -> tuple[str, list[str]]:
    """The ids of a new project and of its datasets."""
    project = call(server.http, "POST", "/projects", json={"name": "Benchmark"})["id"]
    reports = []
    for start in range(0, len(paths), FILES_AT_ONCE):
        files = [("files", (p.name, p.read_bytes())) for p in paths[start:][:FILES_AT_ONCE]]
        reports += call(server.http, "POST", f"/projects/{project}/imports", files=files)["files"]
    return project, [dataset["id"] for report in reports for dataset in report["datasets"]]


def add_experiment(server: Server, project: str, datasets: Sequence[str], trained: int) -> str:
    body = {"project_id": project, **recipe(datasets, trained)}
    return call(server.http, "POST", "/experiments", json=body)["id"]


def run_steps(server: Server, experiment: str, *steps: str) -> dict[str, Any]:
    run = call(server.http, "POST", f"/experiments/{experiment}/runs", json={"steps": steps})
    run = server.wait(run["id"], seconds=3600)
    assert run["status"] == "succeeded", run["error"]
    return run


def export(server: Server, project: str, out: Path) -> None:
    route = f"/projects/{project}/export"
    with server.http.stream("GET", route) as answer, (out / "wells.zip").open("wb") as file:
        file.writelines(answer.raise_for_status().iter_bytes())


def by_api(server: Server, paths: Sequence[Path], trained: int, out: Path) -> list[float]:
    marks = [time.perf_counter()]
    project, datasets = import_files(server, paths)
    marks.append(time.perf_counter())
    run_steps(server, add_experiment(server, project, datasets, trained), "train", "predict")
    marks.append(time.perf_counter())
    export(server, project, out)
    return np.diff([*marks, time.perf_counter()]).tolist()


def by_page(server: Server, page: Page, paths: Sequence[Path], trained: int) -> list[float]:
    """Only the waits are timed: choosing the curves is left to the API."""
    project = call(server.http, "POST", "/projects", json={"name": "Benchmark"})["id"]
    user, seconds = User(page), []

    @contextmanager
    def timing(path: str) -> Iterator[None]:
        page.goto(path)
        start = time.perf_counter()
        yield
        seconds.append(time.perf_counter() - start)

    with timing(f"/projects/{project}/wells"):
        user.import_files(paths)
    listed = call(server.http, "GET", f"/projects/{project}/datasets", params={"limit": 5000})
    experiment = add_experiment(server, project, [item["id"] for item in listed["items"]], trained)
    with timing(f"/experiments/{experiment}/run"):
        user.press("Run All")
        user.headline()
    with timing(f"/projects/{project}/wells"), page.expect_download() as download:
        user.press("Export")
        page.wait_for_selector("file-export:defined")
        page.locator("#dialog button.primary").click()
        download.value.path()
    return seconds


def by_command(paths: Sequence[Path], trained: int, out: Path) -> float:
    """Its time includes starting Python and importing the libraries."""
    file = out / "experiment.json"
    file.write_text(json.dumps(recipe([str(path.resolve()) for path in paths], trained)))
    start = time.perf_counter()
    wirelearn("run", file, "--out", out / "results").check_returncode()
    return time.perf_counter() - start
