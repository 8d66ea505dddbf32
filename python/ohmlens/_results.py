"""What `invert`, `simulate` and `fit` return, and results on disk."""

from __future__ import annotations

import functools
import json
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from ohmlens import _core
from ohmlens._arrays import File, Flags, Floats, Integers
from ohmlens._model import Model
from ohmlens._parameters import Request
from ohmlens._survey import Survey

if TYPE_CHECKING:
    import pandas as pd
    import xarray

    from ohmlens._keywords import SurveyKeywords

HEADLINES = {
    "status": "Status",
    "verdict": "Verdict",
    "chi2": "χ²",
    "median_misfit_percent": "Median misfit (%)",
    "iterations": "Iterations",
    "readings": "Readings",
    "readings_used": "Readings used",
    "parameters": "Cells",
    "prior": "Prior",
    "wall_seconds": "Seconds",
}


def write(finished: _core.Inversion, folder: File, keywords: Mapping[str, object]) -> None:
    if not os.fspath(folder):
        raise _core.InputError("the folder needs a name")
    request = Request({**keywords, "directory": folder}, settings=finished.settings())
    for key, keyword in request.given.items():
        if not key.startswith("Output/"):
            raise _core.InputError(f"save takes the keywords of the section Output, not {keyword}")
    finished.save(request.settings)


class Result(Model):
    """A model with its readings, from `invert`, `simulate` or `load`.

    The readings are in ohms and in the order of predicted.csv. Those of a series are of its last
    step, and so is the model.

    summary: the contents of summary.json. Look at its "verdict".
    """

    def __init__(
        self, model: _core.Model, summary: str, parts: dict[str, Any], source: _core.Inversion | str
    ) -> None:
        super().__init__(model)
        self.summary: dict[str, Any] = json.loads(summary)
        self._parts = parts
        self._source = source

    @classmethod
    def _of(cls, finished: _core.Inversion) -> Result:
        return cls(finished.model, finished.summary(), finished.parts(), finished)

    @property
    def abmn(self) -> Integers:
        """The electrodes of each reading, counted from 0."""
        return self._parts["abmn"]

    @property
    def observed(self) -> Floats:
        return self._parts["observed"]

    @property
    def predicted(self) -> Floats:
        """Over the model. Those of a simulation are free of noise."""
        return self._parts["predicted"]

    @property
    def error(self) -> Floats:
        """The standard deviations that the fit ended with."""
        return self._parts["error"]

    @property
    def used(self) -> Flags:
        """False for a reading that was set aside."""
        return self._parts["used"]

    @property
    def history(self) -> list[dict[str, float]]:
        """For each iteration its chi2, weight, step, pde_solves and seconds."""
        return list(self._parts.get("history", []))

    @functools.cached_property
    def steps(self) -> Floats:
        """(dates, cells) resistivities of a series, from the reference on; else empty."""
        return np.reshape(self._parts.get("steps", []), (-1, len(self.resistivity)))

    @property
    def survey(self) -> Survey:
        """The readings of a simulated survey, with their noise."""
        if "survey" not in self._parts:
            raise AttributeError("only `simulate` gives a survey, and only of the ground")
        return Survey._of(self._parts["survey"])

    @property
    def voltages(self) -> Floats:
        """Those of a simulated tank in volts, with their noise."""
        if "voltages" not in self._parts:
            raise AttributeError("only `simulate` gives voltages, and only of a tank")
        return self._parts["voltages"]

    @property
    def _is_layered(self) -> bool:
        return self.summary.get("dimension") == 1

    def save(self, folder: File, **keywords: Unpack[SurveyKeywords]) -> None:
        """Writes the files that the command would. The keywords are those of the section Output,
        such as overwrite or grid_step. A result from `load` is copied to a new folder."""
        if not isinstance(self._source, str):
            write(self._source, folder, keywords)
        elif keywords or os.path.exists(folder):
            raise _core.InputError("a loaded result is only copied, as it is, to a new folder")
        else:
            import shutil

            shutil.copytree(self._source, folder)

    def _stored(self, spare_folder: str) -> str:
        """The folder that holds it, which is the spare one unless it was loaded."""
        if isinstance(self._source, str):
            return self._source
        self.save(spare_folder, report=False)
        return spare_folder

    def readings_to_pandas(self) -> pd.DataFrame:
        """A row for each reading."""
        import pandas as pd

        columns = {name: self._parts[name] for name in ("observed", "predicted", "error", "used")}
        return pd.DataFrame(dict(zip("abmn", self.abmn.T, strict=True)) | columns)

    def to_xarray(self) -> xarray.Dataset:
        """Along the dimensions `cell`, `reading` and, for a series, `step`."""
        readings = self.readings_to_pandas().rename_axis("reading").to_xarray()
        whole = super().to_xarray().merge(readings.set_coords(list("abmn")))
        if len(self.steps):
            whole["resistivity_of_step"] = (("step", "cell"), self.steps)
        return whole.assign_attrs(self._headlines())

    def _headlines(self) -> dict[str, object]:
        return {key: self.summary[key] for key in HEADLINES if self.summary.get(key) is not None}

    def __repr__(self) -> str:
        if self.summary["command"] == "simulate":
            return f"<Result: {len(self.predicted)} simulated readings>"
        verdict = self.summary.get("verdict", "not judged")
        return f"<Result: {self.summary['status']}, chi2 {self.summary['chi2']:.3g}, {verdict}>"

    def _repr_html_(self) -> str:
        from html import escape

        rows = "".join(
            f"<tr><th>{HEADLINES[key]}</th><td>"
            f"{escape(format(value, '.3g' if isinstance(value, float) else ''))}</td></tr>"
            for key, value in self._headlines().items()
        )
        remarks = [*self.summary.get("verdict_reasons", []), *self.summary["notes"]]
        items = "".join(f"<li>{escape(remark)}</li>" for remark in remarks)
        return f"<div><table>{rows}</table><ul>{items}</ul></div>"


def load(folder: File) -> Result:
    """A result of `invert` or `simulate`, from Python or from the command of any release."""
    model, summary, parts = _core.load(folder)
    parts["abmn"] = np.column_stack([parts[name] for name in "abmn"]).astype(np.int32) - 1
    parts["used"] = parts["used"] != 0
    return Result(model, summary, parts, os.path.abspath(folder))


class Training:
    """What `fit` has found.

    weights: (features, outputs). Only softmax has several outputs, one for each class.
    classes: the distinct labels, in rising order.
    summary: the contents of summary.json.
    """

    def __init__(self, finished: _core.Training) -> None:
        weights, classes = finished.parts()
        self.weights: Floats = weights
        self.classes: Floats = np.array(classes)
        self.summary: dict[str, Any] = json.loads(finished.summary())
        self._finished = finished

    def save(self, folder: File, *, overwrite: bool = False) -> None:
        """Writes the files that `ohmlens fit` would."""
        write(self._finished, folder, {"overwrite": overwrite})

    def __repr__(self) -> str:
        return f"<Training: {self.summary['status']}, objective {self.summary['objective']:.6g}>"
