"""What can go wrong. Each class is also the built-in exception that Python code would catch."""

from anlam._options import in_keywords


class AnlamError(Exception):
    """A job failed. The message names the cause and, where there is one, the remedy."""

    def __str__(self) -> str:
        return in_keywords(" ".join(map(str, self.args)))


class UsageError(AnlamError, ValueError):
    """Options are out of range, or contradict each other."""


class InputError(AnlamError, ValueError):
    """A text, a table or a model does not hold what the job needs."""


class UnknownWordError(AnlamError, KeyError):
    """The model has no vector for a word."""


class FileError(AnlamError, OSError):
    """A file cannot be read or written."""


class MissingFileError(FileError, FileNotFoundError):
    """A file or its folder does not exist."""


class OutputExistsError(FileError, FileExistsError):
    """A model or a checkpoint is in the way; `force=True` replaces it."""
