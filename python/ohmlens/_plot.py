"""Models on Matplotlib's axes. The sections, ranges and fading are those of the report."""

from typing import Any

import numpy as np
from matplotlib import colors, pyplot, ticker
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from numpy.typing import ArrayLike

from ohmlens import _core
from ohmlens._arrays import Floats, numbers
from ohmlens._model import Model

LOGARITHMIC = {
    "resistivity": "Resistivity (Ω m)",
    "lower": "5% value (Ω m)",
    "upper": "95% value (Ω m)",
    "untrained": "Without training (Ω m)",
    "conductivity": "Conductivity (S/m)",
    "ratio": "Ratio to the reference",
    "coverage": "Coverage",
}


class FadedCells(PolyCollection):  # type: ignore[misc]
    """Blends its colours with white, since translucent cells would show their seams."""

    opacities: Floats | float = 1

    def update_scalarmappable(self) -> None:
        super().update_scalarmappable()
        faded = 1 - (1 - self.to_rgba(self.get_array())) * np.reshape(self.opacities, (-1, 1))
        self._facecolors = faded


def draw_layers(model: Model, ax: Axes, values: Floats, name: str, style: dict[str, Any]) -> None:
    heights = model.points[model.cells][:, :, 2]
    edges = np.c_[heights.max(axis=1), heights.min(axis=1)].ravel()
    (curve,) = ax.plot(np.repeat(values, 2), edges, **style)
    if name == "resistivity" and model.lower is not None:
        band = np.repeat([model.lower, model.upper], 2, axis=1)
        ax.fill_betweenx(edges, *band, color=curve.get_color(), alpha=0.2, linewidth=0)
    scale = "log" if name in LOGARITHMIC else "linear"
    ax.set(xscale=scale, xlabel=LOGARITHMIC.get(name, name), ylabel="z (m)")


def add_colorbar(ax: Axes, cells: PolyCollection, label: str) -> None:
    """As an inset, so that it is as high as the section whatever the layout."""
    bar = ax.figure.colorbar(cells, cax=ax.inset_axes((1.02, 0, 0.025, 1)), label=label)
    if isinstance(cells.norm, colors.LogNorm):
        ratio = cells.norm.vmax / cells.norm.vmin
        steps = (1, 2, 5) if ratio < 100 else (1,)
        bar.locator = ticker.MaxNLocator(4) if ratio < 6 else ticker.LogLocator(subs=steps)
        bar.formatter = ticker.FormatStrFormatter("%g")
        bar.minorticks_off()


def draw(
    model: Model,
    ax: Axes | None,
    field: str | ArrayLike,
    section: int,
    fade: bool,
    colorbar: bool,
    style: dict[str, Any],
) -> Axes:
    name = field if isinstance(field, str) else ""
    if name and name not in model.fields:
        raise _core.InputError(f"the model has no {name}, but {', '.join(model.fields)}")
    values = model.fields[name] if name else numbers(field, "field", len(model.resistivity))
    if model._is_layered:
        ax = ax or pyplot.figure(layout="constrained").add_subplot()
        draw_layers(model, ax, values, name, style)
        return ax

    drawings = model._model.sections()
    if not 0 <= section < len(drawings):
        raise _core.InputError(f"section must be from 0 to {len(drawings) - 1}")
    drawing = drawings[section]
    (left, bottom), (right, top) = drawing["corners"]
    is_wide = right - left > 2 * (top - bottom)
    ax = (
        ax
        or pyplot.figure(figsize=(9, 3.5) if is_wide else None, layout="constrained").add_subplot()
    )
    limits = _core.colour_range(values, name in LOGARITHMIC, name == "ratio")
    usual = {
        "cmap": "RdBu_r" if name == "ratio" else "viridis",
        "norm": (colors.LogNorm if name in LOGARITHMIC else colors.Normalize)(*limits),
        "antialiased": False,
        "linewidth": 0,
    }
    outlines = drawing["outlines"].reshape(len(drawing["cells"]), -1, 2)
    cells = FadedCells(outlines, array=values[drawing["cells"]], **(usual | style))
    cells.opacities = drawing["opacities"] if fade and name != "coverage" else 1
    ax.add_collection(cells)
    ax.plot(*np.reshape(drawing["electrodes"], (-1, 2)).T, "k.", markersize=3)
    across, up, title = drawing["labels"]
    ax.set(xlim=(left, right), ylim=(bottom, top), xlabel=across, ylabel=up, title=title)
    ax.set_aspect("equal" if right - left < 8 * (top - bottom) else "auto")
    if colorbar:
        add_colorbar(ax, cells, LOGARITHMIC.get(name, name))
    return ax
