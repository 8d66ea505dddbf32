"""Survey plans, and seeded ground for them."""

import itertools
from dataclasses import dataclass

import numpy as np
from surveys import Floats, Survey

SPACING = 2.0  # m


def line(count: int, relief: float = 0.0) -> Survey:
    """Dipole-dipoles of lengths 1, 2 and 4, and Wenner arrays."""
    x = SPACING * np.arange(count)
    arrays = [(0, a, (n + 1) * a, (n + 2) * a) for a in (1, 2, 4) for n in range(1, 7)]
    arrays += [(0, 3 * a, a, 2 * a) for a in (1, 2, 3, 5, 7, 10)]
    abmn = [np.add(array, first) for array in arrays for first in range(count - max(array))]
    return Survey(np.column_stack([x, 0 * x, np.round(relief * np.sin(x / 17), 3)]), np.array(abmn))


def boreholes(n_holes: int, length: int) -> Survey:
    """Currents and voltages from each hole to the next."""
    places = [(8.0 * hole, 0, -1.0 - level) for hole in range(n_holes) for level in range(length)]
    abmn = [
        hole * length + np.array([source, source + length, receiver, receiver + length])
        for hole in range(n_holes - 1)
        for source, receiver in itertools.combinations(range(length), 2)
    ]
    return Survey(np.array(places), np.array(abmn))


def grid(columns: int, rows: int, gaps: range = range(1, 5)) -> Survey:
    """Dipoles along x: in line, and side by side."""
    numbers = np.arange(columns * rows).reshape(rows, columns)
    dipoles = list(itertools.product(range(rows), range(columns - 1)))
    abmn = [
        (*numbers[row, column : column + 2], *numbers[other_row, other : other + 2])
        for row, column in dipoles
        for gap in gaps
        for other_row, other in [(row, column + 1 + gap), (row + gap, column)]
        if other_row < rows and other < columns - 1
    ]
    places = [(SPACING * x, SPACING * y, 0) for y in range(rows) for x in range(columns)]
    return Survey(np.array(places), np.array(abmn))


@dataclass(frozen=True)
class Ground:
    """Two layers with a wavy interface and some ellipsoids, in the zone that a survey senses."""

    survey: Survey
    seed: int

    def zone(self) -> tuple[Floats, Floats]:
        """Two corners, as x, y and depth."""
        places = self.survey.electrodes
        lengths = np.linalg.norm(np.ptp(places[self.survey.abmn], axis=1), axis=1)
        depth = -places[:, 2].min() if self.survey.is_buried else lengths.max() / 5
        return np.r_[places[:, :2].min(axis=0), 0], np.r_[places[:, :2].max(axis=0), depth]

    def sample_points(self) -> Floats:
        points = np.random.default_rng(self.seed).uniform(*self.zone(), (20_000, 3))
        points[:, 2] = self.survey.height_at(points[:, 0]) - points[:, 2]
        return points

    def resistivity(self, points: Floats, step: int = 0) -> Floats:
        """From step to step, the first body turns more conductive."""
        random = np.random.default_rng(self.seed)
        low, high = self.zone()
        reach = high[2]
        places = points.copy()
        places[:, 2] = self.survey.height_at(points[:, 0]) - points[:, 2]
        interface = reach * (0.6 + 0.15 * np.sin(places[:, 0] / reach + random.uniform(0, 6)))
        logs = np.log(100) + (places[:, 2] > interface) * random.choice([-1.2, 1.2])
        for body in range(max(2, round((high[0] - low[0]) / (2.5 * reach)))):
            centre = low + (high - low) * random.uniform([0.1, 0.2, 0.2], [0.9, 0.8, 0.5])
            radii = reach * random.uniform([0.25, 0.25, 0.12], [0.6, 0.6, 0.22])
            is_inside = (((places - centre) / radii) ** 2).sum(axis=1) < 1
            logs[is_inside] = np.log(100) + (-1) ** body * random.uniform(1, 2)
            logs[is_inside] -= 0.3 * step * (body == 0)
        return np.exp(logs)
