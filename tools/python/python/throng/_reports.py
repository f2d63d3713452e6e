"""The program's errors, warnings, notes and progress, in Python's forms."""

from __future__ import annotations

import inspect
import logging
import sys
import warnings
from collections.abc import Callable
from types import TracebackType
from typing import TYPE_CHECKING, NoReturn

from tqdm import tqdm

if TYPE_CHECKING:
    from typing_extensions import Self

# Work that ends within this many seconds shows no bar.
QUIET_SECONDS = 2.0


class Error(ValueError):
    """Input that cannot be used. The message names the file or argument, the item and the remedy."""

    __module__ = "throng"


class InputWarning(UserWarning):
    """Something was assumed or skipped, which you may want to correct."""

    __module__ = "throng"


def warn(text: str) -> None:
    """Gives a warning at the caller's line outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(text, InputWarning, stacklevel=level)


class Listener:
    """Hears about one job, on the thread that waits for it. `reword` is applied to all that it says."""

    def __init__(self, reword: Callable[[str], str] = str) -> None:
        self._reword = reword
        self._task = ""
        self._bar: tqdm[NoReturn] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._close_bar()
        if isinstance(error, Error):
            error.args = (self._reword(str(error)),)

    def note(self, text: str) -> None:
        logging.getLogger("throng").info("%s", self._reword(text))

    def warn(self, text: str) -> None:
        warn(self._reword(text))

    def progress(self, task: str, done: int, total: int) -> None:
        if self._bar is None or task != self._task:
            self._close_bar()
            # A log file keeps every state of the bar, so it gets fewer.
            interval = 0.1 if sys.stderr and sys.stderr.isatty() else QUIET_SECONDS
            self._task = task
            self._bar = tqdm(
                desc=task, unit="", unit_scale=True, leave=False, delay=QUIET_SECONDS, mininterval=interval
            )
        self._bar.total = total
        self._bar.update(done - self._bar.n)

    def _close_bar(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None
