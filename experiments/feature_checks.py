"""How often `check` finds a body that is there, and one that is not. Needs the Python package."""

import argparse
import warnings

import numpy as np

import ohmlens


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first_seed", type=int)
    parser.add_argument("count", type=int)
    options = parser.parse_args()
    warnings.simplefilter("ignore", ohmlens.InputWarning)
    found = np.zeros(2, int)
    for seed in range(options.first_seed, options.first_seed + options.count):
        random = np.random.default_rng(seed)
        array = random.choice(["dipole-dipole", "wenner", "schlumberger"])
        plan = ohmlens.plan(str(array), electrodes=32, spacing=2)
        layers = f"100:{random.uniform(2, 8)}, {100 * 5 ** random.uniform(-1, 1)}"
        left, width, top = random.uniform(10, 44), random.uniform(4, 8), random.uniform(0.5, 2.5)
        region = f"x > {left} && x < {left + width} && z < {-top} && z > {-top - width / 2}"
        for case, body in enumerate([f"{region}: {random.choice([15, 800])}", ""]):
            ground = ohmlens.simulate(plan, layers=layers, bodies=body, noise=0.03, seed=seed)
            found[case] += ohmlens.check(ground.survey, region=region)["objects"]
    print(
        f"Of {options.count}, the readings object {found[0]} times with a body and {found[1]} without."
    )


if __name__ == "__main__":
    main()
