"""What follows an inversion: the commands plot, extract, export, check, add and campaign.

The options of the first three are those of the command line, as in range=(10, 500) or depth=20.
"""

from __future__ import annotations

import io
import os
import tempfile
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack

import numpy as np

from ohmlens import _core
from ohmlens._arrays import File
from ohmlens._jobs import give, is_file
from ohmlens._log import Log
from ohmlens._parameters import Request, text_of
from ohmlens._results import Result, load
from ohmlens._survey import Survey

if TYPE_CHECKING:
    from ohmlens._keywords import SurveyKeywords

Results: TypeAlias = Result | File | Sequence[Result | File]
Table: TypeAlias = np.ndarray[Any, np.dtype[np.void]]

VIEW_COMMANDS = ("plot", "extract", "export")


def table_of(text: str) -> Table:
    import csv

    names, *rows = csv.reader(io.StringIO(text))
    columns = [[row[i] for row in rows] for i in range(len(names))]
    has_text = [name in ("date", "file", "verdict", "reasons") for name in names]
    arrays = [
        np.array(cells, str) if is_text else np.array([cell or "nan" for cell in cells], float)
        for cells, is_text in zip(columns, has_text, strict=True)
    ]
    return np.asarray(np.rec.fromarrays(arrays, names=names))


def view(
    command: str,
    results: Results,
    file: File,
    overwrite: bool,
    options: Mapping[str, object],
) -> bytes:
    listed = [results] if is_file(results) or not isinstance(results, Sequence) else list(results)
    texts = [
        (key, os.fsencode(text_of(value))) for key, value in options.items() if value is not None
    ]
    with tempfile.TemporaryDirectory() as scratch, Log(None) as log:
        inputs = []
        for number, each in enumerate(listed, 1):
            if not (isinstance(each, Result) or is_file(each)):
                raise _core.InputError(f"{command} takes results, or the names of their folders")
            folder = os.path.join(scratch, f"Result {number}")
            inputs.append(each._stored(folder) if isinstance(each, Result) else each)
        settings = Request({"overwrite": overwrite}).settings
        return bytes(_core.view(settings, log, VIEW_COMMANDS.index(command), inputs, file, texts))


def plot(results: Results, file: File, *, overwrite: bool = False, **options: object) -> None:
    """Draws results, or the readings of a survey's file, as .png, .svg, .pdf, .gif or .html."""
    view("plot", results, file, overwrite, options)


def extract(results: Results, **options: object) -> Table:
    """A borehole, an interface, a grid, a volume or a time curve, with columns by name."""
    return table_of(view("extract", results, "", False, options).decode())


def export(results: Results, file: File, *, overwrite: bool = False, **options: object) -> None:
    """Writes results for a GIS or CAD, as .tif, .gpkg, .kml or .dxf."""
    view("export", results, file, overwrite, options)


def check(
    data: Survey | File | None = None,
    *,
    region: str,
    resistivity: float | None = None,
    figure: File = "",
    parameters: File | None = None,
    **keywords: Unpack[SurveyKeywords],
) -> dict[str, float]:
    """Fits again with a region held at its surroundings' resistivity, or at the given one.

    data: a survey, or a result's folder; none if the keywords plan a survey over a model.
    In the answer, "objects" says whether the readings demand a feature there.
    """
    if isinstance(data, str | os.PathLike) and os.path.isdir(data):
        parameters = os.path.join(data, "parameters.prm")
        data = None
    request = Request(keywords, file=parameters)
    give(request, data)
    with Log(None) as log:
        return dict(_core.check(request.checked("invert"), log, region, resistivity, figure))


def add(folder: File, *files: File, **keywords: Unpack[SurveyKeywords]) -> Result:
    """Fits further dates into the folder of a finished series, and returns the whole."""
    request = Request(keywords, file=os.path.join(folder, "parameters.prm"))
    with Log(None) as log:
        _core.invert(_core.with_further_steps(request.settings, folder, files), log, None)
    return load(folder)


def campaign(
    surveys: File | Sequence[File],
    folder: File,
    *,
    parameters: File | None = None,
    **keywords: Unpack[SurveyKeywords],
) -> Table:
    """Inverts each survey of a folder or a list into `folder`, and returns their verdicts."""
    request = Request({**keywords, "directory": folder}, file=parameters)
    give(request, surveys)
    with Log(None) as log:
        return table_of(_core.campaign(request.checked("invert"), log))
