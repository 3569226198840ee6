"""Temporary files that last as long as the object that stands for them."""

import os
import weakref
from pathlib import Path


def _remove(folder: str, maker: int) -> None:
    import shutil

    # A forked child has a copy of the object, but the files are still its parent's.
    if os.getpid() == maker:
        shutil.rmtree(folder, ignore_errors=True)


class Scratch:
    """A path in a new temporary folder. Nothing is there until it is written."""

    def __init__(self, name: str) -> None:
        import tempfile

        self.path = Path(tempfile.mkdtemp(prefix="anlam-"), name)
        self.remove = weakref.finalize(self, _remove, str(self.path.parent), os.getpid())

    def __fspath__(self) -> str:
        return str(self.path)

    def __reduce__(self) -> tuple[object, ...]:
        """By value, since the files will be gone."""
        folder = self.path.parent
        files = {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}
        return _restore, (self.path.name, files)


def _restore(name: str, files: dict[str, bytes]) -> Scratch:
    scratch = Scratch(name)
    for relative, content in files.items():
        file = scratch.path.parent / relative
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    return scratch
