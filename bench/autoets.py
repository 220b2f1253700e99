#!/usr/bin/env python3
"""Compare the CPU time of one `auto` update and 24-hour forecast with AutoETS's refit and forecast.

usage: bench/autoets.py [CSV] [--column NAME] [--origins N] [--rounds N]

Needs Go and statsforecast. CSV has a header and a row for every 5 minutes, over at least 8 days;
the default is the synthetic example. Both sides get the same values, one thread and five quantiles.
They take turns, so that a busy machine slows both alike. Exits with 1 if the ratio is under 1,000.
"""
import argparse
import csv
import os
import pathlib
import re
import statistics
import subprocess
import sys
import tempfile
import time

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # read when NumPy loads

import numpy as np
from statsforecast.models import AutoETS

ROOT = pathlib.Path(__file__).resolve().parent.parent
DAY = 288
WINDOW = 7 * DAY
TARGET = 1000


def read(path: pathlib.Path, column: str) -> np.ndarray:
    with path.open(newline="") as f:
        rows = csv.DictReader(line for line in f if not line.startswith("#"))
        if column not in (rows.fieldnames or []):
            sys.exit(f"{path} has no column {column!r}: choose one with --column")
        return np.array([float(row[column]) for row in rows if row[column]])


def autoets_seconds(values: np.ndarray, origins: int) -> float:
    """The median CPU time of a fit to the last week, with no season, and a day's forecast."""
    times = []
    for end in np.linspace(WINDOW, len(values), origins, dtype=int):
        start = time.process_time()
        AutoETS().forecast(y=values[end - WINDOW:end], h=DAY, level=[80, 90])
        times.append(time.process_time() - start)
    return statistics.median(times)


def auto_seconds(benchmark: pathlib.Path, values: pathlib.Path) -> float:
    """The mean CPU time of BenchmarkUpdateAndForecast."""
    command = [benchmark, "-test.run=^$", "-test.bench=UpdateAndForecast", "-test.cpu=1", f"-values={values}"]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return float(re.findall(r"([\d.]+) cpu-ns/op", output)[0]) / 1e9


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("csv", nargs="?", type=pathlib.Path, default=ROOT / "testdata/synthetic-web.csv")
    parser.add_argument("--column", default="cpu")
    parser.add_argument("--origins", type=int, default=8)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    values = read(args.csv, args.column)
    if len(values) < WINDOW + DAY:
        parser.error(f"{args.csv} has {len(values)} values, and needs {WINDOW + DAY}")

    with tempfile.TemporaryDirectory() as directory:
        benchmark, listed = pathlib.Path(directory, "auto.test"), pathlib.Path(directory, "values.txt")
        subprocess.run(["go", "test", "-c", "-o", benchmark, "./model/auto"], cwd=ROOT, check=True)
        np.savetxt(listed, values)
        autoets_seconds(values, 1)  # leaves loading and compiling out of the rounds
        rounds = [(autoets_seconds(values, args.origins), auto_seconds(benchmark, listed)) for _ in range(args.rounds)]

    theirs, ours = (statistics.median(side) for side in zip(*rounds))
    print(f"AutoETS, refit and forecast  {theirs * 1e3:8.1f} ms")
    print(f"auto, update and forecast    {ours * 1e6:8.1f} µs")
    print(f"ratio                        {theirs / ours:8.0f}    (target: at least {TARGET})")
    return 0 if theirs / ours >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
