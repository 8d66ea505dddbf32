"""Times ohmlens and pyEIT side by side, on pyEIT's mesh and patterns, and prints a Markdown table.

Run it with a Python that has pyEIT. Its electrodes are nodes, and ours the two edges at each. Both
invert voltages that pyEIT made on a finer mesh. Neither side's loading of libraries is counted.
"""

import json
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
from ktc_phantoms import Array
from pyeit import mesh as meshes
from pyeit.eit import jac, protocol
from pyeit.eit.fem import EITForward

PROGRAM = Path(__file__).resolve().parent.parent / "build" / "ohmlens"
NOISE = 0.005


def true_conductivity(centres: Array) -> Array:
    first, second = (np.hypot(*(centres[:, :2] - at).T) for at in ([0.4, 0.3], [-0.3, -0.4]))
    return np.where(first < 0.25, 3.0, np.where(second < 0.3, 0.3, 1.0))


def model_error(conductivity: Array, centres: Array) -> float:
    truth = np.log(true_conductivity(centres))
    found = np.log(np.maximum(conductivity, 0.01))
    return float(np.linalg.norm(found - truth) / np.linalg.norm(truth - truth.mean()))


def write_gmsh(mesh: meshes.PyEITMesh, file: Path) -> None:
    sides = Counter(tuple(sorted(np.delete(cell, i))) for cell in mesh.element for i in range(3))
    outer = [side for side, count in sides.items() if count == 1]
    elements = [
        f"1 2 {tag} {tag} {side[0] + 1} {side[1] + 1}"
        for tag, node in enumerate(mesh.el_pos, 1)
        for side in outer
        if node in side
    ] + [f"2 2 1 1 {a + 1} {b + 1} {c + 1}" for a, b, c in mesh.element]
    text = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
    for name, rows in (("Nodes", [f"{x} {y} 0" for x, y, _ in mesh.node]), ("Elements", elements)):
        text += f"${name}\n{len(rows)}\n" + "".join(f"{i} {row}\n" for i, row in enumerate(rows, 1))
        text += f"$End{name}\n"
    file.write_text(text)


def ours(folder: Path, *options: str) -> tuple[float, float]:
    command = [str(PROGRAM), "invert", "target.txt", "-o", "out", "--overwrite", *options]
    for setting in (
        "Mesh/File=tank.msh",
        "Patterns/Currents=adjacent",
        "Patterns/Measurements=adjacent",
    ):
        command += ["--set", setting]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    cells = np.loadtxt(folder / "out" / "model.csv", delimiter=",", skiprows=1)
    seconds = json.loads((folder / "out" / "summary.json").read_text())["wall_seconds"]
    return seconds, model_error(1 / cells[:, 4], cells)


def compare(n_electrodes: int, edge: float, folder: Path) -> None:
    mesh, finer = (meshes.create(n_electrodes, h0=size) for size in (edge, 0.7 * edge))
    patterns = protocol.create(n_electrodes)
    water, target = (
        EITForward(finer, patterns).solve_eit(conductivity)
        for conductivity in (1.0, true_conductivity(finer.elem_centers))
    )
    target *= 1 + np.random.default_rng(1).normal(0, NOISE, target.shape)
    write_gmsh(mesh, folder / "tank.msh")
    np.savetxt(folder / "water.txt", water)
    np.savetxt(folder / "target.txt", target)

    start = time.perf_counter()
    solver = jac.JAC(mesh, patterns)
    solver.setup(p=0.25, lamb=1.0, method="lm")
    set_up = time.perf_counter() - start
    start = time.perf_counter()  # the settings of pyEIT's example, with a quarter of its steps
    found = solver.gn(target, lamb_decay=0.1, lamb_min=1e-5, maxiter=5)
    absolute = time.perf_counter() - start
    theirs = model_error(found, mesh.elem_centers)

    size = f"| {n_electrodes} | {len(mesh.element)}"
    seconds, error = ours(folder)
    print(f"{size} | Absolute | {seconds:.2f} | {absolute:.2f} | {absolute / seconds:.0f} ", end="")
    print(f"| {error:.2f}, {theirs:.2f} |")
    seconds, _ = ours(folder, "--reference", "water.txt", "--set", "Series/Imaging=one-step")
    print(f"{size} | One-step | {seconds:.2f} | {set_up:.2f} | {set_up / seconds:.1f} | |")


def main() -> None:
    print("| Electrodes | Cells | Imaging | ohmlens s | pyEIT s | Ratio | Model errors |")
    print("|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for n_electrodes, edge in ((16, 0.05), (32, 0.04)):
            compare(n_electrodes, edge, Path(folder))


if __name__ == "__main__":
    main()
