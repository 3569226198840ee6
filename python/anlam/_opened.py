"""Keeps the models of recent calls open, so that a loop or a stream of batches opens each one once."""

import functools
import os
from collections.abc import Callable
from typing import Any, TypeVar

from anlam._call import as_files
from anlam._options import Options, arguments, keywords
from anlam._watch import Watcher

Native = TypeVar("Native")

KEPT_MODELS = 8
# They bear on one call, and not on the model.
OF_ONE_CALL = frozenset(
    ["threads", "quiet", "seed", "json", "text_column", "no_header", "sheet", "top", "all", "threshold", "explain"]
)


def opened(open_model: Callable[[list[str], Watcher], Native], command: str, options: Options) -> Native:
    """The model that a row-by-row `command` would open. A file that has been replaced is opened again."""
    own = {name: value for name, value in as_files(command, options).items() if name not in OF_ONE_CALL}
    stamps = tuple(stamp(value) for name, value in own.items() if keywords(command)[name].kind == "path")
    words = arguments(command, own)
    slot = _slot(command, tuple(words), stamps)
    if not slot:
        slot.append(open_model(words, Watcher(options)))
    model: Native = slot[0]
    return model


@functools.lru_cache(maxsize=KEPT_MODELS)
def _slot(*_key: object) -> list[Any]:
    return []


def stamp(path: object) -> tuple[int, ...] | None:
    """What changes when the file or the folder at `path`, if it is one, is replaced."""
    if not isinstance(path, str | os.PathLike) or not os.path.exists(path):
        return None
    status = os.stat(path)
    return status.st_ino, status.st_size, status.st_mtime_ns


def close_models() -> None:
    """Frees the models that `normalize`, `lemmatize`, `tag`, `classify` and `embed` keep open between calls."""
    _slot.cache_clear()
