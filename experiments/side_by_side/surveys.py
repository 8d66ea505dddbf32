"""The surveys that all three programs read, in the unified format with positions x y z."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
REMOTE = -1


@dataclass(frozen=True)
class Survey:
    electrodes: Floats
    abmn: NDArray[np.int64]  # from 0, or REMOTE
    resistances: Floats | None = None
    errors: Floats | None = None  # relative

    @property
    def is_volume(self) -> bool:
        return bool(np.ptp(self.electrodes[:, 1]) > 0)

    @property
    def is_buried(self) -> bool:
        """Boreholes, under level ground at z = 0."""
        return len(np.unique(self.electrodes[:, :2], axis=0)) < len(self.electrodes)

    @property
    def has_terrain(self) -> bool:
        return not self.is_buried and bool(np.ptp(self.electrodes[:, 2]) > 0)

    @property
    def spacing(self) -> float:
        return float(np.median(np.linalg.norm(np.diff(self.electrodes, axis=0), axis=1)))

    @property
    def near_abmn(self) -> NDArray[np.int64]:
        """With each remote electrode replaced by its partner."""
        return np.where(self.abmn == REMOTE, self.abmn[:, [1, 0, 3, 2]], self.abmn)

    def height_at(self, x: Floats) -> Floats:
        if self.is_buried or self.is_volume:
            return np.zeros_like(x)
        return np.interp(x, self.electrodes[:, 0], self.electrodes[:, 2])

    def with_values(self, resistances: Floats, errors: Floats) -> "Survey":
        return replace(self, resistances=resistances, errors=errors)

    def half_space_resistances(self) -> Floats:
        """Over level ground of 1 ohm m, with an image for each source."""
        mirror = np.array([1, 1, -1 if self.is_buried else 1])

        def potential(source: int, receiver: int) -> Floats:
            pairs = self.abmn[:, [source, receiver]]
            start, end = self.electrodes[pairs.T]
            is_remote = (pairs == REMOTE).any(axis=1)
            distances = (np.linalg.norm(end - pole, axis=1) for pole in (start, mirror * start))
            return sum(1 / np.where(is_remote, np.inf, way) for way in distances) / (4 * np.pi)

        return potential(0, 2) - potential(0, 3) - potential(1, 2) + potential(1, 3)

    def write(self, path: Path) -> Path:
        has_values = self.resistances is not None
        columns = [self.abmn + 1, *([self.resistances, self.errors] if has_values else [])]
        with path.open("w") as file:
            file.write(f"{len(self.electrodes)}\n# x y z\n")
            np.savetxt(file, self.electrodes, fmt="%.10g")
            file.write(f"{len(self.abmn)}\n# a b m n{' r err' if has_values else ''}\n")
            np.savetxt(file, np.column_stack(columns), fmt="%.8g")
        return path


def read(path: Path) -> Survey:
    lines = path.read_text().splitlines()
    count = int(lines[0])
    table = np.loadtxt(lines[count + 4 : count + 4 + int(lines[count + 2])])
    survey = Survey(np.loadtxt(lines[2 : count + 2]), table[:, :4].astype(np.int64) - 1)
    return survey.with_values(table[:, 4], table[:, 5]) if table.shape[1] > 4 else survey
