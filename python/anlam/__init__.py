"""The toolkit for Turkish text.

Each command of the command line is a function here, and takes its options as keywords: `anlam train vectors
--min-count 5` is `anlam.train_vectors(..., min_count=5)`. `anlam.sklearn`, `anlam.spacy`, `anlam.arrow` and
`anlam.spark` are imported by name.
"""

import os

from anlam._native import VERSION
from anlam._opened import close_models
from anlam.annotations import Batch, Entity, Tagged, Token, Tokenized, Word
from anlam.errors import (
    AnlamError,
    FileError,
    InputError,
    MissingFileError,
    OutputExistsError,
    UnknownWordError,
    UsageError,
)
from anlam.evaluation import eval_classifier, eval_tagger, eval_vectors, plot_timeline, plot_words, report
from anlam.models import Classifier, Embedder, Model, Tagger
from anlam.predictions import Prediction, Predictions
from anlam.results import Picture, Result, Scores
from anlam.rows import classify, embed, lemmatize, normalize, tag, tokenize
from anlam.server import Server, serve
from anlam.tools import analogy, convert, corpus, data_get, data_list, fill_mask, info, near, similarity
from anlam.training import (
    distill,
    merge,
    train_classifier,
    train_documents,
    train_elmo,
    train_encoder,
    train_tagger,
    train_tokenizer,
    train_vectors,
)
from anlam.vectors import Vectors

__version__ = VERSION
__all__ = [
    "AnlamError",
    "Batch",
    "Classifier",
    "Embedder",
    "Entity",
    "FileError",
    "InputError",
    "MissingFileError",
    "Model",
    "OutputExistsError",
    "Picture",
    "Prediction",
    "Predictions",
    "Result",
    "Scores",
    "Server",
    "Tagged",
    "Tagger",
    "Token",
    "Tokenized",
    "UnknownWordError",
    "UsageError",
    "Vectors",
    "Word",
    "analogy",
    "classify",
    "close_models",
    "convert",
    "corpus",
    "data_get",
    "data_list",
    "distill",
    "embed",
    "eval_classifier",
    "eval_tagger",
    "eval_vectors",
    "fill_mask",
    "info",
    "lemmatize",
    "merge",
    "near",
    "normalize",
    "plot_timeline",
    "plot_words",
    "report",
    "serve",
    "similarity",
    "tag",
    "tokenize",
    "train_classifier",
    "train_documents",
    "train_elmo",
    "train_encoder",
    "train_tagger",
    "train_tokenizer",
    "train_vectors",
]

# candle's own pool spins, ignores `threads` and does not outlive a fork. anlam shares the work out itself.
os.environ.setdefault("CANDLE_NUM_THREADS", "1")
