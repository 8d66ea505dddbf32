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
    found = np.zeros(3, int)
    for seed in range(options.first_seed, options.first_seed + options.count):
        random = np.random.default_rng(seed)
        array = random.choice(["dipole-dipole", "wenner", "schlumberger"])
        plan = ohmlens.plan(str(array), electrodes=32, spacing=2)
        layers = f"100:{random.uniform(2, 8)}, {100 * 5 ** random.uniform(-1, 1)}"
        left, width, top = random.uniform(10, 44), random.uniform(4, 8), random.uniform(0.5, 2.5)
        region = f"x > {left} && x < {left + width} && z < {-top} && z > {-top - width / 2}"
        wide = f"x > {left - 6} && x < {left + 12} && z < {-2 * top} && z > {-2 * top - 8}"
        body = f"{region}: {random.choice([15, 800])}"
        for case, (bodies, place) in enumerate([(body, region), ("", region), ("", wide)]):
            ground = ohmlens.simulate(plan, layers=layers, bodies=bodies, noise=0.03, seed=seed)
            found[case] += ohmlens.check(ground.survey, region=place)["objects"]
    print(f"Objections of {options.count}, with a body, without, and in a wider region: {found}")


if __name__ == "__main__":
    main()
