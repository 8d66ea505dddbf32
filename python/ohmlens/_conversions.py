"""The surveys of other packages."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING

import numpy as np

from ohmlens import _core
from ohmlens._arrays import numbers
from ohmlens._log import warn
from ohmlens._survey import Survey, positions

if TYPE_CHECKING:
    import pygimli
    import simpeg
    from numpy.typing import ArrayLike
    from simpeg.electromagnetics.static import resistivity

PYGIMLI_COLUMNS = {
    "r": "resistance",
    "rhoa": "apparent_resistivity",
    "k": "geometric_factor",
    "err": "relative_error",
    "ip": "polarization",
    "iperr": "polarization_error",
}


def from_pygimli(data: pygimli.DataContainerERT) -> Survey:
    """The valid readings of a DataContainerERT. As in its files, y may be the height."""
    columns = {
        name: np.array(data[token])
        for token, name in PYGIMLI_COLUMNS.items()
        if data.haveData(token)
    }
    if "resistance" not in columns and data.haveData("u") and data.haveData("i"):
        columns["resistance"] = np.array(data["u"]) / np.array(data["i"])
    if "resistance" in columns:  # under terrain, its factors are not those of this ground
        for name in ("apparent_resistivity", "geometric_factor"):
            columns.pop(name, None)
    abmn = np.column_stack([data[token] for token in "abmn"])
    survey = Survey(
        np.array(data.sensors()), abmn, topography=np.array(data.additionalPoints()), **columns
    )
    is_valid = np.array(data["valid"]) != 0
    if not is_valid.any():  # as in a new container
        warn("No reading is marked valid, so all are taken.")
        return survey
    return survey[is_valid]


def from_simpeg(source: simpeg.data.Data | resistivity.Survey, values: ArrayLike = ()) -> Survey:
    """A DC survey, or Data with theirs. `values` stand in for the observed ones."""
    survey = getattr(source, "survey", source)
    observed = (
        numbers(values, "values", survey.nD) if np.size(values) else getattr(source, "dobs", None)
    )
    a, b, m, n = (positions(getattr(survey, f"locations_{pole}"), pole) for pole in "abmn")
    electrodes, indices = np.unique(np.r_[a, b, m, n], axis=0, return_inverse=True)
    abmn = indices.reshape(4, -1).T
    abmn[:, 1::2] = np.where(abmn[:, 1::2] == abmn[:, ::2], -1, abmn[:, 1::2])  # poles
    if observed is None or np.isnan(observed).all():
        return Survey(electrodes, abmn)

    receivers = [(each, one) for each in survey.source_list for one in each.receiver_list]
    kinds = {receiver.data_type for _, receiver in receivers}
    if kinds not in ({"volt"}, {"apparent_resistivity"}):
        raise _core.InputError("the receivers must all be of volt, or all of apparent_resistivity")
    currents = np.concatenate(
        [np.full(one.nD, np.ravel(each.current)[0]) for each, one in receivers]
    )
    name = "resistance" if kinds == {"volt"} else "apparent_resistivity"
    columns = {name: np.asarray(observed) / (currents if name == "resistance" else 1)}
    if any(getattr(source, part, None) is not None for part in ("relative_error", "noise_floor")):
        data = copy.copy(source)
        data.dobs = observed
        with np.errstate(divide="ignore", invalid="ignore"):
            columns["relative_error"] = data.standard_deviation / np.abs(observed)
    return Survey(electrodes, abmn, **columns)
