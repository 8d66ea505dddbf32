"""The parameters of a .prm file as keywords. Their names, ranges and defaults come from C++."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ohmlens import _core
from ohmlens._arrays import File, numbers

# A key alone is a keyword too. Where sections share one, it is that of the first of these.
SURVEY_SECTIONS = (
    *("", "Data", "Inversion", "Model", "Prior", "Mesh", "Series", "Tank", "Patterns", "Geometry"),
    *("Solver", "Appraisal", "Sampling", "Optimizer", "IP", "Output", "Plan", "Reference case"),
)
PLAN_SECTIONS = ("Plan",)
FIT_SECTIONS = ("", "Fit", "Optimizer", "Generated data", "Output")
MINIMIZE_KEYS = ("Optimizer/", "Fit/Method", "Fit/L1", "Seed", "Threads")  # of those
PATTERNS = ("Patterns/Currents", "Patterns/Measurements")  # which may be arrays too
ARGUMENTS = {"command", "reference", "features"}  # the function, and its own


class Parameter(NamedTuple):
    """A parameter of a .prm file. `keyword` always sets it."""

    keyword: str
    key: str
    default: str
    allowed: str
    meaning: str
    names_files: bool


def keyword_of(key: str) -> str:
    return key.lower().replace("/", "_").replace(" ", "_")


def parameters(word: str = "") -> list[Parameter]:
    """All parameters, or those with this word in their keyword."""
    rows = [Parameter(keyword_of(row[0]), *row) for row in _core.parameters()]
    return [row for row in rows if keyword_of(word) in row.keyword]


@functools.cache
def keywords_of(sections: tuple[str, ...]) -> dict[str, Parameter]:
    everything = parameters()
    keywords: dict[str, Parameter] = {}
    for section in sections:
        for parameter in everything:
            own_section, _, name = parameter.key.rpartition("/")
            if own_section == section:
                keywords.setdefault(keyword_of(name), parameter)
                keywords[parameter.keyword] = parameter
    return {keyword: row for keyword, row in keywords.items() if keyword not in ARGUMENTS}


def text_of(value: object) -> str:
    if isinstance(value, str | bytes | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, np.ndarray | np.generic):
        return text_of(value.tolist())
    if isinstance(value, bool):
        return str(value).lower()
    return ", ".join(map(text_of, value)) if isinstance(value, Iterable) else str(value)


def parameter_for(keyword: str, sections: tuple[str, ...]) -> Parameter:
    known = keywords_of(sections)
    if keyword not in known:
        import difflib

        hints = [
            f'; did you mean "{name}"?' for name in difflib.get_close_matches(keyword, known, 1)
        ]
        raise _core.InputError(f'unknown keyword "{keyword}"{"".join(hints)}')
    return known[keyword]


class Request:
    """The settings of one call: those of a parameter file, then the keywords, then the data."""

    def __init__(
        self,
        keywords: Mapping[str, Any],
        sections: tuple[str, ...] = SURVEY_SECTIONS,
        file: File | None = None,
        settings: _core.Settings | None = None,
    ) -> None:
        self.settings = settings or _core.Settings()
        self.given: dict[str, str] = {}
        self.has_file = file is not None
        if file is not None:
            self.settings.read(file)
        for keyword, value in keywords.items():
            key = parameter_for(keyword, sections).key
            if value is not None:
                self.set(key, value, keyword)

    def set(self, key: str, value: object, keyword: str) -> None:
        if self.given.setdefault(key, keyword) != keyword:
            raise _core.InputError(f"{self.given[key]} and {keyword} both set {key}")
        if key in PATTERNS and not isinstance(value, str):
            self.settings.give_patterns(numbers(value, keyword, None, None), "Currents" in key)
        elif key.endswith(" error") and np.ndim(value) > 0:
            raise _core.InputError(f"{keyword} is one number; `Survey.with_values` takes an array")
        else:
            self.settings.set([(key, os.fsencode(text_of(value)))])

    def checked(self, command: str) -> _core.Settings:
        """Refuses a keyword that the command would not use."""
        if command in ("invert", "simulate", "fit"):
            self.settings.set([("Command", command.encode())])
        self.settings.check(command, list(self.given.items()))
        return self.settings
