"""Writes anlam/options.py from the command line's definitions, as the installed package has them.

After a command or an option has changed and python/test.sh has built it:

    target/python-tests/bin/python -P python/write_options.py
"""

import json
from pathlib import Path

from anlam._options import Option, commands, keywords

TARGET = Path(__file__).parent / "anlam" / "options.py"
SHARED = ("threads", "seed", "encoding", "quiet")
# What `_call.as_files` and `_options.arguments` take beside the command line's own form.
ALSO = {
    "values": "Mapping[Any, float]",
    "request_field": "Mapping[str, Any]",
    "stop_words": "Collection[str]",
    "label_map": "Mapping[Any, Any]",
    "grid": "Mapping[str, Any]",
    "test": "Any",
}
HEAD = '''"""The keywords of each command, for type checkers and editors. Written by python/write_options.py."""

from collections.abc import Collection, Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypedDict

File = str | PathLike[str]
'''


def annotation(option: Option) -> str:
    kind = {"path": "File", "str": "str | int" if option.name.endswith(("column", "sheet")) else "str"}.get(
        option.kind, option.kind
    )
    if option.choices and option.kind == "str" and not option.repeats:
        kind = f"Literal[{json.dumps(option.choices)[1:-1]}]"
    kinds = [kind, f"Sequence[{kind}]" * option.repeats, "bool" * option.stands_alone, ALSO.get(option.name), "None"]
    return " | ".join(dict.fromkeys(filter(None, kinds)))


def typed_dict(name: str, base: str, options: list[Option]) -> str:
    fields = "".join(f"    {option.name}: {annotation(option)}\n" for option in options)
    return f"\n\nclass {name}({base}, total=False):\n" + (fields or "    pass\n")


def source() -> str:
    classes = [typed_dict("SharedOptions", "TypedDict", [keywords("info")[name] for name in SHARED])]
    for command in commands():
        own = [option for name, option in keywords(command).items() if name not in (*SHARED, "output")]
        classes.append(typed_dict(command.title().replace(" ", "").replace("-", "") + "Options", "SharedOptions", own))
    return HEAD + "".join(classes)


if __name__ == "__main__":
    TARGET.write_text(source(), encoding="utf-8")
