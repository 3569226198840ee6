"""Makes the tiny random encoders that the tests open, and stores what transformers and PEFT compute with them.

Usage: tiny_models.py crates/anlam-nn/tests/tiny
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import torch
import transformers
from peft import LoraConfig, get_peft_model
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules
from tokenizers import ByteLevelBPETokenizer, Tokenizer, decoders, models, pre_tokenizers, processors, trainers
from transformers import AutoConfig, AutoModelForMaskedLM, AutoTokenizer

TEXTS = ["Işık İzmir'de kitap okudu.", "Bugün [MASK] güzel!", "ev"]
CORPUS = [TEXTS[0], "Bugün hava güzel!", "ev evler kitaplar okudu okul", "güzel bir gün"] * 3
REAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SPECIALS = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>", "mask_token": "<mask>"}
SIZES = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "max_position_embeddings": 40}
PIECES = "Işık İz ##mir ' de kitap oku ##du . Bu ##gün güzel ! ev a ##ler hava isik iz bu ##gun guzel"


def word_pieces(folder: Path, lower: bool = False) -> None:
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *PIECES.split()]
    (folder / "vocab.txt").write_text("\n".join(tokens) + "\n")
    write_json(folder / "tokenizer_config.json", {"tokenizer_class": "BertTokenizer", "do_lower_case": lower})


def byte_pairs(folder: Path) -> None:
    tokenizer = ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(CORPUS, vocab_size=300, special_tokens=list(SPECIALS.values()), show_progress=False)
    tokenizer.save_model(str(folder))
    mask = {"__type": "AddedToken", "content": "<mask>", "lstrip": True}
    write_json(folder / "tokenizer_config.json", {"tokenizer_class": "RobertaTokenizer", "mask_token": mask})


def fast_bpe(folder: Path) -> None:
    """`oku` is merged but not listed, and the letter `ş` is neither."""
    merges = ["k i", "ki t", "a p</w>", "kit ap</w>", "o k", "ok u", "d u", "e v</w>", "g ü", "e l", "I ş"]
    tokens = "kitap ev du@@ . gü@@ z@@ el@@ ! B@@ u@@ n ı@@ k İ@@ m@@ i@@ r@@ d@@ e a"
    (folder / "bpe.codes").write_text("".join(f"{merge} 1\n" for merge in merges))
    (folder / "vocab.txt").write_text("".join(f"{token} 1\n" for token in tokens.split()))
    write_json(folder / "tokenizer_config.json", {"tokenizer_class": "BertweetTokenizer"})


def unigrams(folder: Path) -> None:
    tokenizer = Tokenizer(models.Unigram())
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    trainer = trainers.UnigramTrainer(special_tokens=list(SPECIALS.values()), unk_token="<unk>", show_progress=False)
    tokenizer.train_from_iterator(CORPUS, trainer)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    write_json(folder / "tokenizer_config.json", {"tokenizer_class": "PreTrainedTokenizerFast", **SPECIALS})


# Each model's type, tokenizer, way of storing its weights, settings, and LoRA settings.
MODELS: dict[str, tuple[str, Any, str, dict[str, Any], dict[str, Any]]] = {
    "bert": ("bert", word_pieces, "zip", {}, {"target_modules": ["query", "value", "dense"]}),
    "distilbert": ("distilbert", lambda f: word_pieces(f, True), "f16", {"hidden_dim": 24, "activation": "relu"}, {}),
    "roberta": ("roberta", byte_pairs, "legacy", {"max_position_embeddings": 18}, {"use_rslora": True}),
    "bertweet": ("roberta", fast_bpe, "shards", {"type_vocab_size": 1}, {"layers_to_transform": [1]}),
    "xlm-roberta": ("xlm-roberta", unigrams, "bf16", {}, {"target_modules": r".*\.(key|intermediate\.dense)"}),
    "electra": ("electra", word_pieces, "f32", {"embedding_size": 8, "tie_word_embeddings": False}, {}),
    "albert": ("albert", word_pieces, "f32", {"embedding_size": 8, "num_hidden_layers": 4, "num_hidden_groups": 2}, {}),
    "convbert": ("convbert", word_pieces, "f32", {"embedding_size": 12, "num_attention_heads": 4}, {}),
    "modernbert": (
        "modernbert",
        unigrams,
        "f32",
        {"num_hidden_layers": 4, "local_attention": 4, "classifier_pooling": "mean", "pad_token_id": 1}
        | dict.fromkeys(["bos_token_id", "eos_token_id", "cls_token_id", "sep_token_id"], 0),
        {"target_modules": ["Wqkv", "Wi"], "rank_pattern": {"Wi": 3}, "alpha_pattern": {"layers.1.attn.Wqkv": 1}},
    ),
}


def write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, ensure_ascii=False, separators=(",", ":")) + "\n")


def numbers(tensor: Any) -> list[float]:
    return [round(value, 6) for value in tensor.flatten().tolist()]


def shake(parameters: Any) -> None:
    """Fresh biases and norms are constants, which would hide a mix-up."""
    for parameter in parameters:
        parameter.data.add_(0.25 * torch.randn_like(parameter))


def store(model: Any, folder: Path, storage: str) -> None:
    model.to({"f16": torch.float16, "bf16": torch.bfloat16}.get(storage, torch.float32))
    model.save_pretrained(folder, max_shard_size="12KB" if storage == "shards" else "1GB")


def pickle_instead(model: Any, folder: Path, is_zip: bool) -> None:
    (folder / "model.safetensors").unlink()
    # TensorFlow's checkpoints arrive transposed, and with other names for a norm's weights.
    renames = {"LayerNorm.weight": "LayerNorm.gamma", "LayerNorm.bias": "LayerNorm.beta"}
    state = model.state_dict()
    for name in list(state) if is_zip else []:
        tensor, ending = state.pop(name), ".".join(name.split(".")[-2:])
        state[name.replace(ending, renames.get(ending, ending))] = tensor.t().contiguous().t()
    torch.save(state, folder / "pytorch_model.bin", _use_new_zipfile_serialization=is_zip)


def adapt(folder: Path, task: str, lora: dict[str, Any], inputs: list[Any]) -> list[list[float]]:
    kind = {"SEQ_CLS": "Sequence", "TOKEN_CLS": "Token"}[task]
    base = getattr(transformers, f"AutoModelFor{kind}Classification")
    base = base.from_pretrained(folder, num_labels=3, dtype=torch.float32)
    names = [name for name, _ in base.named_modules()]
    query_and_value = [end for end in ("query", "value", "q_lin", "v_lin") if any(n.endswith(end) for n in names)]
    settings = {"target_modules": query_and_value, "modules_to_save": ["pooler"], **lora}
    model = get_peft_model(base, LoraConfig(task_type=task, r=2, lora_alpha=5, **settings)).eval()
    shake(parameter for parameter in model.parameters() if parameter.requires_grad)
    model.peft_config["default"].base_model_name_or_path = folder.name
    out = folder.with_name(f"{folder.name}-{kind.lower()}")
    model.save_pretrained(out, safe_serialization=folder.name != "bert", save_embedding_layers=False)
    (out / "README.md").unlink()
    return [numbers(model(input_ids=ids).logits) for ids in inputs]


def make(folder: Path, name: str) -> dict[str, Any]:
    model_type, write_tokenizer, storage, settings, lora = MODELS[name]
    folder.mkdir(parents=True)
    write_tokenizer(folder)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    sizes = {**SIZES, "intermediate_size": 24, "vocab_size": len(tokenizer), **settings}
    model = AutoModelForMaskedLM.from_config(AutoConfig.for_model(model_type, **sizes))
    shake(model.parameters())
    store(model, folder, storage)
    model = AutoModelForMaskedLM.from_pretrained(folder, dtype=torch.float32).eval()
    texts = [text.replace("[MASK]", tokenizer.mask_token) for text in TEXTS]
    inputs = [torch.tensor([tokenizer(text)["input_ids"]]) for text in texts]
    outputs = [model(input_ids=ids, output_hidden_states=True) for ids in inputs]
    expected = {
        "texts": texts,
        "ids": [ids[0].tolist() for ids in inputs],
        "first_layer": [numbers(output.hidden_states[1]) for output in outputs],
        "last_layer": [numbers(model.base_model(input_ids=ids).last_hidden_state) for ids in inputs],
        "mask_scores": numbers(outputs[1].logits[inputs[1] == tokenizer.mask_token_id]),
        "sequence": adapt(folder, "SEQ_CLS", lora, inputs),
        "token": adapt(folder, "TOKEN_CLS", lora, inputs),
    }
    if storage in ("zip", "legacy"):
        pickle_instead(model, folder, storage == "zip")
    return expected


def sentence_model(root: Path) -> list[float]:
    encoder = modules.Transformer(str(root / "electra"), max_seq_length=20)
    steps = [encoder, modules.Pooling(16, "cls"), modules.Dense(16, 6), modules.Normalize()]
    model = SentenceTransformer(modules=steps, device="cpu")
    model.save(str(root / "sentences"), create_model_card=False)
    return numbers(model.encode(TEXTS))


def main(root: Path) -> None:
    torch.manual_seed(1)
    torch.set_grad_enabled(False)
    shutil.rmtree(root, ignore_errors=True)
    for name in MODELS:
        write_json(root / f"{name}.json", make(root / name, name))
    real = SentenceTransformer(REAL_MODEL, device="cpu")
    states = real.encode(TEXTS[0], output_value="token_embeddings")
    vectors = {"tiny": sentence_model(root), "real": numbers(real.encode(TEXTS)), "real_states": numbers(states)}
    write_json(root / "sentences.json", {"texts": TEXTS, **vectors})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
