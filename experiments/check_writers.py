#!/usr/bin/env python3
"""Converts a survey, and has each file read by the program that its format is for.

It needs pyGIMLi, SimPEG and ResIPy, whose parsers stand in for R2, cR2 and E4D.
"""

import math
import runpy
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
from pygimli.physics import ert
from simpeg.utils.io_utils import read_dcip2d_ubc

PROGRAM = Path(__file__).resolve().parent.parent / "build/ohmlens"
# Importing the whole of ResIPy would download its programs.
PARSERS = runpy.run_path(str(distribution("resipy").locate_file("resipy/parsers.py")))
# Dipole-dipoles over 100 ohm m, as a, b, m and n from 1. The file adds one that has failed.
ROWS = [(a, a + 1, a + 1 + n, a + 2 + n) for a in range(1, 8) for n in range(1, 9 - a)]
SPACING = 2
RESISTANCES = np.array(
    [-100 / (math.pi * SPACING * (m - b) * (m - b + 1) * (m - b + 2)) for _, b, m, _ in ROWS]
)


def converted(folder: Path, name: str, with_errors: bool = True) -> str:
    error = " 0.03" if with_errors else ""
    lines = ["10", "# x z", *(f"{SPACING * i} 0" for i in range(10)), str(len(ROWS) + 1)]
    lines += [f"# a b m n r{' err' * with_errors} ip/mrad valid", f"1 4 2 3 5000{error} 10 0"]
    lines += [
        f"{a} {b} {m} {n} {r}{error} 10 1"
        for (a, b, m, n), r in zip(ROWS, RESISTANCES, strict=True)
    ]
    (folder / "in.ohm").write_text("\n".join(lines))
    command = [str(word) for word in (PROGRAM, "convert", folder / "in.ohm", folder / name)]
    subprocess.run(command, check=True, capture_output=True)
    return str(folder / name)


def agree(found: object, expected: object) -> bool:
    values = np.asarray(found, dtype=float)
    return len(values) == len(ROWS) and np.allclose(values, np.asarray(expected), rtol=1e-6, atol=0)


def checks(folder: Path) -> Iterator[tuple[str, bool]]:
    errors = 0.03 * abs(RESISTANCES)
    for name, with_errors in (("a.ohm", True), ("a.dat", False)):
        data = ert.load(converted(folder, name, with_errors))
        factors = ert.createGeometricFactors(data, numerical=False, skipCache=True)
        yield f"pyGIMLi, {name}: resistivities", agree(factors * data["r"], 100)
        yield f"pyGIMLi, {name}: phases", agree(data["ip"], 10)
        if with_errors:
            yield f"pyGIMLi, {name}: errors", agree(data["err"], 0.03)
    data = read_dcip2d_ubc(converted(folder, "a.obs"), "volt", "general")
    yield "SimPEG, a.obs: resistances", agree(data.dobs, RESISTANCES)
    yield "SimPEG, a.obs: errors", agree(data.standard_deviation, errors)
    yield "SimPEG, a.obs: M", agree(data.survey.locations_m[:, 0], [2 * r[2] - 2 for r in ROWS])
    _, table = PARSERS["protocolParser"](converted(folder, "protocol.dat"), ip=True)
    yield "ResIPy, protocol.dat: resistances", agree(table["resist"], RESISTANCES)
    yield "ResIPy, protocol.dat: phases", agree(table["ip"], -10)
    _, table = PARSERS["srvParser"](converted(folder, "a.srv"))
    yield "ResIPy, a.srv: resistances", agree(table["resist"], RESISTANCES)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        results = list(checks(Path(folder)))
    for name, passes in results:
        print(f"{'pass' if passes else 'FAIL'} {name}")
    sys.exit(0 if all(passes for _, passes in results) else 1)


if __name__ == "__main__":
    main()
