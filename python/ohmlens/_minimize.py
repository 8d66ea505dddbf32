"""The optimizers, by SciPy's conventions."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from ohmlens import _core
from ohmlens._arrays import Floats, Integers, numbers
from ohmlens._parameters import FIT_SECTIONS, MINIMIZE_KEYS, Request

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from scipy.optimize import Bounds, OptimizeResult

    from ohmlens._keywords import MinimizeKeywords

Function = Callable[..., Any]


def optimize_result(**entries: object) -> OptimizeResult:
    try:
        from scipy.optimize import OptimizeResult
    except ImportError:  # SciPy is optional
        from types import SimpleNamespace as OptimizeResult
    return OptimizeResult(**entries)


def limits_of(bounds: Bounds | ArrayLike | None, size: int) -> tuple[Floats, Floats]:
    if bounds is None:
        return np.empty(0), np.empty(0)
    pairs = np.c_[bounds.lb, bounds.ub] if hasattr(bounds, "lb") else bounds
    table = numbers(pairs, "bounds", None, 2)  # None becomes NaN
    if len(table) not in (1, size):
        raise _core.InputError(f"bounds must have {size} pairs, not {len(table)}")
    lower, upper = np.broadcast_to(np.where(np.isnan(table), [-np.inf, np.inf], table), (size, 2)).T
    return lower.copy(), upper.copy()


def observer_of(callback: Function) -> Callable[[Floats, float], bool]:
    takes_result = set(inspect.signature(callback).parameters) == {"intermediate_result"}

    def observe(x: Floats, value: float) -> bool:
        try:
            if takes_result:
                callback(intermediate_result=optimize_result(x=x, fun=value))
            else:
                callback(x)
        except StopIteration:
            return True
        return False

    return observe


def minimize_sum(
    functions: tuple[Function, Function | None, Function | None],
    x0: ArrayLike,
    n_terms: int,
    keywords: Mapping[str, object],
    bounds: Bounds | ArrayLike | None = None,
    callback: Function | None = None,
    gtol: float | None = None,
) -> OptimizeResult:
    """The value, the gradient and the Hessian's product each take x and the terms first."""
    x = numbers(np.atleast_1d(x0), "x0", None)
    if len(x) == 0 or n_terms < 1:
        raise _core.InputError("there must be at least one unknown and one term")
    request = Request(keywords, FIT_SECTIONS)
    for key, keyword in request.given.items():
        if not key.startswith(MINIMIZE_KEYS):
            raise _core.InputError(f"minimize cannot use {keyword}")
    counts = dict.fromkeys(("nfev", "njev", "nhev"), 0)

    def counted(function: Function, name: str) -> Function:
        def call(x: Floats, terms: Integers, *more: Floats) -> object:
            counts[name] += 1
            answer = function(x, terms, *more)
            if name != "nfev":
                return numbers(np.atleast_1d(answer), "a derivative", len(x))
            if isinstance(answer, tuple) or np.size(answer) != 1:
                raise _core.InputError("the objective must return one number, unless jac is True")
            return float(np.asarray(answer).item())

        return call

    calls = [each and counted(each, name) for each, name in zip(functions, counts, strict=True)]
    limits = limits_of(bounds, len(x))
    observer = callback and observer_of(callback)
    result = _core.minimize(request.settings, x, *calls, n_terms, *limits, observer, gtol)
    return optimize_result(**result, **counts)


def remembered(function: Function) -> Function:
    """Calls it again only for another x."""
    last: list[Any] = []

    def call(x: Floats) -> object:
        if not last or not np.array_equal(last[0], x):
            last[:] = x.copy(), function(x)
        return last[1]

    return call


def minimize(
    fun: Function,
    x0: ArrayLike,
    args: object = (),
    method: str | None = None,
    jac: Function | bool | str | None = None,
    hess: Function | str | None = None,
    hessp: Function | None = None,
    bounds: Bounds | ArrayLike | None = None,
    constraints: object = (),
    tol: float | None = None,
    callback: Function | None = None,
    options: Mapping[str, object] | None = None,
    **keywords: Unpack[MinimizeKeywords],
) -> OptimizeResult:
    """Minimizes fun(x, *args), with the arguments and the result of scipy.optimize.minimize.

    method: any optimizer of ohmlens, such as "lbfgs", "newton-cg", "trust-region" or "arc".
    jac, hess, hessp: what is not given comes from central differences.
    tol: the norm to which the gradient must fall, as the option gtol. Without either, the keyword
        `tolerance` gives a share of its first norm, and a thousand times that is the most.
    options, keywords: maxiter, seed, l1, and the parameters of the section Optimizer.

    It also serves as a method of SciPy's own, which passes the options on:

        scipy.optimize.minimize(fun, x0, method=ohmlens.minimize, options={"method": "arc"})
    """
    if constraints:
        raise _core.InputError("minimize takes bounds, but no other constraints")
    more = args if isinstance(args, tuple) else (args,)
    given: dict[str, Any] = {"method": method, "tol": tol, **(options or {}), **keywords}
    given.pop("disp", None)
    gtol = given.pop("gtol", given.pop("tol"))
    if (most := given.pop("maxiter", None)) is not None:
        if most < 1:
            raise _core.InputError("maxiter must be at least 1")
        given["optimizer_max_iterations"] = most
    both = remembered(lambda x: fun(x, *more))

    def value(x: Floats, _: Integers) -> object:
        return both(x)[0] if jac is True else fun(x, *more)

    def gradient(x: Floats, _: Integers) -> object:
        return jac(x, *more) if callable(jac) else both(x)[1]

    matrix_at = remembered(lambda x: hess(x, *more)) if callable(hess) else None

    def product(x: Floats, _: Integers, v: Floats) -> object:
        return hessp(x, v, *more) if hessp else matrix_at and matrix_at(x) @ v

    functions = (
        value,
        gradient if jac is True or callable(jac) else None,
        product if hessp or matrix_at else None,
    )
    return minimize_sum(functions, x0, 1, given, bounds, callback, gtol)
