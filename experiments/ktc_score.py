"""Scores ktc2023.prm by the rule of the Kuopio Tomography Challenge 2023, at its seven levels.

Usage: ktc_score.py --real FOLDER, or ktc_score.py --phantoms COUNT [--first-seed N].
It needs NumPy and SciPy. Further arguments go to ohmlens.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from ktc_phantoms import SIDE, Array, current_patterns, make_phantom, measurement_patterns
from scipy import io

EXPERIMENTS = Path(__file__).resolve().parent
PROGRAM = EXPERIMENTS.parent / "build" / "ohmlens"
LEVELS = range(1, 8)

OFFSETS = np.subtract.outer(np.arange(SIDE), np.arange(SIDE))
WINDOW = np.exp(-(OFFSETS**2) / (2 * 80**2)) * (abs(OFFSETS) <= 160)
WINDOW /= WINDOW.sum(axis=1, keepdims=True)

Case = tuple[str, int, Path, dict[str, Array], dict[str, Array]]  # with its variables and truths


def similarity(one: Array, two: Array) -> float:
    mean1, mean2, both = (WINDOW @ image @ WINDOW.T for image in (one, two, one * two))
    squares = mean1**2 + mean2**2
    covariance = both - mean1 * mean2
    variances = mean1 + mean2 - squares  # a mask is its own square
    numerator = (2 * mean1 * mean2 + 1e-4) * (2 * covariance + 9e-4)
    return float(np.mean(numerator / ((squares + 1e-4) * (variances + 9e-4))))


def score(image: Array, truth: Array) -> float:
    return sum(similarity(1.0 * (image == kind), 1.0 * (truth == kind)) for kind in (1, 2)) / 2


def at_level(variables: dict[str, Array], level: int) -> dict[str, Array]:
    lost = slice(0, 2 * (level - 1))
    voltages = variables["Uel"].reshape(variables["Inj"].shape[1], -1).copy()
    voltages[variables["Inj"][lost].any(axis=0)] = np.nan
    voltages[:, variables["Mpat"][lost].any(axis=0)] = np.nan
    return {"Inj": variables["Inj"], "Mpat": variables["Mpat"], "Uel": voltages.reshape(-1, 1)}


def real_cases(folder: Path) -> Iterator[Case]:
    for target in range(1, 5):
        truths = {
            year: io.loadmat(folder / f"truth_{year}" / f"true{target}.mat")["truth"]
            for year in ("2024", "2023")
        }
        variables = io.loadmat(folder / f"data{target}.mat")
        yield from (
            (f"data{target}", level, folder / "ref.mat", variables, truths) for level in LEVELS
        )


def phantom_cases(seeds: range, folder: Path) -> Iterator[Case]:
    """The levels take turns. A phantom that is already in the folder is used again."""
    patterns = {"Inj": current_patterns(), "Mpat": measurement_patterns()}
    for seed in seeds:
        reference, target = folder / f"ref{seed}.mat", folder / f"phantom{seed}.mat"
        if not target.exists():
            truth, water, voltages = make_phantom(PROGRAM, folder, seed)
            io.savemat(reference, patterns | {"Uel": water.reshape(-1, 1)})
            io.savemat(target, patterns | {"Uel": voltages.reshape(-1, 1), "truth": truth})
        variables = io.loadmat(target)
        yield target.stem, seed % 7 + 1, reference, variables, {"true": variables["truth"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--real", type=Path, help="the folder of the training data")
    parser.add_argument("--phantoms", type=int, default=0)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder for the phantoms and results")
    options, further = parser.parse_known_args()
    scores: dict[str, dict[int, list[float]]] = {}
    seconds = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        seeds = range(options.first_seed, options.first_seed + options.phantoms)
        cases = real_cases(options.real) if options.real else phantom_cases(seeds, folder)
        for name, level, reference, variables, truths in cases:
            data, result = Path(scratch) / "data.mat", folder / f"{name}-{level}"
            io.savemat(data, at_level(variables, level))
            command = [PROGRAM, "invert", data, "--reference", reference, "-o", result]
            command += ["-p", EXPERIMENTS / "ktc2023.prm", "--overwrite", *further]
            start = time.perf_counter()
            subprocess.run(command, check=True, capture_output=True)
            seconds.append(time.perf_counter() - start)
            image = np.loadtxt(result / "segmentation.csv", delimiter=",")
            for label, truth in truths.items():
                scores.setdefault(label, {}).setdefault(level, []).append(score(image, truth))
    print("| Truth | " + " | ".join(f"Level {level}" for level in LEVELS) + " | Mean |")
    print("|---" * 9 + "|")
    for label, by_level in scores.items():
        means = [np.mean(by_level.get(level, np.nan)) for level in LEVELS]
        print(
            f"| {label} | "
            + " | ".join(f"{mean:.3f}" for mean in [*means, np.nanmean(means)])
            + " |"
        )
    print(f"Seconds for a target: median {np.median(seconds):.2f}, longest {max(seconds):.2f}")


if __name__ == "__main__":
    main()
