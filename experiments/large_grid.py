"""Prints the plan of a 3D survey: lines of dipole-dipoles, with shorter arrays across them.

Usage: large_grid.py LINES ELECTRODES_PER_LINE. There are about 50 readings for each electrode.
"""

import sys
from collections.abc import Iterator

SPACING = 2.0  # m, along the lines
LINE_SPACING = 3.0


def readings(n_lines: int, length: int) -> Iterator[tuple[int, ...]]:
    # Each array is four steps from its first electrode, along and across the lines.
    arrays = [
        ((0, 0), (a, 0), (a + gap, 0), (2 * a + gap, 0))
        for a in (1, 2, 3, 4)
        for gap in range(a, 4 * a + 7)
    ]
    arrays += [((0, 0), (0, 1), (0, 1 + gap), (0, 2 + gap)) for gap in (1, 2, 3)]
    arrays += [((0, 0), (a, 0), (0, gap), (a, gap)) for a in (1, 2, 3) for gap in (1, 2, 3)]
    for line in range(n_lines):
        for place in range(length):
            for array in arrays:
                if all(place + i < length and line + j < n_lines for i, j in array):
                    yield tuple((line + j) * length + place + i + 1 for i, j in array)


def main() -> None:
    n_lines, length = int(sys.argv[1]), int(sys.argv[2])
    print(f"{n_lines * length}\n# x y z")
    for line in range(n_lines):
        for place in range(length):
            print(SPACING * place, LINE_SPACING * line, 0)
    rows = list(readings(n_lines, length))
    print(f"{len(rows)}\n# a b m n")
    for row in rows:
        print(*row)


if __name__ == "__main__":
    main()
