"""What a call says while it runs."""

import os
import sys
import time
import warnings
from types import FrameType

LONG_RUN = 1.0  # seconds, after which progress is worth showing


class InputWarning(UserWarning):
    """Something seems wrong with the readings, or with their fit."""


def warn(text: str) -> None:
    """At the first line outside this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        frame, level = frame.f_back, level + 1
    warnings.warn(text, InputWarning, stacklevel=level)


class Log:
    """Shows the lines of a long run on standard error. Warnings wait for the end of the call."""

    def __init__(self, progress: bool | None) -> None:
        delay = LONG_RUN if progress is None else 0 if progress else float("inf")
        self.start = time.monotonic() + delay
        self.lines: list[str] = []
        self.warnings: list[str] = []

    def __call__(self, is_warning: bool, line: str) -> None:
        (self.warnings if is_warning else self.lines).append(line)
        if self.lines and time.monotonic() >= self.start:
            lines, self.lines = self.lines, []
            print(*lines, sep="\n", file=sys.stderr, flush=True)

    def __enter__(self) -> "Log":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        for text in self.warnings if kind is None else []:
            warn(text)
