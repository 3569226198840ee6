"""The benchmarks of encoders and taggers. Each yields a table's heading and then its rows."""

import itertools
import json
import random
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness import Bench, alternating
from suites import Table

MBERT = "google-bert/bert-base-multilingual-cased"
OTHER_ENCODERS = ("FacebookAI/xlm-roberta-base", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
PEERS = "encoder_peers.py"
NEWS_LINES = 8_000


def folder_of(bench: Bench, model: str) -> str:
    from huggingface_hub import snapshot_download

    revision = json.loads(bench.anlam("info", f"hf:{model}", "--json").output)["revision"]
    return str(snapshot_download(model, revision=revision, allow_patterns=["config.json"]))


def sentences(bench: Bench) -> Path:
    """256 sentences of BOUN's training set, shortest first, with 32 others to calibrate OpenVINO's int8 on."""
    path = bench.work / "sentences.txt"
    if not (bench.work / "int8.xml").exists():
        treebank = (bench.data / "ud/boun/tr_boun-ud-train.conllu").read_text("utf-8")
        sample = random.Random(0).sample(re.findall("# text = (.+)", treebank), 288)
        path.write_text("\n".join(sample[32:]), "utf-8")
        (bench.work / "calibration.txt").write_text("\n".join(sample[:32]), "utf-8")
        bench.script(PEERS, "prepare", folder_of(bench, MBERT), bench.work)
    return path


def encoders(bench: Bench) -> Table:
    yield ["mBERT", "Tokens/s", "Mean cosine", "Worst token"]
    text, model, work = sentences(bench), folder_of(bench, MBERT), bench.work
    contenders = {
        f"anlam {name}": (bench.measure, "infer", model, name, text) for name in ("f32", "bf16", "mixed", "int8")
    }
    for name, command in contenders.items():
        bench.figures(*command, work / f"{name}.npy")
    peers = {
        f"OpenVINO {name}": (PEERS, "openvino", name, work, bench.threads, work / f"OpenVINO {name}.npy")
        for name in ("bf16", "int8")
    }
    rates: dict[str, list[float]] = {}
    for peer, theirs in {"PyTorch f32": (PEERS, "pytorch", model, work, bench.threads), **peers}.items():
        for name, each in {**contenders, peer: theirs}.items():
            rates.setdefault(name, []).extend(bench.figures(*each))
    for name, found in rates.items():
        states = work / f"{name}.npy"
        mean, worst = bench.figures(PEERS, "cosines", states, work / "anlam f32.npy") if states.exists() else (1, 1)
        yield [name, f"{max(found):.0f}", f"{mean:.5f}", f"{worst:.3f}"]
    for other in OTHER_ENCODERS:
        for name in ("f32", "mixed"):
            bench.figures(bench.measure, "infer", folder_of(bench, other), name, text, work / f"{name}.npy")
        mean, worst = bench.figures(PEERS, "cosines", work / "mixed.npy", work / "f32.npy")
        yield [f"anlam mixed on {other}", "", f"{mean:.5f}", f"{worst:.3f}"]


def tuning(bench: Bench) -> Table:
    yield ["Job", "anlam", "PyTorch"]
    text, model, work = sentences(bench), folder_of(bench, MBERT), bench.work
    jobs = {
        "mBERT LoRA, tokens/s": (
            ("lora", model, "mixed", text, work / "adapter"),
            ("lora", model, work, bench.threads),
        ),
        "BiLSTM, steps/s": (("lstm", "mixed"), ("lstm", bench.threads)),
    }
    for name, (ours, theirs) in jobs.items():
        before, peer, after = (
            bench.figures(bench.measure, *ours),
            bench.figures(PEERS, *theirs),
            bench.figures(bench.measure, *ours),
        )
        yield [name, f"{max(before + after):.4g}", f"{peer[0]:.4g}"]
    yield ["BiLSTM in f32, steps/s", f"{bench.figures(bench.measure, 'lstm', 'f32')[0]:.4g}", ""]
    (work / "one.txt").write_text("Bugün hava çok güzel.\n", "utf-8")
    embed = partial(bench.anlam, "embed", work / "one.txt", "-m", model)
    starts = alternating(5, embed, partial(bench.script, PEERS, "first_result", model, bench.threads))
    yield ["mBERT, seconds to the first result", *(f"{timing.seconds:.3g}" for timing in starts)]
    bench.figures(bench.measure, "infer", model, "f32", text, work / "f32.npy")
    bench.anlam("convert", work / "adapter", work / "merged", "--force")
    gaps = bench.figures(PEERS, "parity", model, work, work / "f32.npy", work / "adapter", work / "merged")
    yield ["Largest gap in f32: states; an adapter's logits", f"{gaps[0]:.1e}; {gaps[1]:.1e}", ""]


def plain_lemma(lemma: str) -> str:
    return lemma.translate(str.maketrans("Iİâîû", "ıiaiu")).lower()


def lemma_errors(bench: Bench) -> list[float]:
    """The share of wrong lemmas from anlam and from akana on BOUN's test tokens, without case or punctuation.
    akana's infinitives count as right."""
    treebank, forms, gold = bench.data / "ud/boun/tr_boun-ud-test.conllu", [], []
    for block in treebank.read_text("utf-8").strip().split("\n\n"):
        rows, tokens, end = [line.split("\t") for line in block.splitlines() if line[0] != "#"], [], 0
        for row, following in zip(rows, [*rows[1:], rows[-1]], strict=True):
            if "-" in row[0] or int(row[0]) > end:
                end = int(row[0].split("-")[-1])
                tokens.append(row[1].replace(" ", ""))
                gold.append(following if "-" in row[0] else row)
        forms.append(tokens)
    text, lemmas = bench.work / "tokens.txt", bench.work / "akana.txt"
    text.write_text("".join(" ".join(tokens) + "\n" for tokens in forms), "utf-8")
    bench.script("tagger_peers.py", "akana", text, lemmas)
    ours = []
    for tokens, line in zip(forms, bench.anlam("lemmatize", text).output.splitlines(), strict=True):
        # Where anlam cuts a token in two, the first lemma stands for it.
        found = iter(line.split())
        cuts = [1] * len(tokens) if len(line.split()) == len(tokens) else token_counts(bench, tokens)
        ours += [next(iter(list(itertools.islice(found, count))), "") for count in cuts]
    theirs = [plain_lemma(lemma) for lemma in lemmas.read_text("utf-8").splitlines()]
    scored = [(plain_lemma(row[2]), a, b) for row, a, b in zip(gold, ours, theirs, strict=True) if row[3] != "PUNCT"]
    wrong = [(a != lemma, b not in (lemma, lemma + "mak", lemma + "mek")) for lemma, a, b in scored]
    return [100 * sum(side) / len(wrong) for side in zip(*wrong, strict=True)]


def token_counts(bench: Bench, tokens: list[str]) -> list[int]:
    (bench.work / "each.txt").write_text("\n".join(tokens) + "\n", "utf-8")
    return [len(line.split()) for line in bench.anlam("lemmatize", bench.work / "each.txt").output.splitlines()]


def taggers(bench: Bench) -> Table:
    yield ["News, one thread", "Words/s", "Wrong lemmas on BOUN, %"]
    news, tokenized, udpipe = (bench.work / name for name in ("news.txt", "news-tokens.txt", "boun.udpipe"))
    lines = bench.anlam("normalize", bench.data / "corpus/news_hurriyet.txt.zst").output.splitlines()
    news.write_text("\n".join(lines[:NEWS_LINES]) + "\n", "utf-8")
    bench.anlam("tokenize", news, "-o", tokenized)
    words = len(tokenized.read_text("utf-8").split())
    if not udpipe.exists():
        # Its speed does not depend on the iterations, so one will do.
        bench.script("tagger_peers.py", "train_udpipe", bench.data / "ud/boun/tr_boun-ud-train.conllu", udpipe, 1)
    ours = partial(bench.anlam, threads=1, keep_output=False)
    contenders = {
        "anlam tag": partial(ours, "tag", news),
        "UDPipe 1": partial(bench.script, "tagger_peers.py", "udpipe", udpipe, tokenized),
        "anlam tag --entities": partial(ours, "tag", news, "--entities"),
        "anlam lemmatize": partial(ours, "lemmatize", news),
        "akana": partial(bench.script, "tagger_peers.py", "akana", tokenized, bench.work / "akana.txt"),
    }
    timings, errors = (
        alternating(1, *contenders.values()),
        ["", "", "", *(f"{share:.1f}" for share in lemma_errors(bench))],
    )
    for name, timing, wrong in zip(contenders, timings, errors, strict=True):
        yield [name, f"{words / timing.seconds:.0f}", wrong]
    (bench.work / "one.txt").write_text("Biraz gül artık.\n", "utf-8")
    [start] = alternating(9, partial(bench.anlam, "tag", bench.work / "one.txt"))
    yield [f"{words} words; the first sentence takes {start.seconds:.3f} s", "", ""]


ALL: dict[str, Callable[[Bench], Table]] = {suite.__name__: suite for suite in (encoders, tuning, taggers)}
