"""Shows a running job's notes and progress. The native code calls it ten times a second."""

import operator
import sys
from typing import Any

from anlam._options import Options, check, in_keywords

# Its name, how much is done and how much there is, what those count, and the text after the bar.
Stage = tuple[str, int, int | None, str, str]


class Watcher:
    def __init__(self, options: Options, unmentioned: str | None = None) -> None:
        """Notes that name the file `unmentioned` are dropped."""
        threads = options.get("threads")
        self.threads = 0 if threads is None else operator.index(threads)
        check("threads", threads)
        self._quiet, self._unmentioned = bool(options.get("quiet")), unmentioned
        self._bar: Any = None
        self._shown: tuple[str, int | None] | None = None

    def note(self, message: str) -> None:
        if not self._quiet and not (self._unmentioned and self._unmentioned in message):
            import logging

            self.show(None)
            logging.getLogger("anlam").warning("%s", in_keywords(message))

    def show(self, stage: Stage | None) -> None:
        if self._bar is not None and (stage is None or (stage[0], stage[2]) != self._shown or stage[1] < self._bar.n):
            self._bar.close()
            self._bar = None
        if stage is None or self._quiet or not _is_watched():
            return
        name, done, total, unit, message = stage
        if self._bar is None:
            from tqdm import tqdm

            unit = unit if unit == "B" else f" {unit}"
            self._bar = tqdm(desc=name, initial=done, total=total, unit=unit, unit_scale=True, leave=False, delay=0.3)
            self._shown = (name, total)
        self._bar.set_postfix_str(message, refresh=False)
        self._bar.update(done - self._bar.n)


def _is_watched() -> bool:
    """Whether standard error is a terminal or a notebook, and not a log."""
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
