"""Simulates targets like those of the Kuopio Tomography Challenge 2023, with a flawed instrument.

Each holds two to four bodies of both classes: ellipses, polygons, crosses and L shapes. The mesh,
the electrodes' width and the contrasts differ from those of the inversion. The sizes of the
instrument's errors follow the parts of the real voltages that no conductivity can explain.
"""

import subprocess
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

Array: TypeAlias = NDArray[np.float64]
Body = list[Array]  # convex polygons, anticlockwise, in tank radii

RADIUS = 0.115
SIDE = 256
N_ELECTRODES = 32
CENTRES = (np.arange(SIDE) + 0.5) * 2 / SIDE - 1
PIXELS = np.stack(np.meshgrid(CENTRES, -CENTRES), axis=-1)


def current_patterns() -> Array:
    """In mA. Only the odd electrodes drive."""
    drivers = range(0, N_ELECTRODES, 2)
    pairs = [(source, (source + 2) % N_ELECTRODES) for source in drivers]
    pairs += [(source, sink) for sink in (0, 8, 16, 24) for source in drivers if source != sink]
    unit = np.eye(N_ELECTRODES)
    return 1.46 * np.array([unit[source] - unit[sink] for source, sink in pairs]).T


def measurement_patterns() -> Array:
    return np.eye(N_ELECTRODES, N_ELECTRODES - 1) - np.eye(N_ELECTRODES, N_ELECTRODES - 1, -1)


def on_ellipse(angles: Array, width: float, height: float) -> Array:
    return np.column_stack([width * np.cos(angles), height * np.sin(angles)])


def random_body(random: np.random.Generator) -> Body:
    size, aspect = random.uniform(0.17, 0.38), random.uniform(0.55, 1)
    round_angles = np.linspace(0, 2 * np.pi, 20, endpoint=False)
    n_corners = random.integers(3, 7)
    corners = (np.arange(n_corners) + random.uniform(-0.2, 0.2, n_corners)) * 2 * np.pi / n_corners
    square = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * size * 0.85
    kinds = [
        [on_ellipse(round_angles, size, size)],
        [on_ellipse(round_angles, 1.15 * size, aspect * size)],
        [on_ellipse(corners, 1.25 * size, 1.25 * size)],
        [square * [1, aspect]],
        [on_ellipse(round_angles, *axes) for axes in size * np.array([[1.2, 0.4], [0.4, 1.2]])],
        [square * [1, 0.45] - [0, 0.47 * size], square * [0.45, 1] - [0.47 * size, 0]],
    ]
    turn = random.uniform(0, 2 * np.pi)
    rotation = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    centre = random.uniform(-0.75, 0.75, 2)
    return [part @ rotation + centre for part in kinds[random.integers(len(kinds))]]


def half_planes(polygon: Array) -> Array:
    """Rows (a, b, c) with a x + b y < c inside."""
    normals = (np.roll(polygon, -1, axis=0) - polygon)[:, ::-1] * [1, -1]
    return np.column_stack([normals, (normals * polygon).sum(axis=1)])


def mask_of(body: Body) -> NDArray[np.bool_]:
    parts = [
        (sides[:, 2] > PIXELS @ sides[:, :2].T).all(axis=2) for sides in map(half_planes, body)
    ]
    return np.asarray(np.any(parts, axis=0))


def condition_of(body: Body) -> str:
    return "||".join(
        "(" + "&&".join(f"{a:.5f}*x+{b:.5f}*y<{c * RADIUS:.7f}" for a, b, c in sides) + ")"
        for sides in map(half_planes, body)
    ).replace("+-", "-")


def random_target(random: np.random.Generator) -> tuple[NDArray[np.uint8], str]:
    """The classes of the pixels, and the conductivity over the water's as an expression."""
    classes = [1, 2, *random.integers(1, 3, random.choice([0, 0, 1, 1, 2]))]
    truth = np.zeros((SIDE, SIDE), np.uint8)
    expression = "1"
    for kind in classes:
        taken = ndimage.binary_dilation(truth > 0, iterations=8)
        taken |= np.linalg.norm(PIXELS, axis=2) > 0.92
        while (taken & mask_of(body := random_body(random))).any():
            pass
        truth[mask_of(body)] = kind
        contrast = 1e-3 if kind == 1 else 10 ** random.uniform(1, 2.5)
        expression = f"if({condition_of(body)},{contrast:.4g},{expression})"
    return truth, expression


def simulate(
    program: Path, folder: Path, conductivity: str, width: float, contacts: Array
) -> Array:
    """The potentials, as electrodes x patterns."""
    np.savetxt(folder / "currents.txt", current_patterns())
    settings = {
        "Tank/Radius": RADIUS,
        "Tank/Electrodes": N_ELECTRODES,
        "Tank/Electrode width": width,
        "Tank/Contact impedance": ",".join(map(str, contacts)),
        "Patterns/Currents file": folder / "currents.txt",
        "Patterns/Measurements": "electrodes",
        "Patterns/Current unit": 0.001,
        "Mesh/Cell size": 0.8,
        "Model/Conductivity": conductivity,
    }
    options = [f"--set={key}={value}" for key, value in settings.items()]
    result = folder / "simulation"
    subprocess.run(
        [program, "simulate", *options, "-o", result, "--overwrite", "--quiet"], check=True
    )
    return np.loadtxt(result / "simulated.txt").reshape(-1, N_ELECTRODES).T


def make_phantom(program: Path, folder: Path, seed: int) -> tuple[NDArray[np.uint8], Array, Array]:
    """The truth, and the voltages of the water alone and of the target, as patterns x channels."""
    random = np.random.default_rng(seed)
    truth, expression = random_target(random)
    sinks = current_patterns().argmin(axis=0)
    width = random.uniform(0.0155, 0.0175)
    contacts = np.exp(random.normal(0, 0.3, N_ELECTRODES))
    gains = 1 + random.normal(0, 0.008, N_ELECTRODES)
    amplitudes = 1 + random.normal(0, 0.025, len(sinks))
    frames = []
    for contrast in ("1", expression):
        water = 7.5e-4 * random.uniform(0.97, 1.03)
        drifted = contacts * np.exp(random.normal(0, 0.05, N_ELECTRODES))
        potentials = simulate(program, folder, f"{water}*{contrast}", width, drifted)
        potentials -= potentials[sinks, np.arange(len(sinks))]
        channels = gains + 3e-4 * random.standard_t(3, N_ELECTRODES)
        frames.append((measurement_patterns().T @ (channels[:, None] * potentials * amplitudes)).T)
    reference, target = frames
    by_pattern = random.normal(0, 0.01, (len(sinks), 1))
    by_channel = random.normal(0, 0.01, N_ELECTRODES - 1)
    target += (target - reference) * (
        by_pattern + by_channel + random.normal(0, 0.01, target.shape)
    )
    target += 3e-4 * random.standard_t(3, target.shape)
    return truth, reference, target
