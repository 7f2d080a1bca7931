import pytest

from assay.core.errors import CallError, Cause
from assay.core.observer import Observer
from assay.models.retrieval import obtaining


class User(Observer):
    def __init__(self, answer):
        self.answer, self.asked, self.told = answer, [], []

    def confirm(self, question):
        self.asked.append(question)
        return self.answer

    def notice(self, text):
        self.told.append(text)


@pytest.fixture
def fetched(tmp_path, monkeypatch):
    calls = []
    monkeypatch.setenv("ASSAY_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("ASSAY_RETRIEVAL")
    monkeypatch.setattr(obtaining, "_prepare", calls.append)
    return calls


def test_a_no_is_remembered_until_a_yes(fetched):
    user = User(False)
    for _ in range(2):
        obtaining.offer_retrieval_model(user, yes=False)
    assert (len(user.asked), fetched) == (1, [])
    assert "438 MB" in user.asked[0]
    obtaining.offer_retrieval_model(user, yes=True)
    assert (len(user.asked), len(fetched)) == (1, 1)


def test_with_nobody_to_ask_nothing_is_fetched_and_a_person_is_asked_later(fetched):
    obtaining.offer_retrieval_model(script := User(None), yes=False)
    assert not fetched
    assert "--yes" in script.told[0]
    obtaining.offer_retrieval_model(User(True), yes=False)
    assert fetched


def test_a_failed_download_leaves_retrieval_by_words(fetched, monkeypatch):
    def fail(observer):
        raise CallError(Cause.UNREACHABLE, "Could not fetch it.")

    monkeypatch.setattr(obtaining, "_prepare", fail)
    obtaining.offer_retrieval_model(user := User(None), yes=True)
    assert "by words alone" in user.told[0]
    assert obtaining.retrieval_embedder() is None


def test_words_alone_can_be_chosen(fetched, monkeypatch):
    monkeypatch.setenv("ASSAY_RETRIEVAL", "words")
    obtaining.offer_retrieval_model(User(True), yes=True)
    assert not fetched


@pytest.mark.live
def test_the_converted_model_gives_the_published_models_cosines(by_meaning):
    """The expected values are from the published weights, in PyTorch with 32 bits."""
    texts = [
        "Add a price column using a double",
        "Store monetary amounts as integer cents, never as floats",
        "Bake a sourdough loaf",
    ]
    first, *others = by_meaning.embed(texts)
    assert [first @ other for other in others] == pytest.approx([0.413, 0.0], abs=0.015)
    assert (by_meaning.embed(texts * 8)[21] == first).all()
