"""The Python and HTTP sides of interface_suites.py. Each prints its seconds."""

import http.client
import json
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

MOST_TEXTS, MOST_CHARACTERS = 256, 20_000


def python(name: str, given: str, keywords: str, form: str) -> None:
    """One call, with the opening of its model. A row-by-row job gets a list of texts."""
    import anlam
    import numpy  # noqa: F401 - a notebook has it loaded

    arguments: list[Any] = json.loads(given)
    if form == "list":
        arguments = [Path(arguments[0]).read_text("utf-8").splitlines()]
    elif name in ("merge", "plot_words"):
        arguments = [arguments]
    start = time.perf_counter()
    _result = getattr(anlam, name)(*arguments, **json.loads(keywords))
    print(time.perf_counter() - start)


def batches(texts: list[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in texts:
        if batch and (len(batch) == MOST_TEXTS or size + len(text) > MOST_CHARACTERS):
            yield batch
            batch, size = [], 0
        batch.append(text)
        size += len(text)
    yield batch


def request(port: str, route: str, source: str, clients: str) -> None:
    """One query, or all texts in batches, from clients that read each response whole."""
    bodies: list[bytes | None] = [None]
    if "?" not in route:
        key, more = ("input", {"encoding_format": "base64"}) if route == "embeddings" else ("texts", {})
        texts = Path(source).read_text("utf-8").splitlines()
        bodies = [json.dumps({key: batch, **more}, ensure_ascii=False).encode() for batch in batches(texts)]
    waiting = iter(bodies)

    def client(_number: int) -> None:
        connection = http.client.HTTPConnection("127.0.0.1", int(port))
        for body in waiting:
            connection.request("POST" if body else "GET", f"/v1/{route}", body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            answer = response.read()
            assert response.status == 200, answer

    start = time.perf_counter()
    with ThreadPoolExecutor(int(clients)) as pool:
        list(pool.map(client, range(int(clients))))
    print(time.perf_counter() - start)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
