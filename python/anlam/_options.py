"""The command line's options, as keyword arguments. Their names, defaults and help all come from Rust."""

import functools
import json
import keyword
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from anlam import _native

Options = Mapping[str, Any]
Function = TypeVar("Function", bound=Callable[..., Any])

# They write as they read, and `json` picks their output's format. All others return their result whole.
ROW_COMMANDS = ("tokenize", "normalize", "lemmatize", "tag", "classify", "embed")
# They stand for a model even if a file has them.
MODEL_NAMES = (*_native.BUNDLED, _native.SENTIMENT)
FUNCTIONS: dict[str, Callable[..., Any]] = {}


class Option(NamedTuple):
    name: str
    # A positional argument has none.
    flag: str | None
    kind: str
    choices: list[str]
    repeats: bool
    # Whether the flag may come with no value.
    stands_alone: bool
    default: str | None
    help: str


def _keyword(name: str) -> str:
    name = name.replace("-", "_")
    return name + "_" if keyword.iskeyword(name) else name


@functools.cache
def commands() -> dict[str, list[Option]]:
    """Each command's arguments, its own first."""
    described = json.loads(_native.describe())
    shared = described.pop("")
    del described["completions"]  # Only a shell has use for it.
    return {
        command: [
            Option(**{**argument, "name": _keyword(argument["name"])})
            for argument in own + shared
            if argument["name"] != "json" or command in ROW_COMMANDS
        ]
        for command, own in described.items()
    }


@functools.cache
def keywords(command: str) -> dict[str, Option]:
    return {option.name: option for option in commands()[command] if option.flag}


def arguments(command: str, options: Options) -> list[str]:
    """`options` as a command line. `None` stands for an option's default."""
    return [word for name, value in options.items() for word in _words(lookup(command, name), value)]


@functools.lru_cache(typed=True)
def check(name: str, value: float | None) -> None:
    """Fails unless `classify` takes `value`, for the options that Python applies itself."""
    if value is not None:
        _native.check(["classify", "--model=any", *arguments("classify", {name: value})])


def lookup(command: str, name: str) -> Option:
    known = keywords(command)
    if name not in known:
        import difflib

        close = "".join(f"; did you mean {other!r}?" for other in difflib.get_close_matches(name, known, 1))
        raise TypeError(f"{_keyword(command.replace(' ', '_'))}() has no option {name!r}{close}")
    return known[name]


def _words(option: Option, value: Any) -> Iterator[str]:
    if value is None:
        return
    if option.kind == "bool" or (option.stands_alone and isinstance(value, bool)):
        if value not in (True, False):
            raise TypeError(f"{option.name} is True or False, not {value!r}")
        yield from [str(option.flag)] if value else []
    elif option.repeats and isinstance(value, Mapping):
        for name, values in value.items():
            if option.name == "grid":
                yield f"{option.flag}={name.replace('_', '-')}={','.join(map(str, listed(values)))}"
            else:
                yield f"{option.flag}={name}={json.dumps(values, default=float)}"
    else:
        for one in listed(value) if option.repeats else [value]:
            if option.kind == "path" and not isinstance(one, str | os.PathLike):
                raise TypeError(f"{option.name} names a file or a model, and cannot be of type {type(one).__name__}")
            yield f"{option.flag}={spelled(one)}"


def listed(value: Any) -> list[Any]:
    """Several values, or one that stands for a list of one."""
    return [value] if isinstance(value, str | os.PathLike) or not hasattr(value, "__iter__") else list(value)


def spelled(value: object) -> str:
    # pathlib drops the `./` that tells a file from the bundled model of its name.
    value = value.absolute() if isinstance(value, Path) else value
    return os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)


def in_keywords(message: str) -> str:
    """`message` with the flags that it names written as keywords: `--force` becomes `force=True`."""

    def respell(match: re.Match[str]) -> str:
        flag, rest = match[1], match[3] or ""
        named = [option for options in commands().values() for option in options if option.flag == flag]
        if not named:
            return match[0]
        if named[0].kind == "bool":
            return f"{named[0].name}=True{rest}"
        if any(rest[1:] in option.choices for option in named) or rest.startswith(" windows-"):
            return f'{named[0].name}="{rest[1:]}"'
        return named[0].name + rest

    return re.sub(r"(?<![\w/.-])(--[a-z][a-z-]*)( <[^>]*>)?( [\w][\w-]*)?", respell, message)


def command(name: str) -> Callable[[Function], Function]:
    """Marks the function for a command, and adds its options to the function's docstring."""

    def register(function: Function) -> Function:
        FUNCTIONS[name] = function
        function.__doc__ = f"{function.__doc__}\n\n    Options of `anlam {name}`:\n\n{option_help(name)}"
        return function

    return register


def option_help(command: str, names: Iterable[str] | None = None) -> str:
    """Two lines for each option, indented for a docstring."""
    lines = []
    for option in map(keywords(command).__getitem__, names or keywords(command)):
        kind = "{" + ", ".join(option.choices) + "}" if option.choices and option.kind != "bool" else option.kind
        kind += " or True" * (option.stands_alone and option.kind != "bool") + ", or a list" * option.repeats
        default = f", default {option.default}" if option.default else ""
        lines += [f"    {option.name} : {kind}{default}", f"        {option.help}"]
    return "\n".join(lines)
