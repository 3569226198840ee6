"""One job of one peer tagger, in a process of its own. Loading a model does not count in the seconds that it prints."""

import sys
import time
from pathlib import Path


def train_udpipe(treebank: str, model: str, iterations: str) -> None:
    """Two taggers, one for tags and one for lemmas, as UDPipe's own models have. The tokenizer is not timed."""
    from ufal.udpipe import InputFormat, ProcessingError, Sentence, Sentences, Trainer

    reader, sentences, error = InputFormat.newConlluInputFormat(), Sentences(), ProcessingError()
    reader.setText(Path(treebank).read_text("utf-8"))
    while reader.nextSentence(sentence := Sentence(), error):
        sentences.push_back(sentence)
    tags = "templates_1=tagger;use_lemma_1=0;provide_lemma_1=0;use_xpostag_1=0;provide_xpostag_1=0"
    lemmas = "templates_2=lemmatizer;use_xpostag_2=0;provide_xpostag_2=0;use_feats_2=0;provide_feats_2=0"
    options = f"models=2;iterations={iterations};{tags};{lemmas}"
    trained = Trainer.train("morphodita_parsito", sentences, Sentences(), Trainer.NONE, options, Trainer.NONE, error)
    Path(model).write_bytes(trained)


def udpipe(model: str, tokenized: str) -> None:
    from ufal.udpipe import Model, Pipeline

    loaded, text = Model.load(model), Path(tokenized).read_text("utf-8")
    start = time.perf_counter()
    Pipeline(loaded, "horizontal", Pipeline.DEFAULT, Pipeline.NONE, "conllu").process(text)
    print(time.perf_counter() - start)


def akana(tokenized: str, lemmas: str) -> None:
    from akana import Disambiguator

    disambiguator, sentences = (
        Disambiguator(),
        [line.split() for line in Path(tokenized).read_text("utf-8").splitlines()],
    )
    start = time.perf_counter()
    analyses = [disambiguator.disambiguate(sentence) for sentence in sentences]
    print(time.perf_counter() - start)
    Path(lemmas).write_text("".join(f"{word['lemma']}\n" for words in analyses for word in words), "utf-8")


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
