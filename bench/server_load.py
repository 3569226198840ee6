"""More requests than a server can answer, many of them bad. Prints how many got each status, as JSON.

Usage: server_load.py PORT SECONDS
"""

import asyncio
import json
import random
import sys
import time
from collections import Counter

CLIENTS = 600
WORDS = ["ev", "su", "deniz", "okul", "kedi", "gel", "mavi", "yol", "kent", "kitap", "anne", "elma"]
SENTENCE = "Ayşe dün akşam Ankara'dan İzmir'e gidiyordu. "


def request(line: str, body: bytes = b"", host: str = "localhost") -> bytes:
    headers = f"Host: {host}\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    return f"{line} HTTP/1.1\r\n{headers}\r\n\r\n".encode() + body


def post(path: str, **body: object) -> bytes:
    return request(f"POST /v1/{path}", json.dumps(body).encode())


REQUESTS = [
    request("GET /v1/near?word=kitap"),
    request("GET /v1/near?word=deniz&fold=true&k=50"),
    request("GET /v1/near?word=qqqqqq"),
    post("near", queries=WORDS * 20, k=100),
    post("tag", texts=[SENTENCE * 10] * 20),
    post("lemmatize", text=SENTENCE * 100),
    post("embeddings", input=[SENTENCE] * 200),
    post("map", groups=WORDS, method="tsne", format="png"),
    post("embeddings", input="a" * 190_000),
    post("tag", text="a" * 900_000),
    post("tag", text="a" * 3_000_000),
    post("near", queries=WORDS * 100),
    request("POST /v1/tag", b'{"texts": ["yar'),
    request("POST /v1/tag", b"[" * 50_000),
    request("POST /v1/tag", b'{"text": "\xff\xfe"}'),
    request("GET /v1/near?word=%ff&k=-1"),
    request("GET /" + "a" * 100_000),
    request("GET /v1/models", host="site.test"),
    b"\x00\x01 not http\r\n\r\n",
]


async def ask(port: int, message: bytes) -> str:
    try:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        try:
            writer.write(message)
            await writer.drain()
            return (await asyncio.wait_for(reader.read(), 60))[9:12].decode() or "no answer"
        finally:
            writer.close()
    except OSError as error:
        return type(error).__name__


async def main(port: int, seconds: float) -> None:
    statuses: Counter[str] = Counter()
    end = time.monotonic() + seconds

    async def client(seed: int) -> None:
        choices = random.Random(seed)
        while time.monotonic() < end:
            statuses[await ask(port, choices.choice(REQUESTS))] += 1

    await asyncio.gather(*map(client, range(CLIENTS)))
    print(json.dumps(statuses, sort_keys=True))


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]), float(sys.argv[2])))
