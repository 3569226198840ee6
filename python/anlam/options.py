"""The keywords of each command, for type checkers and editors. Written by python/write_options.py."""

from collections.abc import Collection, Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypedDict

File = str | PathLike[str]


class SharedOptions(TypedDict, total=False):
    threads: int | None
    seed: int | None
    encoding: str | None
    quiet: bool | None


class TokenizeOptions(SharedOptions, total=False):
    text_column: str | int | None
    no_header: bool | None
    sheet: str | int | None
    format: Literal["text", "conllu", "jsonl"] | None
    json: bool | None


class NormalizeOptions(SharedOptions, total=False):
    restore_diacritics: bool | None
    stem: bool | None
    lower: bool | None
    text_column: str | int | None
    no_header: bool | None
    sheet: str | int | None
    json: bool | None


class TagOptions(SharedOptions, total=False):
    text_column: str | int | None
    no_header: bool | None
    sheet: str | int | None
    model: File | None
    entities: File | bool | None
    format: Literal["conllu", "jsonl"] | None
    precision: Literal["f32", "bf16", "mixed", "int8"] | None
    device: Literal["cpu", "cuda"] | None
    json: bool | None


class LemmatizeOptions(SharedOptions, total=False):
    text_column: str | int | None
    no_header: bool | None
    sheet: str | int | None
    model: File | None
    stop_words: File | bool | Collection[str] | None
    precision: Literal["f32", "bf16", "mixed", "int8"] | None
    device: Literal["cpu", "cuda"] | None
    json: bool | None


class ClassifyOptions(SharedOptions, total=False):
    text_column: str | int | None
    no_header: bool | None
    sheet: str | int | None
    model: File | None
    top: int | None
    all: bool | None
    threshold: float | None
    explain: bool | None
    precision: Literal["f32", "bf16", "mixed", "int8"] | None
    device: Literal["cpu", "cuda"] | None
    json: bool | None


class CorpusOptions(SharedOptions, total=False):
    any_language: bool | None
    fold_numbers: bool | None
    phrases: bool | None
    phrase_threshold: float | None
    phrase_min_count: int | None
    memory: int | None
    text_column: str | int | None
    no_header: bool | None
    sheet: str | int | None


class TrainVectorsOptions(SharedOptions, total=False):
    force: bool | None
    resume: bool | None
    from_: File | None
    method: Literal["turkish", "skipgram", "cbow", "fasttext", "glove"] | None
    pretokenized: bool | None
    dim: int | None
    window: int | None
    window_side: Literal["both", "left", "right"] | None
    min_count: int | None
    epochs: int | None
    rate: float | None
    loss: Literal["negative", "hierarchical"] | None
    negative: int | None
    sample: float | None
    min_n: int | None
    max_n: int | None
    buckets: int | None
    no_center: bool | None
    x_max: float | None
    memory: int | None
    text_column: str | int | None
    no_header: bool | None
    sheet: str | int | None


class TrainTaggerOptions(SharedOptions, total=False):
    dev: File | None
    also: File | Sequence[File] | None
    vectors: File | None
    encoder: File | None
    label_map: File | Mapping[Any, Any] | None
    force: bool | None
    resume: bool | None
    method: Literal["fast", "window", "bilstm", "context"] | None
    epochs: int | None
    rate: float | None
    hidden: int | None
    dropout: float | None
    window: int | None
    whole_sentence: bool | None
    tuned_epochs: int | None
    decoder: Literal["separate", "sequenced"] | None
    precision: Literal["f32", "bf16", "mixed", "int8"] | None
    device: Literal["cpu", "cuda"] | None


class TrainDocumentsOptions(SharedOptions, total=False):
    method: Literal["dbow", "dm", "both"] | None
    terms: Literal["words", "prefixes", "stems", "lemmas"] | None
    stop_words: File | bool | Collection[str] | None
    dim: int | None
    epochs: int | None
    rate: float | None
    window: int | None
    negative: int | None
    min_count: int | None
    sample: float | None
    force: bool | None
    resume: bool | None
    text_column: str | int | None
    no_header: bool | None
    sheet: str | int | None


