"""The sets of surveys that imaging is judged on. No survey in them has a seed of the training."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import geology
import grids
import lines
import numpy as np
from geology import Canvas, Floats, Ground
from numpy.random import Generator
from plan import Plan
from server import resistances

N_POINTS = 4000


@dataclass(frozen=True)
class TrialSet:
    offset: int  # of its seeds
    plan: Callable[[Generator], Plan]
    kinds: Sequence[Callable[[Canvas], None]]
    spoil: Callable[[Floats, Generator], Floats] = lines.with_plain_noise
    n_surveys: int = 1

    def write(self, folder: Path, seed: int) -> None:
        """Writes `N.ohm` for each date, and `truth.txt` with x, y, z and ln(resistivity) on the
        first and the last date."""
        random = np.random.default_rng([seed + self.offset, 3])
        plan = self.plan(random)
        setting = plan.setting
        kind, draw = self.kinds[seed % len(self.kinds)], int(random.integers(2**62))
        grounds = [Ground(setting, draw, kind, time) for time in np.linspace(0, 1, self.n_surveys)]
        with tempfile.TemporaryDirectory() as scratch:
            file = plan.write(Path(scratch) / "true.ohm", is_true=True)
            exact = resistances(file, grounds, 0.65 if setting.width else 0.4)
        for date, readings in enumerate(exact):
            plan.write(folder / f"{date}.ohm", self.spoil(readings, random))
        sizes = [setting.length, setting.width, setting.reach]
        x, y, depth = points = random.uniform(0, sizes, (N_POINTS, 3)).T
        logs = [grounds[date].logs_at(*points) for date in (0, -1)]
        table = np.column_stack([x, y, setting.height_at(x) - depth, *logs])
        np.savetxt(folder / "truth.txt", table[plan.is_judged(*points)], "%.5f")


SETS = {
    "usual": TrialSet(0, lines.usual_line, geology.SEEN),
    "varied": TrialSet(
        12_000, lambda random: lines.varied_line(random, 0.8), geology.SEEN, lines.with_field_noise
    ),
    "unseen": TrialSet(24_000, lines.usual_line, geology.UNSEEN),
    "grids": TrialSet(36_000, grids.varied_grid, geology.SEEN),
    "crosshole": TrialSet(48_000, grids.boreholes, geology.SEEN),
    "time-lapse": TrialSet(60_000, lines.usual_line, geology.SEEN, n_surveys=4),
}


def case_folder(root: Path, name: str, seed: int) -> Path:
    """Writes the case unless it is there."""
    folder = root / name / str(seed)
    if not (folder / "truth.txt").exists():
        folder.mkdir(parents=True, exist_ok=True)
        SETS[name].write(folder, seed)
    return folder
