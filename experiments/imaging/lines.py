"""Seeded survey lines, with electrodes 1 m apart, and the faults of their readings."""

import numpy as np
from geology import Floats, Setting
from numpy.random import Generator
from numpy.typing import NDArray
from plan import REMOTE, Plan

Array = tuple[int, int, int, int]  # the places of A, B, M and N
TRAPEZOID_SLOPE = 1.5
SEEN_SHARE = 0.17  # of the longest array, down to which a model is judged


def steps_to(longest: int, growth: float) -> list[int]:
    return sorted({round(growth**i) for i in range(60) if round(growth**i) <= longest})


def dipole_dipole(span: int) -> list[Array]:
    lengths = steps_to(-(-span // 8), 2)
    return [
        (0, a, (n + 1) * a, (n + 2) * a)
        for a in [*lengths, -(-span // 8)]
        for n in range(1 if a == 1 else 3, 7)
    ]


def wenner(span: int) -> list[Array]:
    return [(0, 3 * a, a, 2 * a) for a in steps_to(span // 3, 1.2)]


def schlumberger(span: int) -> list[Array]:
    gaps = [(side, 1 + side // 7) for side in steps_to(span // 2, 1.18)]
    return [(0, 2 * side + a, side, side + a) for side, a in gaps]


def gradient(span: int) -> list[Array]:
    lengths = [*steps_to(span // 9, 2), max(1, span // 9)]
    return [(0, 9 * a, n * a, (n + 1) * a) for a in lengths for n in (1, 2, 4, 6, 7)]


def pole_dipole(span: int) -> list[Array]:
    gaps = [(side, 1 + side // 6) for side in steps_to(span // 2, 1.3)]
    return [(0, REMOTE, side, side + a) for side, a in gaps] + [
        (side + a, REMOTE, a, 0) for side, a in gaps[::2]
    ]


USUAL_ARRAYS = [[dipole_dipole], [gradient, wenner]]
ALL_ARRAYS = [*USUAL_ARRAYS, [wenner], [schlumberger], [pole_dipole], [dipole_dipole, schlumberger]]


def along(count: int, arrays: list[Array]) -> tuple[NDArray[np.int64], int]:
    """Each array at each place of a line where it fits, and the span of the longest."""
    fitting = sorted({array for array in arrays if max(array) < count})
    rows = [
        [place if place == REMOTE else place + first for place in array]
        for array in fitting
        for first in range(count - max(array))
    ]
    span = max(max(array) * (2 if REMOTE in array else 1) for array in fitting)
    return np.array(rows), min(span, count - 1)


def line_of(arrays: list[Array], heights: Floats, shifts: Floats, span: int = 0) -> Plan:
    x = np.arange(len(heights))
    abmn, longest = along(len(x), arrays)
    setting = Setting(x[-1], SEEN_SHARE * (span or longest), lambda at: np.interp(at, x, heights))
    return Plan(np.c_[x, 0 * x, heights], abmn, setting, shifts, TRAPEZOID_SLOPE)


def usual_line(random: Generator) -> Plan:
    """40 electrodes on flat ground."""
    arrays = [array for kind in USUAL_ARRAYS[random.integers(2)] for array in kind(39)]
    return line_of(arrays, np.zeros(40), np.zeros(40), 39)


def varied_line(random: Generator, terrain_share: float = 0.5, long_share: float = 0.3) -> Plan:
    low, high = (56, 200) if random.random() < long_share else (16, 56)
    count = round(np.exp(random.uniform(np.log(low), np.log(high))))
    span = min(count - 1, round(np.exp(random.uniform(np.log(28), np.log(130)))))
    x = np.arange(count)
    heights = np.zeros(count)
    if random.random() < terrain_share:
        for length in count * np.exp(random.uniform(np.log(0.03), np.log(0.8), 3)):
            heights += random.uniform(0, 0.22) * length * np.sin(x / length + random.uniform(0, 7))
    shifts = random.normal(0, random.choice([0, 0, 0.005, 0.015]), count)
    arrays = [
        array for kind in ALL_ARRAYS[random.integers(len(ALL_ARRAYS))] for array in kind(span)
    ]
    return line_of(arrays, heights - heights.mean(), shifts)


def with_plain_noise(exact: Floats, random: Generator) -> Floats:
    """Resistances and their relative errors, as columns."""
    error = random.uniform(0.02, 0.03)
    return np.c_[exact * random.normal(1, error, len(exact)), np.full(len(exact), error)]


def with_field_noise(exact: Floats, random: Generator) -> Floats:
    """The same with an absolute part, misstated errors and bad readings."""
    floor = np.quantile(np.abs(exact), 0.05) * random.choice([0, 0, 0.01, 0.05])
    errors = np.hypot(np.exp(random.uniform(np.log(0.01), np.log(0.05))), floor / exact).clip(
        0, 0.25
    )
    values = exact * random.normal(1, errors)
    is_bad = random.random(len(exact)) < random.choice([0, 0, 0, 0.003, 0.015])
    values[is_bad] *= np.exp(random.normal(0, 0.7, is_bad.sum()))
    return np.c_[values, errors * random.choice([1, 1, random.uniform(0.8, 1.8)])]


def electrode_gains(plan: Plan, random: Generator) -> Floats:
    """A factor on each reading, for what lies beside its electrodes and in no model."""
    logs = random.normal(0, random.choice([0, 0.004, 0.012]), len(plan.electrodes))
    return np.asarray(np.exp((logs[plan.abmn] * (plan.abmn != REMOTE)).sum(axis=1)))
