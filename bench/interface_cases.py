"""What interface_suites.py times: each command, with the size of its large input."""

from dataclasses import dataclass, field

ENCODER = "hf:sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MASKED = "hf:FacebookAI/xlm-roberta-base"
# Stand for the input, and for files that the suite makes first.
IN, OUT, CLASSIFIER, DOCUMENTS, QUESTIONS, RESULT = (
    "{in}",
    "{out}",
    "{classifier}",
    "{documents}",
    "{analogy}",
    "{result}",
)
Options = dict[str, object]


@dataclass(frozen=True)
class Case:
    command: str
    # What tells it from other cases of the command.
    detail: str
    # A function of inputs.py, or `model` for its vectors as an anlam model.
    input: str
    # In words, or in rows for `dated`. 0 if the job has no input that grows.
    large: int
    options: Options = field(default_factory=dict)
    output: str = ""
    arguments: tuple[str, ...] = (IN,)
    # After `/v1/`. Texts are posted to one with no `?`.
    route: str = ""
    # The least input that the job takes.
    short: int = 8

    @property
    def title(self) -> str:
        return f"`{self.command}`" + (f", {self.detail}" if self.detail else "")


def training(command: str, detail: str, input: str, large: int, short: int = 2_000, **options: object) -> Case:
    output = {"encoder": "folder", "elmo": "folder", "tokenizer": "json"}.get(command, "anlam")
    return Case(f"train {command}", detail, input, large, {**options, "force": True}, output, short=short)


def query(command: str, route: str, *words: str, output: str = "") -> Case:
    return Case(command, "", "model", 100_000, {"model": IN}, output, words, route, short=5_000)


CASES = [
    Case("tokenize", "", "text", 2_000_000, output="txt"),
    Case("normalize", "`--lower`", "text", 2_000_000, {"lower": True}, "txt"),
    Case("normalize", "`--tweet`", "text", 2_000_000, {"tweet": True}, "txt"),
    Case("normalize", "`--stem`", "text", 500_000, {"stem": True}, "txt"),
    Case("normalize", "diacritics", "text", 300_000, {"restore_diacritics": True}, "txt"),
    Case("lemmatize", "", "text", 40_000, output="txt", route="lemmatize"),
    Case("tag", "", "text", 30_000, output="conllu", route="tag"),
    Case("tag", "`--entities`", "text", 30_000, {"entities": True}, "conllu"),
    Case("classify", "`linear`", "text", 1_000_000, {"model": CLASSIFIER}, "txt", route="classify"),
    Case("classify", "`offensive`", "text", 500_000, {"model": "offensive"}, "txt", route="classify"),
    Case("classify", "CSV to xlsx", "labelled", 500_000, {"model": CLASSIFIER}, "xlsx"),
    Case("classify", "CSV to Parquet", "labelled", 1_000_000, {"model": CLASSIFIER}, "parquet"),
    Case("embed", "word vectors", "text", 100_000, output="npy", route="embeddings"),
    Case("embed", "paragraph vectors", "text", 50_000, {"model": DOCUMENTS}, "npy", route="embeddings"),
    Case("embed", "MiniLM", "text", 3_000, {"model": ENCODER}, "npy", route="embeddings"),
    Case("fill-mask", "XLM-R", "", 0, {"model": MASKED}, arguments=("Bugün hava çok [MASK].",)),
    Case("corpus", "", "text", 2_000_000, output="txt"),
    training("vectors", "`turkish`", "text", 100_000, epochs=5),
    training("vectors", "`skipgram`", "text", 150_000, method="skipgram"),
    training("vectors", "`glove`", "text", 100_000, method="glove"),
    training("documents", "", "text", 50_000, epochs=30),
    training("tagger", "one epoch", "treebank", 8_000, 200, epochs=1),
    training("classifier", "`linear`", "labelled", 150_000),
    training("classifier", "`neighbors`", "labelled", 30_000, method="neighbors", epochs=30),
    training("classifier", "`bilstm`", "labelled", 10_000, method="bilstm"),
    training("classifier", "`lora`, one epoch", "labelled", 1_000, 600, method="lora", encoder=ENCODER, epochs=1),
    training("tokenizer", "", "text", 300_000),
    training("encoder", "`tiny`, one epoch", "text", 15_000, 4_000, preset="tiny", epochs=1),
    training("elmo", "`tiny`, one epoch", "text", 15_000, preset="tiny", epochs=1),
    Case("distill", "MiniLM", "text", 3_000, {"force": True, "cache": OUT + "-cache"}, "anlam", (ENCODER, IN), "", 500),
    query("near", "near?word=ev", "ev"),
    query("analogy", "analogy?a=ev&b=evde&c=okul", "ev", "evde", "okul"),
    query("similarity", "similarity?a=ev&b=okul", "ev", "okul"),
    query("plot words", "", "ev evde okul", "geldi gitti", output="png"),
    Case("eval vectors", "analogies", "model", 100_000, {"analogy": QUESTIONS}, short=5_000),
    Case("eval tagger", "", "treebank", 20_000),
    Case("eval classifier", "three folds", "labelled", 80_000, {"folds": 3}, short=2_000),
    Case("report", "", "", 0, output="html", arguments=(RESULT,)),
    Case("plot timeline", "", "dated", 300_000, output="svg", short=100),
    Case("convert", "word2vec to anlam", "vectors", 100_000, {"force": True}, "anlam", (IN, OUT), short=5_000),
    Case("convert", "anlam to text", "model", 50_000, {"force": True}, "vec", (IN, OUT), short=5_000),
    Case("merge", "", "model", 50_000, {"force": True}, "anlam", (IN, IN), short=5_000),
    Case("info", "", "model", 100_000, short=5_000),
    Case("data list", "", "", 0, arguments=()),
]
