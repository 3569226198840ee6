import pickle

import anlam
import numpy as np
import pandas as pd
import pytest
from anlam.sklearn import DocumentEmbedder, TextClassifier, TextEmbedder
from sklearn.base import clone, is_classifier
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline


def test_parameters_are_the_commands_options():
    estimator = clone(TextClassifier(method="neighbors", k=3)).set_params(dim=20)
    assert repr(estimator) == "TextClassifier(dim=20, k=3, method='neighbors')" and is_classifier(estimator)
    with pytest.raises(TypeError, match="did you mean 'cost'"):
        TextClassifier(cots=1)
    with pytest.raises(NotFittedError):
        estimator.predict(["ev"])


def test_a_grid_search_runs_in_other_processes_and_pickles(reviews):
    grid = {"textclassifier__cost": np.array([0.1, 1.0])}
    search = GridSearchCV(make_pipeline(TextClassifier()), grid, cv=2, n_jobs=2, error_score="raise").fit(*reviews)
    pickled = pickle.dumps(search)
    assert search.best_score_ > 0.95
    del search
    assert pickle.loads(pickled).predict(["berbat", "harika"]).tolist() == ["olumsuz", "olumlu"]


@pytest.mark.parametrize("names", [(10, 2, -1), (True, False, False), (1.0, 0.0, 2.0), ("b", "a c", "A")])
def test_labels_keep_their_type_and_their_probabilities_column(reviews, names):
    renamed = dict(zip(["olumlu", "olumsuz", "soru"], names, strict=True))
    fitted = TextClassifier().fit(pd.DataFrame({"text": reviews[0]}), pd.Series(reviews[1]).map(renamed))
    texts = ["harika", "berbat", "acaba", None]
    assert fitted.predict(texts).tolist()[:3] == list(names)
    np.testing.assert_array_equal(fitted.classes_[fitted.predict_proba(texts).argmax(axis=1)], fitted.predict(texts))


def test_labels_that_would_merge_are_refused(reviews):
    with pytest.raises(anlam.InputError, match="only in case"):
        TextClassifier().fit(reviews[0], [label.replace("soru", "OLUMLU") for label in reviews[1]])


@pytest.mark.parametrize("embedder", [DocumentEmbedder(dim=16, threads=1), TextEmbedder()])
def test_embedders_feed_other_estimators(reviews, embedder):
    table = pd.DataFrame({"text": reviews[0], "price": 1.0})
    features = ColumnTransformer([("text", embedder, "text")], remainder="passthrough")
    assert cross_val_score(make_pipeline(features, LogisticRegression(C=10)), table, reviews[1], cv=2).min() > 0.9
    frame = clone(embedder).set_output(transform="pandas").fit_transform(table["text"])
    assert frame.shape == (300, embedder.get_params().get("dim", 188))
