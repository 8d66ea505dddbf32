"""Time ohmlens and pyGIMLi side by side, and print a Markdown table.

Run it with a Python that has pyGIMLi. The programs take turns, and each figure is a median.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

EXPERIMENTS = Path(__file__).resolve().parent


@dataclass
class Measurement:
    process_seconds: float
    megabytes: float
    figures: dict[str, float]


def measure(command: list[str], summary: Path | None = None) -> Measurement:
    """Take the figures from `summary`, or else from the last line that the command prints."""
    start = time.perf_counter()
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(command, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if status != 0:
            sys.exit(f"{' '.join(command)} failed:\n{errors.read()}")
        text = summary.read_text() if summary else output.read().splitlines()[-1]
    return Measurement(seconds, usage.ru_maxrss * 1024 / 1e6, json.loads(text))


def process_seconds(runs: list[Measurement]) -> float:
    return statistics.median(run.process_seconds for run in runs)


def row(file: Path, program: str, runs: list[Measurement], ours: list[Measurement]) -> str:
    figures = runs[0].figures
    work = statistics.median(run.figures["wall_seconds"] for run in runs)
    return (
        f"| {file.name} | {program} | {figures['parameters']} | {figures['chi2']:.2f} "
        f"| {process_seconds(runs):.2f} | {work:.2f} | {max(run.megabytes for run in runs):.0f} "
        f"| {process_seconds(runs) / process_seconds(ours):.1f} |"
    )


def compare(file: Path, arguments: argparse.Namespace) -> None:
    threads = str(arguments.threads)
    ours: list[Measurement] = []
    theirs: dict[str, list[Measurement]] = {weight: [] for weight in arguments.weights}
    for _ in range(arguments.repeats):
        with tempfile.TemporaryDirectory() as folder:
            command = [arguments.ohmlens, "invert", str(file), "--threads", threads, "-o", folder]
            ours.append(measure(command, Path(folder) / "summary.json"))
        for weight, runs in theirs.items():
            script = str(EXPERIMENTS / "pygimli_invert.py")
            runs.append(measure([sys.executable, script, str(file), threads, weight]))
    print(row(file, "ohmlens", ours, ours))
    for weight, runs in theirs.items():
        print(row(file, f"pyGIMLi, λ = {weight}", runs, ours), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "files", nargs="+", type=Path, help="profiles or grids, in the unified format"
    )
    parser.add_argument("--ohmlens", default=str(EXPERIMENTS.parent / "build" / "ohmlens"))
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--weights", nargs="+", default=["20", "5"], help="pyGIMLi's lambdas")
    arguments = parser.parse_args()
    print("| File | Program | Cells | chi² | Process s | Work s | Peak MB | Time ratio |")
    print("|---|---|---|---|---|---|---|---|")
    for file in arguments.files:
        compare(file, arguments)


if __name__ == "__main__":
    main()
