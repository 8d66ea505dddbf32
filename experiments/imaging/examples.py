"""Training examples: the network's inputs for a smooth fit, beside the ground that it came from."""

import tempfile
from pathlib import Path

import geology
import grids
import lines
import numpy as np
from geology import Ground
from server import resistances, serving

CELL_SIZE = {2: 0.7, 3: 0.9}
WORST_CHI2 = 2  # of a smooth fit that is trained on
KINDS = [*geology.SEEN, *geology.SEEN, geology.layers, geology.layers, geology.uniform]


def write_batch(path: Path, seed: int, dimension: int, is_harsh: bool) -> None:
    """Grounds under one survey. Targets correct ln(conductivity), at two points a pixel.

    A harsh survey has larger contrasts, and errors that the readings of an electrode share.
    """
    random = np.random.default_rng([seed, 2])
    if dimension == 2:
        plan = lines.varied_line(random, long_share=0.06)
        count = min(16, max(2, round(16 * (40 / len(plan.electrodes)) ** 2)))
    else:
        plan = grids.varied_grid(random, most=80)
        count = round(8 * (45 / len(plan.electrodes)) ** 2)
    grounds = [
        Ground(
            plan.setting,
            int(random.integers(2**62)),
            KINDS[random.integers(len(KINDS))],
            is_harsh=is_harsh,
        )
        for _ in range(count)
    ]
    inputs, targets, facts = [], [], []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "survey.ohm"
        grounds.append(Ground(plan.setting, seed, geology.uniform))  # for the set-up alone
        *exact, plain = resistances(plan.write(file, is_true=True), grounds, CELL_SIZE[dimension])
        with serving(plan.write(file, np.c_[plain, np.full(len(plain), 0.02)])) as server:
            shape = [int(n) for n in server.receive()[0] if n > 1]
            rows = server.receive()[0]
            points = server.receive().T
            for ground, readings in zip(grounds, exact, strict=False):
                gains = lines.electrode_gains(plan, random) if is_harsh else 1
                values, errors = lines.with_field_noise(gains * readings, random).T
                server.send(np.r_[values, errors * np.abs(values)])
                inputs.append(server.receive().reshape(-1, *shape))
                smooth = server.receive().reshape(shape)
                facts.append(server.receive()[0])
                truth = -ground.logs_at(*points).reshape(-1, *shape)
                targets.append((truth - smooth) / facts[-1][0])
    areas = (np.diff(rows) * np.ones(shape).T).T
    np.savez(
        path,
        inputs=np.array(inputs, np.float16),
        targets=np.array(targets, np.float16),
        facts=np.array(facts),  # the scale and chi2
        judged=areas * plan.is_judged(*points).reshape(-1, *shape).mean(axis=0),
        areas=areas,
    )
