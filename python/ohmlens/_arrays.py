"""What callers pass, as the arrays that the bindings take."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from ohmlens._core import InputError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

Floats: TypeAlias = np.ndarray[Any, np.dtype[np.float64]]
Integers: TypeAlias = np.ndarray[Any, np.dtype[np.integer[Any]]]
Flags: TypeAlias = np.ndarray[Any, np.dtype[np.bool_]]
File: TypeAlias = str | os.PathLike[str]


def numbers(values: ArrayLike, name: str, *shape: int | None) -> Floats:
    """Without a copy if it can be. None in `shape` is any length; masked entries become NaN."""
    try:
        if np.iscomplexobj(values):
            raise TypeError("they are complex")
        array = np.asarray(values, np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be real numbers: {error}") from None
    if shape and not (
        array.ndim == len(shape)
        and all(wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True))
    ):
        wanted_shape = ", ".join("n" if length is None else str(length) for length in shape)
        raise InputError(f"{name} must have the shape ({wanted_shape}), not {array.shape}")
    is_masked = hasattr(values, "filled")
    return np.where(np.ma.getmaskarray(values), np.nan, array) if is_masked else array
