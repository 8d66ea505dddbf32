"""Print a dipole-dipole survey plan over rolling terrain. Usage: long_line.py ELECTRODES"""

import math
import sys


def main() -> None:
    count = int(sys.argv[1])
    readings = [
        (first, first + dipole, first + (n + 1) * dipole, first + (n + 2) * dipole)
        for dipole in (1, 2, 4, 8)
        for n in range(1, 9)
        for first in range(1, count + 1 - (n + 2) * dipole)
    ]
    print(f"{count}\n# x z")
    for index in range(count):
        print(2 * index, round(5 * math.sin(index / 15), 3))
    print(f"{len(readings)}\n# a b m n")
    for reading in readings:
        print(*reading)


if __name__ == "__main__":
    main()
