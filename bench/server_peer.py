"""WebVectors' neighbour route on Flask, for Gunicorn. gensim runs in the workers, which is faster than its daemon."""

import json

from flask import Flask, Response
from peers import KeyedVectors  # type: ignore[attr-defined]


def create(path: str) -> Flask:
    vectors = KeyedVectors.load_word2vec_format(path, binary=True)
    vectors.fill_norms()

    def neighbours(model: str, word: str) -> Response:
        listed = {model: {word: dict(vectors.most_similar(word, topn=10))}}
        return Response(json.dumps(listed, ensure_ascii=False), mimetype="application/json")

    app = Flask(__name__)
    app.add_url_rule("/<model>/<word>/api/json/", view_func=neighbours)
    return app
