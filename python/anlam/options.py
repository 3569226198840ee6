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
    tweet: bool | None
    split_hashtags: bool | None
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
    llm: str | None
    llm_model: str | None
    labels: str | Sequence[str] | None
    prompt: Literal["turkish", "english"] | None
    question: str | None
    concurrency: int | None
    price: float | Sequence[float] | None
    request_field: str | Sequence[str] | Mapping[str, Any] | None
    dry_run: bool | None
    resume: bool | None
    force: bool | None
    json: bool | None


class CorpusOptions(SharedOptions, total=False):
    any_language: bool | None
    tweet: bool | None
    min_tokens: int | None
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
    tweet: bool | None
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
    method: Literal["linear", "neighbors", "bilstm", "head", "lora", "full", "ensemble"] | None
    unbalanced: bool | None
    tweet: bool | None
    cost: float | None
    features: int | None
    batch: int | None
    rank: int | None
    alpha: float | None
    targets: Literal["all", "query-value"] | None
    members: str | Sequence[str] | None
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
    encoder: File | None
    base: File | Sequence[File] | None
    word_list: File | None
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


class TrainTokenizerOptions(SharedOptions, total=False):
    force: bool | None
    resume: bool | None
    vocabulary: int | None
    lower: bool | None
    text_column: str | int | None
    no_header: bool | None
    sheet: str | int | None


class TrainEncoderOptions(SharedOptions, total=False):
    from_: File | None
    preset: Literal["tiny", "mini", "small", "base"] | None
    layers: int | None
    hidden: int | None
    length: int | None
    dropout: float | None
    tokenizer: File | None
    vocabulary: int | None
    lower: bool | None
    steps: int | None
    epochs: float | None
    batch: int | None
    rate: float | None
    check_every: int | None
    force: bool | None
    resume: bool | None
    precision: Literal["f32", "bf16", "mixed", "int8"] | None
    device: Literal["cpu", "cuda"] | None
    text_column: str | int | None
    no_header: bool | None
    sheet: str | int | None


class TrainElmoOptions(SharedOptions, total=False):
    preset: Literal["tiny", "mini", "small", "base"] | None
    cells: int | None
    projection: int | None
    vocabulary: int | None
    samples: int | None
    dropout: float | None
    steps: int | None
    epochs: float | None
    batch: int | None
    rate: float | None
    check_every: int | None
    force: bool | None
    resume: bool | None
    precision: Literal["f32", "bf16", "mixed", "int8"] | None
    device: Literal["cpu", "cuda"] | None
    text_column: str | int | None
    no_header: bool | None
    sheet: str | int | None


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


class DistillOptions(SharedOptions, total=False):
    force: bool | None
    resume: bool | None
    layer: int | None
    cache: File | None
    method: Literal["isolated", "averaged", "x2static", "turkish"] | None
    pretokenized: bool | None
    dim: int | None
    min_count: int | None
    whitening: float | None
    no_center: bool | None
    subwords: Literal["affixes", "ngrams", "none"] | None
    epochs: int | None
    rate: float | None
    negative: int | None
    sample: float | None
    precision: Literal["f32", "bf16", "mixed", "int8"] | None
    device: Literal["cpu", "cuda"] | None
    text_column: str | int | None
    no_header: bool | None
    sheet: str | int | None


class EvalVectorsOptions(SharedOptions, total=False):
    analogy: File | Sequence[File] | None
    similarity: File | Sequence[File] | None
    probe: File | Sequence[File] | None
    probe_test: File | Sequence[File] | None
    probe_seeds: int | None
    emotions: File | None
    emoji_names: bool | None
    groups: File | None
    random_words: int | None
    plot: File | None
    layer: int | None
    precision: Literal["f32", "bf16", "mixed", "int8"] | None
    device: Literal["cpu", "cuda"] | None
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
    method: Literal["linear", "neighbors", "bilstm", "head", "lora", "full", "ensemble"] | None
    unbalanced: bool | None
    tweet: bool | None
    cost: float | None
    features: int | None
    batch: int | None
    rank: int | None
    alpha: float | None
    targets: Literal["all", "query-value"] | None
    members: str | Sequence[str] | None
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
    encoder: File | None
    base: File | Sequence[File] | None
    word_list: File | None
    stop_words: File | bool | Collection[str] | None
    precision: Literal["f32", "bf16", "mixed", "int8"] | None
    device: Literal["cpu", "cuda"] | None
    text_column: str | int | None
    no_header: bool | None
    sheet: str | int | None
    label_column: str | int | None
    label_map: File | Mapping[Any, Any] | None
    llm_model: str | None
    labels: str | Sequence[str] | None
    prompt: Literal["turkish", "english"] | None
    question: str | None
    concurrency: int | None
    price: float | Sequence[float] | None
    request_field: str | Sequence[str] | Mapping[str, Any] | None
    dry_run: bool | None
    resume: bool | None
    force: bool | None
    llm: str | None


class ReportOptions(SharedOptions, total=False):
    to: Literal["markdown", "latex", "csv", "html"] | None
    reference: File | Sequence[File] | None
    metric: str | Sequence[str] | None


class PlotWordsOptions(SharedOptions, total=False):
    file: File | None
    model: File | None
    method: Literal["pca", "tsne"] | None
    subwords: bool | None


class PlotTimelineOptions(SharedOptions, total=False):
    table: File | None
    values: str | Sequence[str] | Mapping[Any, float] | None
    share: str | Sequence[str] | None
    time_zone: str | None
    input_time_zone: str | None
    date_format: str | None
    extremes: int | None
    min_texts: int | None
    title: str | None
    date_column: str | int | None
    label_column: str | int | None
    no_header: bool | None
    sheet: str | int | None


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


class ServeOptions(SharedOptions, total=False):
    port: int | None
    host: str | None
    token: str | None
    public: bool | None
    results: File | Sequence[File] | None
    precision: Literal["f32", "bf16", "mixed", "int8"] | None
    device: Literal["cpu", "cuda"] | None
