import inspect
import re
import runpy
import subprocess
import sys
from pathlib import Path

import anlam
import pytest
from anlam._options import FUNCTIONS, ROW_COMMANDS, arguments, commands, keywords
from conftest import COMMAND, ROOT, cli


def commands_in_help(*path):
    listed = re.search(r"^Commands:\n(.*?)\n\n", cli(*path, "-h"), re.S | re.M)
    names = [name for name in re.findall(r"^  (\S+)", listed[1], re.M) if name != "help"] if listed else []
    return [leaf for name in names for leaf in commands_in_help(*path, name)] if names else [" ".join(path)]


def test_every_command_is_a_public_function():
    # Only a shell has use for completions, so the wheel's command has them and the package does not.
    assert sorted([*FUNCTIONS, "completions"]) == sorted(commands_in_help())
    for command, function in FUNCTIONS.items():
        name = re.sub("[ -]", "_", command)
        assert name in anlam.__all__ and getattr(anlam, name) is function


@pytest.mark.parametrize("command", commands())
def test_every_option_is_a_keyword_with_its_help(command):
    flags = set(re.findall(r"^  (?:-\w, |    )(--[\w-]+)", cli(*command.split(), "-h"), re.M)) - {"--help"}
    assert flags - {option.flag for option in keywords(command).values()} == (
        set() if command in ROW_COMMANDS else {"--json"}
    )
    function = FUNCTIONS[command]
    assert all(
        f"{name} : " in function.__doc__ and one.help in function.__doc__ for name, one in keywords(command).items()
    )
    parameters = inspect.signature(function).parameters
    positional = [one for one in parameters.values() if one.kind is one.POSITIONAL_OR_KEYWORD]
    assert len(positional) >= sum(not option.flag for option in commands()[command])
    assert "output" in parameters or "output" not in keywords(command)


def test_the_typed_keywords_are_current():
    script = runpy.run_path(ROOT / "python/write_options.py")
    assert script["TARGET"].read_text(encoding="utf-8") == script["source"](), script["__doc__"]


def test_values_become_arguments():
    options = {"from_": Path("turkish"), "min_count": 3, "force": True, "resume": False, "dim": None}
    assert arguments("train vectors", options) == [f"--from={Path.cwd()}/turkish", "--min-count=3", "--force"]
    assert arguments("tag", {"entities": True}) == ["--entities"]
    assert arguments("near", {"minus": ["-a", "b"], "pos": "NOUN"}) == ["--minus=-a", "--minus=b", "--pos=NOUN"]
    assert arguments("eval classifier", {"grid": {"min_count": [1, 2]}}) == ["--grid=min-count=1,2"]


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda: anlam.normalize("a", lowr=True), TypeError, "did you mean 'lower'"),
        (lambda: anlam.normalize("a", lower="no"), TypeError, "True or False"),
        (lambda: anlam.normalize(["a", 7]), TypeError, "item 1 is of type int"),
        (lambda: anlam.normalize("a", threads=0), ValueError, "threads.*not in 1"),
        (lambda: anlam.train_vectors(["a b"], method="magic"), anlam.UsageError, "'magic' for 'method'.*skipgram"),
        (lambda: anlam.train_vectors(["a b"], method="cbow"), anlam.InputError, "lower min_count"),
        (lambda: anlam.train_vectors(iter([])), anlam.InputError, "no texts"),
        (lambda: anlam.train_vectors("no--such.txt"), FileNotFoundError, "no--such.txt"),
        (lambda: anlam.train_classifier(["a", "b"], ["x"]), ValueError, "labels end at 1"),
        (lambda: anlam.near("ev", count=-1), anlam.UsageError, "count"),
        (lambda: anlam.Vectors.load(__file__), anlam.InputError, "test_options.py"),
        (lambda: anlam.tag("ev", format="conllu"), anlam.UsageError, "pass output"),
    ],
)
def test_mistakes_raise_their_own_classes(call, kind, message):
    with pytest.raises(kind, match=message):
        call()


def test_a_model_is_replaced_only_by_force(reviews):
    anlam.train_classifier(*reviews, output="c.anlam")
    with pytest.raises(FileExistsError, match="pass force=True"):
        anlam.train_classifier(*reviews, output="c.anlam")


def test_a_wrong_encoding_names_the_keyword():
    Path("old.txt").write_bytes("ışık\n".encode("cp1254"))
    with pytest.raises(anlam.InputError, match='encoding="windows-1254"'):
        anlam.normalize(Path("old.txt"))
    assert anlam.normalize(Path("old.txt"), encoding="windows-1254") == ["ışık"]


def test_the_command_exits_as_the_binary_does():
    def status(*words):
        return subprocess.run([COMMAND, *words], capture_output=True).returncode

    assert cli("--version") == f"anlam {anlam.__version__}\n"
    assert [status("near", "kitap"), status("info", "absent.anlam"), status("nonsense")] == [0, 1, 2]


def test_the_wheel_holds_the_models_once():
    large = [file.name for file in Path(anlam.__file__).parent.rglob("*") if file.stat().st_size > 1e6]
    assert large == ["_native.abi3.so"]


def test_importing_loads_no_other_library():
    program = "import anlam, sys; print(anlam.lemmatize('kitapları'), *{'numpy', 'pandas', 'tqdm'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], encoding="utf-8") == "kitap\n"
