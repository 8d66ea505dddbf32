"""Seeded grids of electrodes on the ground, and boreholes. Neighbours are 1 m apart."""

import itertools

import lines
import numpy as np
from geology import Floats, Setting
from numpy.random import Generator
from numpy.typing import NDArray
from plan import REMOTE, Plan

SEEN_SHARE = 0.2  # of the longest array


def in_rows(numbers: NDArray[np.int64], arrays: list[lines.Array]) -> NDArray[np.int64]:
    places, _ = lines.along(numbers.shape[1], arrays)
    return np.where(places == REMOTE, REMOTE, numbers[:, places]).reshape(-1, 4)


def side_by_side(numbers: NDArray[np.int64], farthest: int) -> NDArray[np.int64]:
    """Equatorial dipoles."""
    dipoles = np.stack([numbers[:, :-1], numbers[:, 1:]], axis=2)
    pairs = [np.dstack([dipoles[:-gap], dipoles[gap:]]) for gap in range(1, farthest + 1)]
    return np.concatenate(pairs).reshape(-1, 4)


def varied_grid(random: Generator, most: int = 100, terrain_share: float = 0.2) -> Plan:
    """Parallel lines, with readings along them, and often across or between them too."""
    columns = round(np.exp(random.uniform(np.log(7), np.log(min(22, most / 4)))))
    rows = int(random.integers(4, min(columns, most // columns) + 1))
    apart = random.choice([1, 1, 1, 1.5, 2])
    numbers = np.arange(rows * columns).reshape(rows, columns)
    span = min(columns - 1, random.integers(6, 22))
    kinds = lines.ALL_ARRAYS[random.choice([0, 0, 0, 3, 4, 5])]
    arrays = [array for kind in kinds for array in kind(span) if max(array) <= span]
    abmn = [in_rows(numbers, arrays)]
    if random.random() < 0.6 and min(map(max, arrays)) < rows:
        abmn.append(in_rows(numbers.T, arrays))
    if random.random() < 0.5:
        abmn.append(side_by_side(numbers, min(4, rows - 1)))
    slope = random.uniform(0, 0.25) * (random.random() < terrain_share)
    length, phase = columns * random.uniform(0.15, 0.8), random.uniform(0, 7)

    def height_at(x: Floats) -> Floats:
        return np.asarray(slope * length * np.sin(x.clip(0, columns - 1) / length + phase))

    y, x = np.indices(numbers.shape, float).reshape(2, -1)
    reach = SEEN_SHARE * lines.along(columns, arrays)[1]
    setting = Setting(columns - 1, reach, height_at, apart * (rows - 1))
    return Plan(np.c_[x, apart * y, height_at(x)], np.concatenate(abmn), setting)


def boreholes(random: Generator) -> Plan:
    """Two to four holes in a row, with currents and voltages from each to the next."""
    holes, length = int(random.integers(2, 5)), int(random.integers(12, 21))
    apart = round(length * random.uniform(0.3, 0.6))
    places = [(apart * hole, 0, -1 - level) for hole in range(holes) for level in range(length)]
    abmn = [
        hole * length + np.array([source, source + length, receiver, receiver + length])
        for hole in range(holes - 1)
        for source, receiver in itertools.combinations(range(length), 2)
    ]
    setting = Setting(apart * (holes - 1), length, np.zeros_like)
    return Plan(np.array(places), np.array(abmn), setting)
