"""The features that have a command. Each goes from files to files, and starts Python first."""

import json
import subprocess
import sys

from benchmarks.interfaces.work import Learning, Work
from benchmarks.measure import seconds
from tests.servers import COMMAND


class Commands:
    def __init__(self, work: Work) -> None:
        self._out, self._work = work.out, work
        self._paths = [str(path.resolve()) for path in work.paths]

    def learn(self, learning: Learning) -> None:
        file = self._out / "experiment.json"
        file.write_text(json.dumps(self._work.recipe(learning, self._paths)))
        _run("run", file, "--out", self._out / learning)

    def apply(self) -> None:
        model = self._out / "sonic" / "model.wlmodel"
        _run("apply", model, *self._paths, "--out", self._out / "applied")


def script_start() -> float:
    """The seconds that the notebook, as a script, would take to start."""
    script = [sys.executable, "-c", "import benchmarks.interfaces.notebook"]
    return seconds(lambda: subprocess.run(script, check=True))


def _run(*arguments: object) -> None:
    subprocess.run([*COMMAND, *map(str, arguments)], check=True, capture_output=True)
