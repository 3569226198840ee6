"""Sends the files that a job names to Spark's executors."""

import os
import tarfile
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pyspark import SparkContext, SparkFiles

from anlam import _native
from anlam._call import as_files
from anlam._opened import stamp
from anlam._options import MODEL_NAMES, Options, lookup, spelled
from anlam._scratch import Scratch

# By application and file. Each archive is kept, because an executor that starts late fetches it then.
_ARCHIVES: dict[tuple[object, ...], Scratch] = {}


@dataclass(frozen=True)
class Shipped:
    """A path among an executor's own files."""

    inside: str

    def __fspath__(self) -> str:
        return SparkFiles.get(self.inside)


def shipped(context: SparkContext, job: str, options: Options) -> dict[str, Any]:
    """The options that name a file or a folder here, each with the executors' copy in its place."""
    named = {name: value for name, value in as_files(job, options).items() if lookup(job, name).kind == "path"}
    paths = {name: spelled(value) for name, value in named.items() if isinstance(value, str | os.PathLike)}
    local = {name: path for name, path in paths.items() if path not in MODEL_NAMES and os.path.exists(path)}
    return {name: _ship(context, Path(os.path.abspath(path))) for name, path in local.items()}


def _ship(context: SparkContext, path: Path) -> Shipped:
    key = (context.applicationId, path, stamp(path))
    if key not in _ARCHIVES:
        archive = Scratch(f"anlam-{uuid.uuid4().hex}.tar")
        # A model looks beside itself for the encoder that it was trained on.
        with tarfile.open(archive, "w", dereference=True) as tar:
            for part in (path, *_native.local_encoders(path)):
                tar.add(part, part.name)
        context.addArchive(archive.path.as_uri())
        _ARCHIVES[key] = archive
    return Shipped(f"{_ARCHIVES[key].path.name}/{path.name}")
