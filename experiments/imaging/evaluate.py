#!/usr/bin/env python3
"""Inverts seeded surveys with each prior, and compares the models and bands with the truth.

The model error is |m - m*| / |m* - mean m*| for m = ln(resistivity), at random points that take the
value of the nearest cell. Seeds below 1000 served to choose constants.
"""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import trial_sets
from geology import Floats
from scipy.spatial import KDTree
from server import BUILD

PEERS = {"pygimli": [20, 5, 80], "simpeg": [1]}  # the weights that are tried for a chi2 near 1


@dataclass
class Score:
    error: float
    chi2: float
    prior: str
    held: float = np.nan  # the share of the truth in the band
    width: float = np.nan  # of the band, in standard deviations of the truth
    change: float = np.nan  # the error of the change from the first date to the last


def error_of(logs: Floats, truth: Floats) -> float:
    return float(np.linalg.norm(logs - truth) / np.linalg.norm(truth - truth.mean()))


def score_of(case: Path, kind: str, options: str) -> Score:
    *axes, before, truth = np.loadtxt(case / "truth.txt").T
    first, *later = sorted(case.glob("*.ohm"))
    files = [*later, "--reference", first] if later else [first]
    with tempfile.TemporaryDirectory() as out:
        settings = [f"Prior/Kind={kind}", "Output/Report=false"]
        command = [BUILD / "ohmlens", "invert", *files, "-o", out, "--threads", "1"]
        command += [*(word for pair in settings for word in ("--set", pair)), *shlex.split(options)]
        subprocess.run(list(map(str, command)), capture_output=True, check=False)
        summary = json.loads(Path(out, "summary.json").read_text())
        model = np.genfromtxt(Path(out, "model.csv"), delimiter=",", names=True)
    cells = model[KDTree(np.c_[model["x"], model["y"], model["z"]]).query(np.transpose(axes))[1]]
    lower, upper = np.log(cells["lower"]), np.log(cells["upper"])
    return Score(
        error_of(np.log(cells["resistivity"]), truth),
        summary["chi2"],
        summary["prior"],
        np.mean((truth >= lower) & (truth <= upper)),
        np.mean(upper - lower) / truth.std(),
        error_of(np.log(cells["ratio"]), truth - before) if later else np.nan,
    )


def peer_score(case: Path, peer: str) -> Score:
    """With the first weight that gives a chi2 near 1, or else the one that comes nearest."""
    *axes, _, truth = np.loadtxt(case / "truth.txt").T
    script = BUILD.parent / f"experiments/side_by_side/with_{peer}.py"
    scores: list[Score] = []
    for weight in PEERS[peer]:
        result = case / f"{peer}.{weight}.npz"
        if not result.exists():
            command = [sys.executable, script, result, weight, 1, *sorted(case.glob("*.ohm"))]
            subprocess.run(list(map(str, command)), capture_output=True, check=True)
        with np.load(result) as answer:
            nearest = KDTree(answer["centres"]).query(np.transpose(axes))[1]
            error = error_of(np.log(answer["resistivities"][nearest]), truth)
            scores.append(Score(error, float(answer["chi2"]), peer))
        if 0.7 < scores[-1].chi2 < 1.2:
            break
    return min(scores, key=lambda score: abs(np.log(score.chi2)))


def row_of(name: str, scores: list[Score], smooth: list[Score]) -> str:
    def column(field: str, of: list[Score] = scores) -> Floats:
        return np.array([getattr(score, field) for score in of])

    errors, plain = column("error"), column("error", smooth)
    return (
        f"| {name} | {errors.mean():.3f} | {errors.mean() / plain.mean():.3f} "
        f"| {(errors / plain).max():.2f} | {np.sum(errors > 1.1 * plain)} "
        f"| {np.median(column('chi2')):.2f} | {column('held').mean():.0%} "
        f"| {column('width').mean():.2f} | {column('change').mean():.2f} "
        f"| {dict(Counter(score.prior for score in scores))} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", choices=trial_sets.SETS)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1000, help="of the first survey")
    parser.add_argument("--kinds", nargs="*", default=["evidence", "auto"], help="or of peers")
    parser.add_argument("--options", default="", help="further words for ohmlens")
    parser.add_argument("--folder", type=Path, default=BUILD / "trials")
    arguments = parser.parse_args()
    print("| Prior | Error | Ratio | Worst | 10% worse | chi2 | Held | Width | Change | Ends |")
    for name in arguments.sets:

        def scores_of(seed: int, name: str = name) -> list[Score]:
            case = trial_sets.case_folder(arguments.folder, name, seed)
            return [
                peer_score(case, kind) if kind in PEERS else score_of(case, kind, arguments.options)
                for kind in ["smooth", *arguments.kinds]
            ]

        with ThreadPoolExecutor(2) as pool:
            table = list(
                pool.map(scores_of, range(arguments.seed, arguments.seed + arguments.count))
            )
        for index, kind in enumerate(["smooth", *arguments.kinds]):
            scores = [row[index] for row in table]
            print(row_of(f"{name}, {kind}", scores, [row[0] for row in table]), flush=True)


if __name__ == "__main__":
    main()
