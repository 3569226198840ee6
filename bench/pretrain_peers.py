"""Masked-language training in transformers, and the score of anyone's models: pretrain_peers.py JOB ARGUMENT..."""

import sys
import time
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer, get_linear_schedule_with_warmup

LENGTH, BATCH, RATE = 128, 16, 2e-3
# The shares of the rate that anlam gives a new model's weights, by the first of these in their names.
SHARES = {".position_": 0.02, ".token_type_": 0.02, ".query.": 0.05, ".key.": 0.05, ".encoder.": 0.25, "": 1.0}
SCORED = 256
UNTIMED_STEPS = 3


def sequences(tokenizer: Any, text: str) -> Any:
    """The lines end to end, cut as anlam cuts them."""
    lines = tokenizer(Path(text).read_text("utf-8").split("\n"), add_special_tokens=False, verbose=False)
    ids = torch.tensor([token for line in lines.input_ids if line for token in (*line, tokenizer.sep_token_id)])
    rows = ids[: len(ids) // (LENGTH - 2) * (LENGTH - 2)].view(-1, LENGTH - 2)
    start, end = (torch.full((len(rows), 1), token) for token in (tokenizer.cls_token_id, tokenizer.sep_token_id))
    return torch.cat([start, rows, end], 1)


def loss(model: Any, tokenizer: Any, ids: Any, is_stock: bool = False) -> Any:
    """With new masks. The stock model scores every place, and at its best only the masked ones."""
    asked = (torch.rand(ids.shape) < 0.15) & (ids != tokenizer.cls_token_id) & (ids != tokenizer.sep_token_id)
    luck, shown = torch.rand(ids.shape), ids.clone()
    shown[asked & (luck < 0.8)] = tokenizer.mask_token_id
    shown = torch.where(asked & (luck > 0.9), torch.randint(len(tokenizer), ids.shape), shown)
    if is_stock:
        return model(shown, labels=ids.masked_fill(~asked, -100)).loss
    scores = model.lm_head(model.roberta(shown).last_hidden_state[asked])
    return torch.nn.functional.cross_entropy(scores.float(), ids[asked])


def train(start: str, text: str, steps: str, threads: str, out: str = "") -> None:
    """Tokens a second in bf16, with anlam's optimiser and schedule. With no `out`, the model is the stock one."""
    torch.set_num_threads(int(threads))
    torch.manual_seed(1)
    tokenizer, model = AutoTokenizer.from_pretrained(start), AutoModelForMaskedLM.from_pretrained(start).train()
    kinds: dict[tuple[float, float], list[Any]] = {}
    for name, weight in model.named_parameters():
        share = next(share for part, share in SHARES.items() if part in name)
        kinds.setdefault((share, 0.01 if weight.dim() > 1 else 0.0), []).append(weight)
    groups = [{"params": own, "lr": RATE * share, "weight_decay": decay} for (share, decay), own in kinds.items()]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, round(0.06 * int(steps)), int(steps))
    rows, times = sequences(tokenizer, text), []
    for batch in rows[torch.randperm(len(rows))].split(BATCH)[: int(steps)]:
        with torch.autocast("cpu", torch.bfloat16):
            found = loss(model, tokenizer, batch, is_stock=not out)
        found.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        times.append(time.perf_counter())
    if out:
        model.save_pretrained(out)
    print((len(times) - 1 - UNTIMED_STEPS) * BATCH * LENGTH / (times[-1] - times[UNTIMED_STEPS]))


def score(text: str, *folders: str) -> None:
    """Each model's loss on the same masks. It fails unless transformers finds every weight and no other."""
    tokenizer, losses = AutoTokenizer.from_pretrained(folders[0]), []
    batches = sequences(tokenizer, text)[:SCORED].split(BATCH)
    for folder in folders:
        model, report = AutoModelForMaskedLM.from_pretrained(folder, output_loading_info=True)
        if any(report.values()):
            sys.exit(f"{folder}: {report}")
        torch.manual_seed(2)
        with torch.no_grad():
            losses.append(sum(loss(model, tokenizer, batch).item() for batch in batches) / len(batches))
    print(*losses)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
