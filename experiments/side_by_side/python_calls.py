#!/usr/bin/env python3
"""Times the Python package: its import, what it adds to each call, and a gradient beside SimPEG's.

It also watches the memory over many inversions. It needs ohmlens, and SimPEG with Pardiso.
"""

import argparse
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from statistics import median

import numpy as np
import ohmlens
import surveys
import with_simpeg
from simpeg import maps
from simpeg.electromagnetics.static import resistivity

PLANS = {"line-24": (24, 1), "line-96": (96, 1), "grid-12x6": (12, 6)}  # electrodes and lines


def seconds_of(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


def import_seconds() -> float:
    code = "import numpy, time; t = time.time(); import ohmlens; print(time.time() - t)"
    return median(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(9))


def simpeg_gradient(survey: ohmlens.Survey) -> tuple[Callable[[], object], float]:
    """With the error of its readings over uniform ground."""
    other = surveys.Survey(np.array(survey.electrodes), np.array(survey.abmn))
    mesh = with_simpeg.tree_for(
        other, other.electrodes[:, [0, 1, 2] if other.is_volume else [0, 2]]
    )
    plan, order = with_simpeg.plan_of(other)
    kind = resistivity.Simulation3DNodal if other.is_volume else resistivity.Simulation2DNodal
    simulation = kind(
        mesh, survey=plan, sigmaMap=maps.IdentityMap(mesh), miniaturize=True, **with_simpeg.SOLVER
    )

    def work() -> None:
        model = np.random.default_rng().uniform(1, 2, mesh.n_cells)  # or it would reuse its factors
        fields = simulation.fields(model)
        simulation.Jtvec(model, simulation.dpred(model, fields), fields)

    uniform = simulation.dpred(np.ones(mesh.n_cells)) * survey.geometric_factor[order]
    return work, float(np.abs(uniform - 1).max())


def row_of(name: str, electrodes: int, lines: int) -> str:
    plan = ohmlens.plan("dipole-dipole", electrodes=electrodes, lines=lines)
    survey = ohmlens.simulate(plan, layers="100:2, 30", noise=0.02, progress=False).survey
    start = time.perf_counter()
    result = ohmlens.invert(survey, progress=False)
    _ = result.resistivity, result.centres, result.predicted
    overhead = (time.perf_counter() - start) / result.summary["wall_seconds"]

    operator = ohmlens.Operator(survey)

    def work() -> None:
        linear = operator.linearize(operator.start)
        linear.transpose_times(linear.predicted)

    error = np.abs(operator.predict(np.ones(operator.shape[1])) * plan.geometric_factor - 1).max()
    other_work, other_error = simpeg_gradient(plan)
    ours, theirs = seconds_of(work), seconds_of(other_work)
    return (
        f"| {name} | {len(plan)} | {overhead:.3f} | {ours:.3f} s, {error:.1%} "
        f"| {theirs:.2f} s, {other_error:.1%} | {theirs / ours:.1f} |"
    )


def memory_growth(count: int) -> str:
    plan = ohmlens.plan("wenner", electrodes=16)
    survey = ohmlens.simulate(plan, layers="100:2, 30", noise=0.02).survey
    peaks = []
    for _ in range(count):
        ohmlens.invert(survey)
        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
    return ", ".join(f"{peaks[count * tenths // 10 - 1]:.1f}" for tenths in (1, 5, 10))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inversions", type=int, default=1000)
    count = parser.parse_args().inversions
    print(f"The import adds {1e3 * import_seconds():.0f} ms to NumPy's.")
    print(f"Peak MB after a tenth, half and all of {count} inversions: {memory_growth(count)}")
    print("| Plan | Readings | invert over its C++ time | Gradient, and error | SimPEG | Factor |")
    for name, size in PLANS.items():
        print(row_of(name, *size), flush=True)


if __name__ == "__main__":
    main()
