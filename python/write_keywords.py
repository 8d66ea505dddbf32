"""Prints ohmlens/_keywords.pyi, the types of the keywords, from the parameters' own ranges."""

import json

from ohmlens import _parameters

# Their sections, how their keys may begin, and the function's own arguments.
FAMILIES = {
    "SurveyKeywords": (_parameters.SURVEY_SECTIONS, ("",), ()),
    "PlanKeywords": (_parameters.PLAN_SECTIONS, ("",), ("array",)),
    "FitKeywords": (_parameters.FIT_SECTIONS, ("",), ()),
    "MinimizeKeywords": (_parameters.FIT_SECTIONS, _parameters.MINIMIZE_KEYS, ("method",)),
}
OPENING = """\
# Written by python/write_keywords.py.
from collections.abc import Sequence
from os import PathLike
from typing import Literal, TypedDict

from numpy.typing import ArrayLike"""


def type_of(parameter: _parameters.Parameter) -> str:
    allowed = parameter.allowed
    if parameter.names_files:
        return "str | PathLike[str] | Sequence[str | PathLike[str]]"
    if parameter.key in _parameters.PATTERNS:
        return "str | ArrayLike"
    if "between commas" in allowed:
        return "str | Sequence[float]"
    if "number from" in allowed:
        word, has_word, _ = allowed.partition(", or ")
        kind = "int" if "whole" in allowed else "float"
        return f"{kind} | Literal[{json.dumps(word)}]" if has_word else kind
    if allowed == "true, false":
        return "bool"
    is_list_of_words = allowed and "as in" not in allowed
    return f"Literal{json.dumps(allowed.split(', '))}" if is_list_of_words else "str"


def text() -> str:
    lines = [OPENING]
    for name, (sections, beginnings, arguments) in FAMILIES.items():
        lines.append(f"\nclass {name}(TypedDict, total=False):")
        for keyword, parameter in _parameters.keywords_of(sections).items():
            if parameter.key.startswith(beginnings) and keyword not in arguments:
                lines.append(f"    {keyword}: {type_of(parameter)}")
    return "\n".join(lines)


if __name__ == "__main__":
    print(text())
