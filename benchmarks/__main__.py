"""Runs every speed benchmark in turn, each in a process of its own."""

import subprocess
import sys

from benchmarks.measure import arguments

SPEED = (
    "whole_job", "field", "latency", "las", "samples", "predictors", "network", "som", "viewer",
    "load",
)  # fmt: skip

data = arguments(__doc__).parse_args().data
failed = []
for name in SPEED:
    print(f"\n## {name}", flush=True)
    if subprocess.call([sys.executable, "-m", f"benchmarks.{name}", "--data", data]):
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
