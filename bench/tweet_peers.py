"""Prints the seconds that TurkishBERTweet's preprocessor takes, once loaded: tweet_peers.py CHECKOUT TWEETS."""

import importlib
import sys
import time
from pathlib import Path

if __name__ == "__main__":
    checkout, path = sys.argv[1:]
    sys.path.append(checkout)
    preprocess = importlib.import_module("Preprocessor").preprocess
    tweets = Path(path).read_text("utf-8").splitlines()
    start = time.perf_counter()
    for tweet in tweets:
        preprocess(tweet)
    print(f"{time.perf_counter() - start:.6f}")
