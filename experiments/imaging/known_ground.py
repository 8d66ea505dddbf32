#!/usr/bin/env python3
"""Compares each prior's model with a real borehole log, a real interface, and level layers."""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from geology import Floats
from scipy.interpolate import LinearNDInterpolator
from scipy.spatial import KDTree
from server import BUILD

KINDS = ["smooth", "evidence", "auto"]


def model_of(words: list[str], settings: list[str]) -> Floats:
    with tempfile.TemporaryDirectory() as out:
        options = [word for pair in [*settings, "Output/Report=false"] for word in ("--set", pair)]
        command = [str(BUILD / "ohmlens"), *words, "-o", out, *options]
        subprocess.run(command, capture_output=True, check=True)
        return np.genfromtxt(Path(out, "model.csv"), delimiter=",", names=True)


def columns_of(model: Floats, x: Floats, z: Floats) -> Floats:
    """Of ln(resistivity), one row for each x."""
    logs = LinearNDInterpolator(np.c_[model["x"], model["z"]], np.log(model["resistivity"]))
    return np.asarray(logs(x[:, None], z))


def interfaces_in(columns: Floats, z: Floats) -> Floats:
    """The z at which two uniform parts match each column best."""
    above = np.arange(1, len(z))
    sums = np.cumsum(columns - columns.mean(axis=1, keepdims=True), axis=1)[:, :-1]
    return np.asarray(z[np.argmax(sums**2 / (above * (len(z) - above)), axis=1)])


def against_the_log(folder: Path, kind: str) -> str:
    model = model_of(["invert", str(folder / "bedrock.dat")], [f"Prior/Kind={kind}"])
    x, z, logged = np.loadtxt(folder / "bedrock_borehole.xzr").T
    cells = model[KDTree(np.c_[model["x"], model["z"]]).query(np.c_[x, z])[1]]
    misfit = np.sqrt(np.mean(np.log(cells["resistivity"] / logged) ** 2))
    return f"{misfit:.2f} | {np.mean((cells['lower'] <= logged) & (logged <= cells['upper'])):.0%}"


def against_the_interface(folder: Path, kind: str) -> str:
    model = model_of(["invert", str(folder / "struct.dat")], [f"Prior/Kind={kind}"])
    x, known = np.loadtxt(folder / "struct_interface.xy").T[:2]
    z = np.linspace(-1, 2 * known.min(), 200)
    return f"{np.sqrt(np.mean((interfaces_in(columns_of(model, x, z), z) - known) ** 2)):.1f}"


def relief_of_level_layers(kind: str) -> str:
    """Where the geometric mean of the two is first crossed, under the middle 60% of the line."""
    reliefs = []
    z = np.linspace(-0.3, -7, 135)
    for array in ["dipole-dipole", "wenner", "schlumberger"]:
        for top, depth, bottom in [(100, 2, 10), (10, 2, 100), (300, 4, 30), (30, 4, 300)]:
            plan = [f"Plan/Array={array}", "Plan/Electrodes=41", "Plan/Spacing=1"]
            ground = [f"Model/Layers={top}:{depth}, {bottom}", "Model/Noise=0.02"]
            with tempfile.NamedTemporaryFile(suffix=".prm") as empty:
                model = model_of(["run", empty.name], [*plan, *ground, f"Prior/Kind={kind}"])
            logs = columns_of(model, np.linspace(8, 32), z) - np.log(top * bottom) / 2
            reliefs.append(np.ptp(z[np.argmax(logs * np.log(bottom / top) > 0, axis=1)]))
    return f"{np.median(reliefs):.2f} | {np.max(reliefs):.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="with bedrock.dat, struct.dat and their truths")
    folder = parser.parse_args().folder
    print("| Prior | Misfit to the log | Held | Interface, m | Relief, median | Worst |")
    for kind in KINDS:
        real = f"{against_the_log(folder, kind)} | {against_the_interface(folder, kind)}"
        print(f"| {kind} | {real} | {relief_of_level_layers(kind)} |", flush=True)


if __name__ == "__main__":
    main()