class TrainClassifierOptions(SharedOptions, total=False):
    method: Literal["linear", "neighbors", "bilstm"] | None
    unbalanced: bool | None
    cost: float | None
    k: int | None
    architecture: Literal["dbow", "dm", "both"] | None
    terms: Literal["words", "prefixes", "stems", "lemmas"] | None
    dim: int | None
    window: int | None
    negative: int | None
    min_count: int | None
    sample: float | None
    epochs: int | None
    rate: float | None
    vectors: File | None
    stop_words: File | bool | Collection[str] | None
    precision: Literal["f32", "bf16", "mixed", "int8"] | None
    device: Literal["cpu", "cuda"] | None
    text_column: str | int | None
    no_header: bool | None
    sheet: str | int | None
    label_column: str | int | None
    label_map: File | Mapping[Any, Any] | None
    force: bool | None
    resume: bool | None


class NearOptions(SharedOptions, total=False):
    minus: str | Sequence[str] | None
    pos: str | Sequence[str] | None
    count: int | None
    model: File | None


class AnalogyOptions(SharedOptions, total=False):
    rule: Literal["3cosmul", "3cosadd"] | None
    count: int | None
    model: File | None


class SimilarityOptions(SharedOptions, total=False):
    model: File | None


class EmbedOptions(SharedOptions, total=False):
    text_column: str | int | None
    no_header: bool | None
    sheet: str | int | None
    model: File | None
    level: Literal["text", "word"] | None
    pooling: Literal["mean", "cls", "max"] | None
    layer: int | None
    precision: Literal["f32", "bf16", "mixed", "int8"] | None
    device: Literal["cpu", "cuda"] | None
    json: bool | None


class FillMaskOptions(SharedOptions, total=False):
    model: File | None
    k: int | None
    precision: Literal["f32", "bf16", "mixed", "int8"] | None
    device: Literal["cpu", "cuda"] | None


class EvalVectorsOptions(SharedOptions, total=False):
    analogy: File | Sequence[File] | None
    similarity: File | Sequence[File] | None
    probe: File | Sequence[File] | None
    probe_test: File | Sequence[File] | None
    probe_seeds: int | None
    rule: Literal["3cosmul", "3cosadd"] | None
    top: int | None
    subwords: bool | None
    half: Literal["dev", "test"] | None
    score_column: str | int | None


class EvalTaggerOptions(SharedOptions, total=False):
    model: File | None
    raw: bool | None
    label_map: File | Mapping[Any, Any] | None
    precision: Literal["f32", "bf16", "mixed", "int8"] | None
    device: Literal["cpu", "cuda"] | None


class EvalClassifierOptions(SharedOptions, total=False):
    model: File | None
    folds: int | None
    fold_column: str | int | None
    test: File | Any | None
    leave_one_out: bool | None
    grid: str | Sequence[str] | Mapping[str, Any] | None
    unshuffled: bool | None
    split_repeats: bool | None
    method: Literal["linear", "neighbors", "bilstm"] | None
    unbalanced: bool | None
    cost: float | None
    k: int | None
    architecture: Literal["dbow", "dm", "both"] | None
    terms: Literal["words", "prefixes", "stems", "lemmas"] | None
    dim: int | None
    window: int | None
    negative: int | None
    min_count: int | None
    sample: float | None
    epochs: int | None
    rate: float | None
    vectors: File | None
    stop_words: File | bool | Collection[str] | None
    precision: Literal["f32", "bf16", "mixed", "int8"] | None
    device: Literal["cpu", "cuda"] | None
    text_column: str | int | None
    no_header: bool | None
    sheet: str | int | None
    label_column: str | int | None
    label_map: File | Mapping[Any, Any] | None


class ReportOptions(SharedOptions, total=False):
    to: Literal["markdown", "latex", "csv", "html"] | None
    reference: File | Sequence[File] | None
    metric: str | Sequence[str] | None


class PlotWordsOptions(SharedOptions, total=False):
    file: File | None
    model: File | None
    method: Literal["pca", "tsne"] | None
    subwords: bool | None


class ConvertOptions(SharedOptions, total=False):
    to: Literal["anlam", "word2vec-bin", "word2vec-text", "glove", "fasttext", "projector"] | None
    quantize: bool | None
    limit: int | None
    force: bool | None


class InfoOptions(SharedOptions, total=False):
    pass


class MergeOptions(SharedOptions, total=False):
    method: Literal["average", "concatenate"] | None
    force: bool | None


class DataListOptions(SharedOptions, total=False):
    pass


class DataGetOptions(SharedOptions, total=False):
    force: bool | None
