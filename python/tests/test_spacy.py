import subprocess
import sys

import pytest
import spacy
from spacy.tokens import Doc

TEXT = "Ahmet Yılmaz dün  Ankara'ya gitti.\nDr. Kaya kitapları okudu."


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("tr")
    nlp.add_pipe("anlam")
    return nlp


def test_tokens_get_lemmas_tags_morphology_and_entities(nlp):
    doc = nlp(TEXT)
    books = next(token for token in doc if token.text == "kitapları")
    assert (books.lemma_, books.pos_, books.tag_, books.morph.get("Number")) == ("kitap", "NOUN", "NOUN", ["Plur"])
    assert (doc.ents[0].text, doc.ents[0].label_) == ("Ahmet Yılmaz", "PERSON")
    assert [sentence[0].text for sentence in doc.sents] == ["Ahmet", "Dr."]
    assert doc.text == TEXT and all(token.lemma_ for token in doc)


def test_a_batch_gives_what_single_texts_do(nlp):
    texts = [TEXT, "", " \n", "Ev", "Biraz gül artık."]
    assert [doc.to_json() for doc in nlp.pipe(texts)] == [nlp(text).to_json() for text in texts]


def test_given_sentences_and_entities_stay(nlp):
    words, starts = ["Ahmet", "Yılmaz", "geldi", "Ayşe", "gitti"], [True, False, False, True, False]
    doc = nlp(Doc(nlp.vocab, words, sent_starts=starts, ents=["O", "B-SOYAD", "O", "O", "O"]))
    assert [len(sentence) for sentence in doc.sents] == [3, 2]
    assert [(entity.text, entity.label_) for entity in doc.ents] == [("Yılmaz", "SOYAD"), ("Ayşe", "PERSON")]


def test_a_saved_pipeline_loads_without_an_import(nlp):
    nlp.to_disk("pipeline")
    program = "import spacy; print(spacy.load('pipeline')('kitapları')[0].lemma_)"
    assert subprocess.check_output([sys.executable, "-c", program], encoding="utf-8") == "kitap\n"
