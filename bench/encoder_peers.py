"""One job of one Python runtime for encoders, in a process of its own. Each prints its figures."""

import json
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

Batch = tuple[Any, Any]
LABELS = 17


def batches(work: str, size: int, name: str = "ids.json") -> list[Batch]:
    """Padded ids and masks, of sentences sorted by length."""
    rows = sorted(json.loads((Path(work) / name).read_text()), key=len)
    groups = [rows[start : start + size] for start in range(0, len(rows), size)]
    padded = [np.array([row + [-1] * (len(group[-1]) - len(row)) for row in group]) for group in groups]
    return [(ids.clip(0), (ids >= 0).astype(np.int64)) for ids in padded]


def rate(run: Callable[[Batch], Any], work: list[Batch], streams: int = 1) -> float:
    """Real tokens a second, after a warm-up."""
    run(work[0])
    start = time.perf_counter()
    with ThreadPoolExecutor(streams) as pool:
        list((pool.map if streams > 1 else map)(run, work))
    return float(sum(mask.sum() for _, mask in work)) / (time.perf_counter() - start)


def torch_states(model: str, threads: str) -> Callable[[Batch], Any]:
    import torch
    from transformers import AutoModel

    torch.set_num_threads(int(threads))
    torch.set_grad_enabled(False)
    encoder = AutoModel.from_pretrained(model)
    return lambda batch: encoder(*map(torch.from_numpy, batch))[0].numpy()


def prepare(model: str, work: str) -> None:
    """Sorts and tokenizes the sentences, and exports the model for OpenVINO, whole and quantised on other sentences."""
    import nncf
    import openvino
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer, folder = AutoTokenizer.from_pretrained(model), Path(work)
    for text, ids in (("sentences.txt", "ids.json"), ("calibration.txt", "calibration.json")):
        lines = sorted((folder / text).read_text("utf-8").splitlines(), key=lambda line: len(tokenizer.encode(line)))
        (folder / text).write_text("\n".join(lines), "utf-8")
        (folder / ids).write_text(json.dumps(tokenizer(lines)["input_ids"]))
    bert, names = AutoModel.from_pretrained(model).eval(), ["input_ids", "attention_mask"]
    # The model's own way to build its mask does not export, so a bare module stands in front of its layers.
    graph = torch.nn.ModuleList([bert.embeddings, bert.encoder])
    graph.forward = lambda ids, mask: graph[1](graph[0](ids), (mask[:, None, None].float() - 1) * 1e4)[0]
    example, axes = tuple(map(torch.from_numpy, batches(work, 8)[-1])), dict.fromkeys(names, {0: "texts", 1: "tokens"})
    torch.onnx.export(graph.eval(), example, f"{work}/bert.onnx", input_names=names, dynamic_axes=axes, dynamo=False)
    exported = openvino.convert_model(folder / "bert.onnx")
    openvino.save_model(exported, folder / "bf16.xml", compress_to_fp16=False)
    samples = nncf.Dataset([list(batch) for batch in batches(work, 1, "calibration.json")])
    quantised = nncf.quantize(exported, samples, model_type=nncf.ModelType.TRANSFORMER)
    openvino.save_model(quantised, folder / "int8.xml", compress_to_fp16=False)


def pytorch(model: str, work: str, threads: str) -> None:
    print(rate(torch_states(model, threads), batches(work, 8)))


def openvino(precision: str, work: str, threads: str, states: str) -> None:
    """At the best of several batch sizes, with one batch at a time and with one for each thread."""
    import openvino

    rates: list[float] = []
    for streams, size in ((1, 4), (1, 8), (int(threads), 4), (int(threads), 8)):
        settings = {"INFERENCE_NUM_THREADS": int(threads), "NUM_STREAMS": streams}
        compiled = openvino.Core().compile_model(Path(work) / f"{precision}.xml", "CPU", settings)
        idle = [compiled.create_infer_request() for _ in range(streams)]

        def run(batch: Batch, idle: list[Any] = idle) -> Any:
            request = idle.pop()
            request.start_async(list(batch))
            request.wait()
            result = request.get_output_tensor().data[batch[1] == 1]
            idle.append(request)
            return result

        if not rates:
            np.save(states, np.concatenate([run(batch) for batch in batches(work, size)]))
        rates.append(rate(run, batches(work, size), streams))
    print(max(rates))


def first_result(model: str, threads: str) -> None:
    from transformers import AutoTokenizer

    ids = AutoTokenizer.from_pretrained(model)(["Bugün hava çok güzel."], return_tensors="np")["input_ids"]
    torch_states(model, threads)((ids, np.ones_like(ids)))


def lora(model: str, work: str, threads: str) -> None:
    """Token classification in bf16, at the better of two batch sizes."""
    import torch
    from peft import LoraConfig, get_peft_model
    from transformers import AutoModelForTokenClassification

    torch.set_num_threads(int(threads))
    base = AutoModelForTokenClassification.from_pretrained(model, num_labels=LABELS)
    tuned = get_peft_model(base, LoraConfig(task_type="TOKEN_CLS", target_modules=["query", "value"])).train()
    optimizer = torch.optim.AdamW([weight for weight in tuned.parameters() if weight.requires_grad], fused=True)

    def step(batch: Batch) -> None:
        ids, mask = map(torch.from_numpy, batch)
        with torch.autocast("cpu", torch.bfloat16):
            loss = tuned(input_ids=ids, attention_mask=mask, labels=(ids % LABELS).masked_fill(mask == 0, -100)).loss
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()

    print(max(rate(step, batches(work, size)[1::2]) for size in (16, 32)))


def lstm(threads: str) -> None:
    """Steps a second of the network in measure.rs, in f32."""
    import torch

    torch.set_num_threads(int(threads))
    table, head = torch.nn.Embedding(64, 128), torch.nn.Linear(512, 64)
    layers = torch.nn.LSTM(128, 256, 2, batch_first=True, bidirectional=True)
    optimizer = torch.optim.AdamW([*table.parameters(), *layers.parameters(), *head.parameters()], fused=True)
    symbols = torch.randint(64, (64, 12))

    def step(_: Batch) -> None:
        scores = head(layers(table(symbols))[0])
        torch.nn.functional.cross_entropy(scores.flatten(0, 1), symbols.flatten()).backward()
        optimizer.step()
        optimizer.zero_grad()

    print(rate(step, [(None, np.ones(1))] * 40))


def parity(model: str, work: str, states: str, adapter: str, merged: str) -> None:
    """The largest gaps: of anlam's f32 states from transformers', and of PEFT's logits with anlam's adapter from
    those of the model that anlam merged it into."""
    import torch
    from peft import PeftModel
    from transformers import AutoModelForTokenClassification as Tagger

    run, rows = torch_states(model, "2"), batches(work, 8)
    expected = np.concatenate([run(batch)[batch[1] == 1] for batch in rows])
    adapted = PeftModel.from_pretrained(Tagger.from_pretrained(model, num_labels=LABELS), adapter).eval()
    ids, mask = map(torch.from_numpy, rows[len(rows) // 2])
    ours, theirs = (tagger(ids, mask).logits[mask == 1] for tagger in (Tagger.from_pretrained(merged), adapted))
    print(np.abs(np.load(states) - expected).max(), (ours - theirs).abs().max().item())


def cosines(states: str, reference: str) -> None:
    """The mean and the least cosine between the tokens of two runs."""
    a, b = np.load(states), np.load(reference)
    each = (a * b).sum(1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)
    print(each.mean(), each.min())


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
