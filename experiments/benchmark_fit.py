"""Time logistic regression to a gap of 1e-8 against other libraries, and print a Markdown table.

Run it with a Python that has scikit-learn and liblinear-multicore. ROL and TAO are given ohmlens's
own threaded values, gradients and Hessian products. A peer is stopped at a multiple of our time.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

EXPERIMENTS = Path(__file__).resolve().parent
GAP = 1e-8
GENERATED = {"D1": ("1000000,10000,0.0002,1e4", 1e-6), "D2": ("50000,5000,1,1e6", 1e-8)}
METHODS = {
    "ohmlens": ["auto"],
    "liblinear": ["primal", "dual"],
    "sklearn": ["lbfgs", "newton-cg", "newton-cholesky"],
    "rol": ["lbfgs", "newton-krylov", "trust-region"],
    "tao": ["lmvm", "nls", "nls-lmvm", "ntr", "ntr-lmvm"],
}


def figures_of(command: list[object]) -> dict[str, float]:
    # The C++ programs keep BLAS serial under their own threads; its idle threads would only spin.
    serial = {} if command[0] == sys.executable else {"OPENBLAS_NUM_THREADS": "1"}
    output = subprocess.run(
        [str(word) for word in command], stdout=subprocess.PIPE, env=os.environ | serial, check=True
    )
    figures: dict[str, float] = json.loads(output.stdout.splitlines()[-1])
    return figures


def compare(name: str, arguments: argparse.Namespace, folder: str) -> None:
    data, ridge = GENERATED.get(name, (name, arguments.ridge))
    whole = figures_of([arguments.program, data, ridge, "ohmlens", "auto", 0, 1e9])
    target = whole["objective"] + GAP
    subprocess.run([arguments.program, data, folder], check=True)
    repeats = min(arguments.repeats, math.ceil(2 / whole["seconds"]))
    ours = math.inf
    for library, methods in METHODS.items():
        for method in methods:
            in_python = library in ("liblinear", "sklearn")
            start = [sys.executable, EXPERIMENTS / "peer_fit.py", folder]
            limit = max(1, min(1e9, arguments.patience * ours))
            command = [*(start if in_python else [arguments.program, data]), ridge, library, method]
            runs = [figures_of([*command, target, limit])]
            reached = runs[0]["objective"] <= target
            runs += [figures_of([*command, target, limit]) for _ in range(reached * (repeats - 1))]
            seconds = statistics.median(run["seconds"] for run in runs)
            ours = seconds if library == "ohmlens" else ours
            over = "" if reached else "> "
            print(
                f"| {Path(name).name} | {library} {method} | {over}{seconds:.3g} "
                f"| {over}{seconds / ours:.1f} | {runs[0]['objective'] - target + GAP:.0e} |",
                flush=True,
            )
    print(
        f"{Path(name).name}: loaded in {whole['load_seconds']:.3g} s; ohmlens reaches its default "
        f"stop in {whole['seconds']:.3g} s, with {whole['bytes'] / 1e6:.0f} MB above start-up for "
        f"{whole['data_bytes'] / 1e6:.0f} MB of data.",
        file=sys.stderr,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+", help="LIBSVM files, D1 or D2")
    parser.add_argument("--program", default=str(EXPERIMENTS.parent / "build" / "time_to_gap"))
    parser.add_argument("--ridge", type=float, default=1e-3, help="for files")
    parser.add_argument("--repeats", type=int, default=7, help="of short runs")
    parser.add_argument("--patience", type=float, default=10, help="the multiple of our time")
    arguments = parser.parse_args()
    print("| Data | Program | Seconds | Time ratio | Gap reached |")
    print("|---|---|---|---|---|")
    for name in arguments.data:
        with tempfile.TemporaryDirectory() as folder:
            compare(name, arguments, folder)


if __name__ == "__main__":
    main()
