"""Electrodes and their readings."""

from __future__ import annotations

import functools
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Self, Unpack

import numpy as np

from ohmlens import _core
from ohmlens._arrays import File, Floats, Integers, numbers
from ohmlens._log import warn
from ohmlens._parameters import PLAN_SECTIONS, Request

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike

    from ohmlens._keywords import PlanKeywords, SurveyKeywords

VALUES = ("resistance", "apparent_resistivity")
ERRORS = ("relative_error", "absolute_error")
COLUMNS = (*VALUES, *ERRORS, "geometric_factor", "current", "polarization", "polarization_error")


def positions(values: ArrayLike, name: str) -> Floats:
    """From x, from x and z, or from x, y and z."""
    given = numbers(values, name)
    given = given[:, None] if given.ndim == 1 else given
    if given.ndim != 2 or given.shape[1] not in (1, 2, 3):
        raise _core.InputError(f"{name} must have the columns x, y and z, or x and z, or only x")
    points = np.zeros((len(given), 3))
    points[:, [[0], [0, 2], [0, 1, 2]][given.shape[1] - 1]] = given
    return points


class Survey:
    """Electrodes, and readings between them. It never changes; its methods return new ones.

    electrodes: (n, 3) positions in metres, with z up. Two columns are x and z.
    abmn: (m, 4) electrodes of each reading, counted from 0, with -1 for a remote pole.
    topography: further points of the ground's surface.
    buried: for each electrode, whether it lies below the surface.
    columns: those of `with_values`.
    """

    def __init__(
        self,
        electrodes: ArrayLike,
        abmn: ArrayLike,
        *,
        topography: ArrayLike = (),
        buried: ArrayLike = (),
        polarization_unit: str | None = None,
        **columns: ArrayLike | None,
    ) -> None:
        indices = numbers(abmn, "abmn", None, 4)
        if not np.all(np.isfinite(indices) & (indices == np.round(indices))):
            raise _core.InputError("abmn must be whole numbers")
        self._core = _core.Survey.of_arrays(
            positions(electrodes, "electrodes"),
            indices.astype(np.int64),
            positions(topography, "topography"),
            (numbers(buried, "buried", None) != 0).tolist(),
        )
        self._core = self._with_columns(columns, polarization_unit, len(indices))

    @classmethod
    def _of(cls, core: _core.Survey) -> Self:
        survey = cls.__new__(cls)
        survey._core = core
        return survey

    def _with_columns(
        self, columns: dict[str, ArrayLike | None], unit: str | None, count: int
    ) -> _core.Survey:
        arrays: dict[str, Floats | None] = {}
        given = {name for name, values in columns.items() if values is not None}
        for group in (VALUES, ERRORS):  # new ones leave nothing of the old
            arrays |= dict.fromkeys(group) if given & set(group) else {}
        for name, values in columns.items():
            if name not in COLUMNS:
                raise _core.InputError(f"a survey has no {name}, but {', '.join(COLUMNS)}")
            if values is not None:
                values = np.full(count, values) if np.ndim(values) == 0 else values
            arrays[name] = None if values is None else numbers(values, name, count)
            if name in given and name.endswith("error") and np.any(np.less(arrays[name], 0)):
                raise _core.InputError(f"{name} must not be negative")
        return self._core.with_columns(arrays, unit)

    @functools.cached_property
    def _arrays(self) -> dict[str, Floats]:
        return dict(self._core.arrays())

    @functools.cached_property
    def _implied(self) -> tuple[Floats, Floats]:
        resistance, factors = self._core.implied()
        resistance.flags.writeable = factors.flags.writeable = False
        return resistance, factors

    @property
    def electrodes(self) -> Floats:
        """(n, 3) metres; NaN if the file gives only labels."""
        return self._arrays["electrodes"]

    @property
    def abmn(self) -> Integers:
        """(m, 4), counted from 0, with -1 for a remote pole."""
        return self._arrays["abmn"]

    @property
    def columns(self) -> dict[str, Floats]:
        """Those of `with_values` that the survey has."""
        return {name: self._arrays[name] for name in COLUMNS if name in self._arrays}

    @property
    def resistance(self) -> Floats:
        """In ohms; from the apparent resistivities if only those are given."""
        return self._arrays["resistance"] if "resistance" in self._arrays else self._implied[0]

    @property
    def geometric_factor(self) -> Floats:
        """In metres: as given, or else of a half-space, which ignores the terrain."""
        given = self._arrays.get("geometric_factor")
        if given is None and not np.isfinite(self._implied[1]).any():
            raise _core.InputError("a closed body's factors need its mesh; see `Operator.predict`")
        return self._implied[1] if given is None else given

    @property
    def apparent_resistivity(self) -> Floats:
        """In ohm metres: as given, or else by `geometric_factor`."""
        given = self._arrays.get("apparent_resistivity")
        return self.resistance * self.geometric_factor if given is None else given

    @property
    def notes(self) -> list[str]:
        """What was assumed in reading the file, and what seems wrong with it."""
        *_, notes, warnings = self._core.facts()
        return [*notes, *warnings]

    def __len__(self) -> int:
        return len(self.abmn)

    def __getitem__(self, rows: ArrayLike | slice) -> Survey:
        """The readings that a mask, a slice or some indices choose."""
        chosen = np.arange(len(self))[rows]
        if np.size(chosen) == 0:
            raise _core.InputError("the selection leaves no reading")
        return Survey._of(self._core.with_rows(np.ravel(chosen).tolist()))

    def __repr__(self) -> str:
        file = self._core.facts()[0]
        source = f" from {file}" if file else ""
        return f"<Survey{source}: {len(self.electrodes)} electrodes, {len(self)} readings>"

    def with_values(self, **columns: ArrayLike | None) -> Survey:
        """With other columns, each a number or one for each reading. None removes a column.

        They are resistance (ohm), apparent_resistivity (ohm m), relative_error (a fraction),
        absolute_error (ohm), geometric_factor (m), current (A), polarization and its
        polarization_error. New values replace both kinds of old ones, and so do new errors.
        """
        return Survey._of(self._with_columns(columns, None, len(self)))

    def filter(self, **keywords: Unpack[SurveyKeywords]) -> Survey:
        """Without the readings that max_error, max_geometric_factor or exclude_electrodes rule out.

        As in every keyword, electrodes count from 1.
        """
        return Survey._of(_core.Survey.of_settings(self._request(keywords).checked("convert")))

    def save(self, file: File, format: str = "", *, overwrite: bool = False) -> None:
        """As `ohmlens convert` does; the extension tells the format."""
        settings = self._request({"overwrite": overwrite}).checked("convert")
        for loss in _core.convert(settings, file, format):
            warn(loss)

    def _request(self, keywords: Mapping[str, object]) -> Request:
        request = Request(keywords)
        request.settings.give_surveys([self._core], False)
        return request

    def to_pandas(self) -> pd.DataFrame:
        """A row for each reading."""
        import pandas as pd

        return pd.DataFrame(dict(zip("abmn", self.abmn.T, strict=True)) | self.columns)


def read(
    files: File | Sequence[File],
    *,
    parameters: File | None = None,
    **keywords: Unpack[SurveyKeywords],
) -> Survey:
    """A survey in any format that ohmlens knows. Several files are merged.

    The keywords are those of the section Data, such as topography, columns or sheet.
    """
    request = Request(keywords, file=parameters)
    request.settings.give_files([files] if isinstance(files, str | os.PathLike) else list(files))
    survey = Survey._of(_core.Survey.of_settings(request.checked("convert")))
    for text in survey._core.facts()[-1]:
        warn(text)
    return survey


def plan(array: str, **keywords: Unpack[PlanKeywords]) -> Survey:
    """A standard array on parallel lines, without values.

    `array` is wenner, schlumberger, dipole-dipole, pole-dipole or pole-pole. The keywords are those
    of the section Plan, such as electrodes, spacing and lines.
    """
    request = Request({"array": array, **keywords}, PLAN_SECTIONS)
    return Survey._of(_core.Survey.of_settings(request.settings))
