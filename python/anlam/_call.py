"""Runs a command of the command line in this process."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

from anlam import _native, _sources
from anlam._options import Options, arguments, lookup, spelled
from anlam._scratch import Scratch
from anlam._sources import File
from anlam._watch import Watcher


def call(command: str, positionals: Iterable[object], options: Options, output: File | None = None) -> tuple[Any, str]:
    """The result as `--json` gives it, and as plain text."""
    # These hold on to their temporary files until the command ends.
    positionals, options = list(positionals), as_files(command, options)
    if output is not None:
        options["output"] = output
    words = [*command.split(), *arguments(command, options), "--", *map(spelled, positionals)]
    described, plain = _native.call(words, Watcher(options, os.fspath(output) if isinstance(output, Scratch) else None))
    return json.loads(described or "null"), plain


def as_files(command: str, options: Options) -> dict[str, Any]:
    """`options`, with a temporary file in place of each table or list that stands for a file."""
    return {
        name: _as_file(name, value) if lookup(command, name).kind == "path" else value
        for name, value in options.items()
    }


def _as_file(name: str, value: Any) -> Any:
    if name == "stop_words" and isinstance(value, list | tuple | set | frozenset):
        return _sources.word_list(frozenset(value))
    if name == "label_map" and isinstance(value, Mapping):
        import csv

        scratch = Scratch("labels.csv")
        with scratch.path.open("w", encoding="utf-8", newline="") as out:
            csv.writer(out).writerows((old, "-" if new is None else new) for old, new in value.items())
        return scratch
    return _sources.files(value)[0] if _sources.is_table(value) else value
