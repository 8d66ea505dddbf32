"""The work of the commands invert, simulate and fit."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack

import numpy as np

from ohmlens import _core
from ohmlens._arrays import File, Floats, numbers
from ohmlens._log import Log
from ohmlens._parameters import FIT_SECTIONS, Request
from ohmlens._results import Result, Training, load
from ohmlens._survey import Survey, read

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from ohmlens._keywords import FitKeywords, SurveyKeywords

Readings: TypeAlias = "Survey | File | Sequence[Survey | File] | ArrayLike"


def is_file(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


def sources_in(data: object) -> list[Any]:
    """Empty unless it is one or more surveys or files."""
    listed = list(data) if isinstance(data, list | tuple) else [data]
    return listed if all(is_file(each) or isinstance(each, Survey) for each in listed) else []


def frames_of(voltages: object, name: str) -> Floats:
    array = numbers(voltages, name)
    if array.size == 0 or array.ndim not in (1, 2, 3):
        raise _core.InputError(f"{name} must be surveys, files, or a tank's voltages")
    return array.reshape(1 if array.ndim == 1 else len(array), -1)


def give(request: Request, data: object, reference: object = None) -> None:
    settings = request.settings
    sources, earlier = sources_in(data), sources_in(reference)
    if len(earlier) > 1:
        raise _core.InputError("the reference is one survey; `read` merges several files")
    if any(isinstance(each, Survey) for each in sources + earlier):
        if not sources or (reference is not None and not earlier):
            raise _core.InputError("the data and the reference must both be surveys")
        surveys = [read(each) if is_file(each) else each for each in earlier + sources]
        settings.give_surveys([survey._core for survey in surveys], bool(earlier))
        return
    if sources:
        settings.give_files(sources)
    elif data is not None:
        if not (request.has_file or any(key.startswith("Patterns/") for key in request.given)):
            raise _core.InputError(
                "an array is taken as a tank's voltages, which need currents and measurements; "
                "for the ground, make a Survey"
            )
        settings.give_voltages(frames_of(data, "data"), False)
    if earlier:
        request.set("Data/Reference", earlier[0], "reference")
    elif reference is not None:
        if data is None or sources:
            raise _core.InputError("a reference of voltages needs data that are voltages too")
        settings.give_voltages(frames_of(reference, "reference"), True)


def invert(
    data: Readings | None = None,
    *,
    reference: Readings | None = None,
    parameters: File | None = None,
    callback: Callable[[dict[str, Any]], object] | None = None,
    progress: bool | None = None,
    **keywords: Unpack[SurveyKeywords],
) -> Result:
    """From readings to a model. It writes no file, unless `directory` names a folder.

    data: a survey, a file, or a list of them to merge. An array is a tank's voltages, with a row
        for each frame.
    reference: an earlier survey, or the uniform tank. Each of the data is then a time step.
    parameters: a .prm file. The keywords beat it.
    callback: gets a dict with the iteration, chi2 and more after each step. True stops the run.
    progress: whether to print the table of iterations. By default, only a long run does.
    keywords: any parameter, as relative_error=0.03 or prior_kind="smooth"; see `parameters()`.

    Ctrl-C ends the run after its step, and returns the model so far with the status "interrupted".
    """
    request = Request(keywords, file=parameters)
    give(request, data, reference)
    with Log(progress) as log:
        finished = _core.invert(request.checked("invert"), log, callback)
    return Result._of(finished) if finished else load(request.settings.directory)


def simulate(
    survey: Survey | File | None = None,
    *,
    parameters: File | None = None,
    progress: bool | None = None,
    **keywords: Unpack[SurveyKeywords],
) -> Result:
    """The readings of a survey, or of a tank that the keywords describe, over a model.

    The model is given by layers, bodies or conductivity, as in layers="100:3, 30". The result's
    `survey` or `voltages` can be inverted. For a conductivity of each cell, see `Operator`.
    """
    request = Request(keywords, file=parameters)
    if survey is not None and not sources_in(survey):
        raise _core.InputError("simulate takes a survey or a file")
    give(request, survey)
    with Log(progress) as log:
        return Result._of(_core.simulate(request.checked("simulate"), log))


def features_of(table: Any, constant: float) -> _core.Features:  # noqa: ANN401
    if not hasattr(table, "tocsr"):
        values = numbers(table, "features", None, None)
        shape = values.shape
    else:
        rows = table.tocsr()
        rows.check_format()
        if not rows.has_canonical_format:
            rows = rows.copy()
            rows.sum_duplicates()
        values, shape = numbers(rows.data, "features"), rows.shape
    if 0 in shape or not np.isfinite(values).all():
        raise _core.InputError("the features need rows and columns, and must all be finite")
    if values.ndim == 2:
        return _core.Features.dense(values, constant)
    starts, columns = rows.indptr.astype(np.int64), rows.indices.astype(np.int32, copy=False)
    return _core.Features.sparse(shape[1], starts, columns, values, constant)


def fit(
    features: ArrayLike | File | None = None,
    labels: ArrayLike = (),
    *,
    constant: float = 0,
    parameters: File | None = None,
    progress: bool | None = None,
    **keywords: Unpack[FitKeywords],
) -> Training:
    """A regression by any of the optimizers, as `ohmlens fit` does.

    features: a dense or a SciPy sparse matrix with a row for each label, or a LIBSVM file.
    constant: unless 0, the value of one more feature of a matrix, whose weight gives an intercept.
    keywords: of the sections Fit and Optimizer, as loss="softmax" or method="newton-cg".
    """
    request = Request(keywords, FIT_SECTIONS, parameters)
    matrix = None
    if is_file(features):
        request.settings.give_files([features])
    elif features is not None:
        matrix = features_of(features, constant)
    if constant and matrix is None:
        raise _core.InputError("constant needs the features as a matrix")
    with Log(progress) as log:
        targets = numbers(labels, "labels", None)
        return Training(_core.fit(request.checked("fit"), log, matrix, targets))
