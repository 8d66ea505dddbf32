"""Invert one survey with pyGIMLi and print its figures as JSON on the last line.

Usage: pygimli_invert.py FILE THREADS LAMBDA
"""

import json
import sys
import time

import numpy as np
import pygimli
from pygimli import meshtools
from pygimli.physics import ert

DEFAULT_ERROR = 0.03


def invert(file: str, threads: int, weight: float) -> dict[str, float]:
    pygimli.utils.noCache(True)  # cached geometric factors would shorten the repeats
    start = time.perf_counter()
    data = ert.load(file)
    is_grid = len(set(pygimli.x(data))) < data.sensorCount() / 2 and np.ptp(pygimli.y(data)) > 0
    if is_grid:  # pyGIMLi has no default in 3D; these are the qualities of its example
        block = meshtools.createParaMeshPLC3D(data, surfaceMeshQuality=34)
        mesh = meshtools.createMesh(block, quality=1.3)
    else:
        data.ensure2D()
        mesh = ert.createInversionMesh(data)
    has_terrain = bool(np.ptp((pygimli.z if is_grid else pygimli.y)(data)) > 0)
    data["k"] = ert.createGeometricFactors(data, numerical=has_terrain, mesh=mesh)
    if not data.haveData("err"):
        data["err"] = np.full(data.size(), DEFAULT_ERROR)
    manager = ert.ERTManager(data)
    manager.fop._core.setThreadCount(threads)  # its default leaves two cores idle
    model = manager.invert(mesh=mesh, lam=weight)
    seconds = time.perf_counter() - start
    residuals = (np.array(manager.inv.response) / np.array(data["rhoa"]) - 1) / np.array(
        data["err"]
    )
    return {"parameters": len(model), "chi2": float(np.mean(residuals**2)), "wall_seconds": seconds}


if __name__ == "__main__":
    print("\n" + json.dumps(invert(sys.argv[1], int(sys.argv[2]), float(sys.argv[3]))))
