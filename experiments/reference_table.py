"""Run every method on the two reference cases, and print Markdown tables of their costs.

With --other-models N, compare our method with vanilla Gauss-Newton on N random true models instead.
"""

import argparse
import json
import random
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

EXPERIMENTS = Path(__file__).resolve().parent
OURS = "sketched-gauss-newton"
VANILLA = "vanilla-gauss-newton"
Run = dict[str, Any]


def methods() -> dict[str, str]:
    """By the name of its row. The published methods solve for every source, as published."""

    def published(changes: str) -> str:
        return f"subsampled-gauss-newton (Superposition = false, {changes})"

    rows = {"Vanilla": VANILLA}
    for sources in ("subset", "hutchinson", "gaussian", "tsvd"):
        for growth in ("uncertainty-check", "cross-validation"):
            rows[f"{sources}, {growth}"] = published(f"Sources = {sources}, Growth = {growth}")
    for variant in range(1, 9):
        rows[f"Guarantees, variant {variant}"] = published(
            f"Sources = gaussian, Guarantees = tight, Variant = {variant}"
        )
    rows["Guarantees, loose bounds"] = published("Sources = gaussian, Guarantees = loose")
    rows["Superposition and reciprocity"] = "subsampled-gauss-newton (Sources = all)"
    rows["Ours"] = OURS
    return rows


def run(program: str, case: str, names: list[str], *options: str) -> list[Run]:
    with tempfile.TemporaryDirectory() as folder:
        command = [program, "run", str(EXPERIMENTS / f"{case}.prm"), "--quiet", "-o", folder]
        subprocess.run([*command, "--method", ", ".join(names), *options], check=True)
        runs: list[Run] = json.loads((Path(folder) / "summary.json").read_text())["methods"]
        return runs


def spread(runs: list[Run], key: str, form: str) -> str:
    values = [figures[key] for figures in runs]
    low, median, high = (format(f(values), form) for f in (min, statistics.median, max))
    return median if low == high else f"{median} ({low} to {high})"


def print_costs(program: str, case: str, n_seeds: int) -> None:
    rows = methods()
    seeds = [
        run(program, case, list(rows.values()), "--seed", str(seed))
        for seed in range(1, n_seeds + 1)
    ]
    print(f"\n| {case} | Solves | Factorizations | Seconds | Model error | Converged |")
    print("|---|---|---|---|---|---|")
    for index, name in enumerate(rows):
        runs = [figures[index] for figures in seeds]
        seconds = statistics.median(figures["method_seconds"] for figures in runs)
        print(
            f"| {name} | {spread(runs, 'pde_solves', ',.0f')} "
            f"| {spread(runs, 'factorizations', '.0f')} | {seconds:.2f} "
            f"| {spread(runs, 'model_error', '.2f')} "
            f"| {sum(figures['status'] == 'converged' for figures in runs)} |",
            flush=True,
        )


def random_model(case: str, seed: int) -> str:
    """One to three boxes or ellipsoids, with the conductivities of the reference case."""
    draw = random.Random(seed)
    is_plane = case == "roosta_2d"
    bodies = []
    for _ in range(draw.randint(1, 3 if is_plane else 2)):
        offsets = []
        for axis in "xy" if is_plane else "xyz":
            centre = draw.uniform(0.3, 0.7) + (0.05 if axis == "z" else 0)
            radius = draw.uniform(0.08, 0.2) if is_plane else draw.uniform(0.15, 0.26)
            offsets.append(f"(({axis} - {centre:.3f}) / {radius:.3f})^2")
        is_box = draw.random() < 0.5
        bodies.append(f"({(' < 1 && ' if is_box else ' + ').join(offsets)} < 1)")
    return f"if({' || '.join(bodies)}, {'0.1, 1' if is_plane else '1, 0.1'})"


def print_other_models(program: str, case: str, seeds: range) -> None:
    print(f"\n| {case}, model | Solves | Model error | Vanilla's | Ratio | Status |")
    print("|---|---|---|---|---|---|")
    for seed in seeds:
        model = f"Model/Conductivity={random_model(case, seed)}"
        ours, vanilla = run(program, case, [OURS, VANILLA], "--set", model)
        errors = ours["model_error"], vanilla["model_error"]
        print(
            f"| {seed} | {ours['pde_solves']} | {errors[0]:.2f} | {errors[1]:.2f} "
            f"| {errors[0] / errors[1]:.2f} | {ours['status']} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=["roosta_2d", "roosta_3d"])
    parser.add_argument("--ohmlens", default=str(EXPERIMENTS.parent / "build" / "ohmlens"))
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--other-models", type=int, metavar="N")
    parser.add_argument("--first-model", type=int, default=1)
    arguments = parser.parse_args()
    for case in arguments.cases:
        if arguments.other_models:
            last = arguments.first_model + arguments.other_models
            print_other_models(arguments.ohmlens, case, range(arguments.first_model, last))
        else:
            print_costs(arguments.ohmlens, case, arguments.seeds)


if __name__ == "__main__":
    main()
