"""Makes an ELMoForManyLangs folder with random weights, and stores what that package computes with it.

Usage: tiny_elmo.py crates/anlam-nn/tests/tiny/elmo [full]   (needs elmoformanylangs, h5py and overrides 3)
With `full` the model has the published size, and names a settings file that only the package holds.
"""

import json
import sys
from pathlib import Path

import elmoformanylangs
import torch
from elmoformanylangs.frontend import Model
from elmoformanylangs.modules.embedding_layer import EmbeddingLayer

# Tokens as anlam cuts them, with unknown words and characters, and a word that is too long.
SENTENCES = [
    "Işık İzmir'de kitap okudu .",
    "ev",
    "Çekoslovakyalılaştıramadıklarımızdanmışsınızcasınaymış gibi 😀 bir gün , güzel bir ev !",
]
MARKERS = ["<oov>", "<pad>", "<bos>", "<eos>"]
WORDS = [*MARKERS, "kitap", "ev", "bir", ".", "Çekoslovak"]
CHARACTERS = [*"abcçdefgğhıijklmnoöprsştuüvyzIİ'.,\u3000", *MARKERS, "<bow>", "<eow>"]
PUBLISHED = "cnn_50_100_512_4096_sample.json"
TINY = {
    "encoder": {"name": "elmo", "projection_dim": 6, "cell_clip": 0.8, "proj_clip": 0.6, "dim": 10, "n_layers": 2},
    "token_embedder": {
        "name": "cnn",
        "activation": "relu",
        "filters": [[1, 3], [2, 4], [5, 5]],
        "n_highway": 2,
        "word_dim": 3,
        "char_dim": 4,
        "max_characters_per_token": 12,
    },
    "dropout": 0.1,
}


def make(folder: Path, is_full: bool) -> None:
    name = PUBLISHED if is_full else "tiny.json"
    (folder / "config.json").write_text(json.dumps({"config_path": f"/lost/configs/{name}"}) + "\n")
    if not is_full:
        (folder / name).write_text(json.dumps(TINY) + "\n")
    config = json.loads(
        ((Path(elmoformanylangs.__file__).parent / "configs" if is_full else folder) / name).read_text()
    )
    tables = []
    for kind, symbols in (("word", WORDS), ("char", CHARACTERS)):
        rows = {symbol: row for row, symbol in enumerate(symbols)}
        (folder / f"{kind}.dic").write_text("".join(f"{symbol}\t{row}\n" for symbol, row in rows.items()), "utf-8")
        tables.append(EmbeddingLayer(config["token_embedder"][f"{kind}_dim"], rows))
    # The package's own start is slow at full size, and leaves biases and padding too plain to test anything.
    elmoformanylangs.modules.lstm_cell_with_projection.block_orthogonal = lambda *_: None
    model = Model(config, *tables)
    for weight in model.parameters():
        weight.data.normal_(0, min(0.6, 1.5 * weight[0].numel() ** -0.5))
    torch.save(model.token_embedder.state_dict(), folder / "token_embedder.pkl")
    torch.save(model.encoder.state_dict(), folder / "encoder.pkl")


def main(folder: Path, is_full: bool) -> None:
    torch.manual_seed(1)
    folder.mkdir(exist_ok=True)
    make(folder, is_full)
    embedder = elmoformanylangs.Embedder(str(folder))
    with torch.no_grad():
        # One batch, since the package carries its state from each to the next.
        states = embedder.sents2elmo([sentence.split() for sentence in SENTENCES], output_layer=-2)
    # The published models are in PyTorch's older layout, which the package can no longer read under today's PyTorch.
    for path in folder.glob("*.pkl"):
        torch.save(torch.load(path), path, _use_new_zipfile_serialization=False)
    layers = [[round(float(value), 6) for own in states for value in own[layer].flat] for layer in range(3)]
    stored = json.dumps({"texts": SENTENCES, "layers": layers}, ensure_ascii=False)
    folder.with_suffix(".json").write_text(stored + "\n", "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] == ["full"])
