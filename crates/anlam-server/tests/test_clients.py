"""The API under OpenAI's own client, and under schemathesis."""

import json
import math
import os
import subprocess
import sys
import urllib.request
from pathlib import Path

import openai
import pytest

CRATES = Path(__file__).resolve().parents[2]
ANLAM = os.environ.get("ANLAM", CRATES.parent / "target/debug/anlam")
STORED = CRATES / "anlam-cli/tests/stored"
MODELS = [
    "turkish",
    *(STORED / f"1-{name}.anlam" for name in ("linear", "neighbors", "documents")),
    CRATES / "anlam-nn/tests/tiny/bert",
]
NAMED = {"ClassifyRequest": ["1-neighbors"], "EmbeddingsRequest": ["1-documents", "bert"]}
TOKEN = "gizli"


@pytest.fixture(scope="module")
def url():
    command = [ANLAM, "serve", *MODELS, "--port", "0", "--token", TOKEN]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")
            yield url
        finally:
            server.terminate()
    assert server.returncode == 0


@pytest.fixture
def client(url):
    with openai.OpenAI(base_url=f"{url}v1", api_key=TOKEN, max_retries=0) as client:
        yield client


@pytest.mark.parametrize("model", ["turkish", "1-documents", "bert"])
def test_embeddings_are_the_same_as_floats_as_base64_and_alone(client, model):
    texts = ["Kedi ve köpek", "Banka faiz artırdı, kitap güzel"]
    packed = client.embeddings.create(model=model, input=texts)
    plain = client.embeddings.create(model=model, input=texts, encoding_format="float")
    alone = client.embeddings.create(model=model, input=texts[1], user="someone")
    assert (packed.model, [item.index for item in packed.data], packed.usage.total_tokens) == (model, [0, 1], 9)
    assert packed.data[1].embedding == alone.data[0].embedding != packed.data[0].embedding
    assert packed.data[1].embedding == pytest.approx(plain.data[1].embedding)
    assert math.hypot(*packed.data[1].embedding) == pytest.approx(1, abs=1e-5)


def test_like_texts_are_closer(client):
    texts = ["Kedi bahçede uyuyor", "Köpek evde yatıyor", "Faiz oranları arttı"]
    cat, dog, rates = (item.embedding for item in client.embeddings.create(model="turkish", input=texts).data)
    assert math.dist(cat, dog) < math.dist(cat, rates)


def test_models_are_listed_and_refusals_are_the_clients_own_errors(client):
    assert [model.id for model in client.models.list()][:2] == ["turkish", "1-linear"]
    assert client.models.retrieve("bert").owned_by == "anlam"
    with pytest.raises(openai.NotFoundError, match="choose from turkish"):
        client.embeddings.create(model="text-embedding-3-small", input="kedi")
    with pytest.raises(openai.BadRequestError, match="a text or a list of texts"):
        client.embeddings.create(model="turkish", input=[[1, 2]])
    with pytest.raises(openai.AuthenticationError):
        client.with_options(api_key="wrong").models.list()


def write_steered_document(url, path):
    """A made-up model is refused at once, so the fuzzer is told which names reach the code behind a route."""
    with urllib.request.urlopen(f"{url}openapi.json") as response:
        document = json.load(response)
    for name, schema in document["components"]["schemas"].items():
        if name.endswith("Request"):
            schema["properties"]["model"] = {"enum": [None, *NAMED.get(name, [])]}
    for operation in (operation for route in document["paths"].values() for operation in route.values()):
        for parameter in operation.get("parameters", []):
            if parameter["name"] == "model":
                parameter["schema"] = {"type": "string", "enum": ["turkish"]}
    path.write_text(json.dumps(document))


def test_schemathesis_finds_no_fault(url, tmp_path):
    write_steered_document(url, tmp_path / "openapi.json")
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    options = {
        "--header": f"Authorization: Bearer {TOKEN}",
        "--checks": checks,
        "--phases": "examples,coverage,fuzzing",
        "--max-examples": os.environ.get("FUZZ_EXAMPLES", "15"),
        "--seed": "1",
        # Each download is the whole model.
        "--exclude-operation-id": "download",
    }
    command = [Path(sys.executable).with_name("schemathesis"), "run", "openapi.json", "--url", url]
    assert (
        subprocess.run([*command, *(part for pair in options.items() for part in pair)], cwd=tmp_path).returncode == 0
    )
