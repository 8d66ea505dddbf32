"""Where the electrodes of a synthetic survey stand, and what they measure."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from geology import Floats, Setting
from numpy.typing import NDArray

REMOTE = -1


@dataclass(frozen=True)
class Plan:
    electrodes: Floats  # x, y and z as stated
    abmn: NDArray[np.int64]  # from 0
    setting: Setting
    shifts: Floats | float = 0  # along x, from the stated places
    slope: float = 0  # by which the judged part narrows with depth

    def is_judged(self, x: Floats, y: Floats, depth: Floats) -> NDArray[np.bool_]:
        inset = np.minimum(x, self.setting.length - x)
        is_under = np.minimum(y, self.setting.width - y) > -1e-6
        return (depth < self.setting.reach) & (inset > self.slope * depth) & is_under

    def write(self, path: Path, values: Floats | None = None, *, is_true: bool = False) -> Path:
        """`values` has the resistances and their relative errors as columns."""
        places = self.electrodes.astype(float)
        places[:, 0] += is_true * self.shifts
        columns = [self.abmn + 1, *([] if values is None else [values])]
        with path.open("w") as file:
            np.savetxt(file, places, "%.6f", header=f"{len(places)}\n# x y z", comments="")
            header = f"{len(self.abmn)}\n# a b m n{'' if values is None else ' r err'}"
            np.savetxt(file, np.column_stack(columns), "%.8g", header=header, comments="")
        return path
