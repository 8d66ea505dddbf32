"""A mesh with a resistivity for each cell."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

import numpy as np

from ohmlens import _core
from ohmlens._arrays import Floats, Integers

if TYPE_CHECKING:
    import pandas as pd
    import pyvista
    import xarray
    from matplotlib.axes import Axes
    from numpy.typing import ArrayLike

# By the dimension and the corners: VTK's number for such a cell, and its order of the corners.
VTK_CELLS = {
    (2, 3): (5, [0, 1, 2]),
    (2, 4): (9, [0, 1, 3, 2]),
    (3, 4): (10, [0, 1, 2, 3]),
    (3, 8): (12, [0, 1, 3, 2, 4, 5, 7, 6]),
}


class Model:
    """Values on cells, in the order of model.csv and in your own coordinates."""

    def __init__(self, core: _core.Model) -> None:
        self._model = core

    @functools.cached_property
    def fields(self) -> dict[str, Floats]:
        """All values of the cells by name, such as coverage, ratio or chargeability."""
        return dict(self._model.fields())

    @functools.cached_property
    def _geometry(self) -> dict[str, Any]:
        return dict(self._model.geometry())

    @property
    def resistivity(self) -> Floats:
        """In ohm metres."""
        return self.fields["resistivity"]

    @property
    def conductivity(self) -> Floats:
        """In siemens per metre."""
        return self.fields["conductivity"]

    @property
    def coverage(self) -> Floats:
        """How well the readings see each cell."""
        return self.fields["coverage"]

    @property
    def lower(self) -> Floats | None:
        """The 5% value of each resistivity; None if the run gave no band."""
        return self.fields.get("lower")

    @property
    def upper(self) -> Floats | None:
        """The 95% value."""
        return self.fields.get("upper")

    @property
    def centres(self) -> Floats:
        """(cells, 3) metres."""
        return self._geometry["centres"]

    @property
    def sizes(self) -> Floats:
        """The area or the volume of each cell."""
        return self._geometry["sizes"]

    @property
    def points(self) -> Floats:
        """(vertices, 3) metres."""
        return self._geometry["points"]

    @property
    def cells(self) -> Integers:
        """The rows of `points` that are the corners of each cell."""
        return self._geometry["cells"]

    @property
    def _is_layered(self) -> bool:
        return False

    def plot(
        self,
        ax: Axes | None = None,
        *,
        field: str | ArrayLike = "resistivity",
        section: int = 0,
        fade: bool = True,
        colorbar: bool = True,
        **style: object,
    ) -> Axes:
        """Draws a field, or your own value for each cell, on a Matplotlib axis and returns that.

        A volume has several sections: 0 is upright, and those after it are level. With `fade`,
        colours pale where the readings see little. `style` goes to the cells' PolyCollection, as
        cmap, norm or clim do; for layers it goes to the curve.
        """
        from ohmlens import _plot

        return _plot.draw(self, ax, field, section, fade, colorbar, style)

    def to_pandas(self) -> pd.DataFrame:
        """A row for each cell."""
        import pandas as pd

        places = dict(zip("xyz", self.centres.T, strict=True))
        return pd.DataFrame(places | {"size": self.sizes} | self.fields)

    def to_xarray(self) -> xarray.Dataset:
        """The fields along the dimension `cell`."""
        cells = self.to_pandas().rename_axis("cell")
        return cells.to_xarray().set_coords(["x", "y", "z"])

    def to_pyvista(self) -> pyvista.UnstructuredGrid:
        """With the fields as cell data."""
        import pyvista

        kind, order = VTK_CELLS[self._geometry["dimension"], self.cells.shape[1]]
        grid = pyvista.UnstructuredGrid({kind: self.cells[:, order]}, self.points)
        for name, values in self.fields.items():
            grid.cell_data[name] = np.array(values)
        grid.set_active_scalars("resistivity")
        return grid
