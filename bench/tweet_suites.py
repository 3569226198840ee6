"""The benchmarks of tweets. Set TURKISHBERTWEET to a checkout of that model's repository to time its preprocessor."""

import os
from collections.abc import Callable
from functools import partial

from classifier_peers import read
from harness import Bench, alternating, around
from suites import Table

SETS = ("sentiment/tsatweets", "sentiment/kemik-17bin", "hate/mayda-v2", "hate/offenseval-train")
COPIES = 16
PEER_STEP = 10


def tweets(bench: Bench) -> Table:
    yield ["One thread", "Tweets/s"]
    texts = [" ".join(text.splitlines()) + "\n" for name in SETS for _, text in read(str(bench.data / f"{name}.tsv"))]
    many, few, dated = (bench.work / name for name in ("tweets.txt", "some-tweets.txt", "dated-tweets.csv"))
    few.write_text("".join(texts[::PEER_STEP]), "utf-8")
    count = len(texts) * COPIES
    with many.open("w", encoding="utf-8") as out:
        for _ in range(COPIES):
            out.writelines(texts)
    with dated.open("w", encoding="utf-8") as out:
        out.write("created_at,label\n")
        for row in range(count):
            out.write(f"Sun May {1 + row * 31 // count:02} {row % 24:02}:00:00 +0000 2023,{('pos', 'neg')[row % 2]}\n")

    anlam = partial(bench.anlam, threads=1, keep_output=False)
    jobs = {
        f"`normalize {flags}`": partial(anlam, "normalize", many, *flags.split())
        for flags in ("--tweet", "--tweet --lower", "--tweet --split-hashtags")
    }
    jobs["`plot timeline`, Twitter's dates"] = partial(anlam, "plot", "timeline", dated, "-o", bench.work / "days.svg")
    rows = {name: (count, timing) for name, timing in zip(jobs, alternating(3, *jobs.values()), strict=True)}
    if checkout := os.environ.get("TURKISHBERTWEET"):
        name = "`normalize --tweet --lower`"
        ours, peer = around(jobs[name], partial(bench.script, "tweet_peers.py", checkout, few))
        rows |= {name: (count, ours), "TurkishBERTweet's preprocessor": (len(texts[::PEER_STEP]), peer)}
    for name, (done, timing) in rows.items():
        yield [name, f"{done / timing.seconds:,.0f}"]


ALL: dict[str, Callable[[Bench], Table]] = {"tweets": tweets}
