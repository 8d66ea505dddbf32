"""The surveys of the comparison. Run as a script, it writes one of them with pyGIMLi."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import grounds
import numpy as np
import surveys
from grounds import Ground
from runs import table
from surveys import Survey

NOISE = 0.02


@dataclass(frozen=True)
class Case:
    files: str = ""  # a pattern under the folder of field data
    ground: Ground | None = None
    n_steps: int = 1


CASES = {
    "gallery": Case("ert/profile/gallery.ohm"),
    "slagdump": Case("ert/profile/slagdump.ohm"),
    "bedrock": Case("ert/profile/bedrock.dat"),
    "alert": Case("ert/crosshole/alert/00.dat"),
    "gallery3d": Case("ert/3d/gallery3d.dat"),
    "mulda": Case("ert/timelapse/mulda/*.data", n_steps=4),
    "line-24": Case(ground=Ground(grounds.line(24), 1)),
    "hill-48": Case(ground=Ground(grounds.line(48, relief=4), 2)),
    "line-128": Case(ground=Ground(grounds.line(128), 3)),
    "line-500": Case(ground=Ground(grounds.line(500), 4)),
    "crosshole": Case(ground=Ground(grounds.boreholes(3, 16), 5)),
    "grid": Case(ground=Ground(grounds.grid(10, 8), 6)),
    "time-lapse": Case(ground=Ground(grounds.line(32), 7), n_steps=4),
}


def field_steps(files: list[Path], program: str, scratch: Path) -> list[Survey]:
    """The readings that ohmlens finds usable in all files, with its errors."""
    tables = []
    for file in files:
        options = ["--set", "Model/Layers=1", "-o", str(scratch), "--overwrite"]
        subprocess.run([program, "simulate", str(file), *options], check=True, capture_output=True)
        tables.append(table(scratch / "predicted.csv"))
    whole = surveys.read(scratch / "simulated.ohm")
    is_used = np.all([rows["used"] == 1 for rows in tables], axis=0)
    plan = Survey(whole.electrodes, whole.abmn[is_used])
    used = [rows[is_used] for rows in tables]
    return [plan.with_values(r["observed"], np.abs(r["error"] / r["observed"])) for r in used]


def write_case(case: Case, folder: Path, program: str, data: Path) -> None:
    """Write `N.ohm` for each step, and then `uniform.txt`, the resistances over 1 ohm m."""
    from with_pygimli import simulate

    if case.ground:
        plan = case.ground.survey
        random = np.random.default_rng(case.ground.seed)
        errors = np.full(len(plan.abmn), NOISE)
        steps = [
            plan.with_values(simulate(plan, case.ground, step) * random.normal(1, errors), errors)
            for step in range(case.n_steps)
        ]
    else:
        steps = field_steps(sorted(data.glob(case.files))[: case.n_steps], program, folder / "read")
    for index, step in enumerate(steps):
        step.write(folder / f"{index}.ohm")
    first = steps[0]
    uniform = simulate(first, None) if first.has_terrain else first.half_space_resistances()
    np.savetxt(folder / "uniform.txt", uniform)


if __name__ == "__main__":
    write_case(CASES[sys.argv[1]], Path(sys.argv[2]), sys.argv[3], Path(sys.argv[4]))
