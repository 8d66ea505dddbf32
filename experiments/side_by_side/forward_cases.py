"""Forward modelling alone, over smooth ground."""

import grounds
import numpy as np
from surveys import Floats

# In S/m, with contrasts of 30. Both ohmlens and Python read this form.
CONDUCTIVITY = (
    "0.01 * exp(tanh(z / 3 + 2) + 1.5 * sin(x / 5) * cos(y / 6) * exp(-(z + 3) * (z + 3) / 12))"
)

# Each with the settings at which ohmlens is about as accurate as the better peer.
FORWARD_CASES = {
    "forward-64": (grounds.line(64), []),
    "forward-3d": (grounds.grid(17, 16, range(2, 7)), ["Mesh/Cell size=3", "Mesh/Refinement=0.4"]),
}


def conductivity(points: Floats) -> Floats:
    functions = {name: getattr(np, name) for name in ["exp", "tanh", "sin", "cos"]}
    return eval(CONDUCTIVITY, functions | dict(zip("xyz", points.T, strict=True)))
