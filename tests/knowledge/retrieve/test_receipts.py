import json
from pathlib import Path

import pytest


@pytest.fixture
def stored(kb):
    kb.page("a", "Tokens rotate")
    kb.page("b", "Tokens expire")
    return kb.context("tokens", None, "--receipt")


def test_a_receipt_holds_what_was_delivered(kb, stored):
    assert json.loads(Path(stored["receipt_path"]).read_text())["text"] == stored["text"]
    for name in ((), (stored["receipt"][:8],), (stored["receipt_path"],)):
        ran = kb.run("receipt", "verify", *name)
        assert (ran.code, ran.out.count("unchanged")) == (0, 2)
    assert stored["receipt"] in kb.run("receipt", "list").out
    assert kb.run("receipt", "verify", "zzz").code == 2


def test_moving_a_page_is_no_change_but_editing_or_deleting_is(kb, stored):
    folder = kb.project.path / "knowledge"
    (folder / "a.md").rename(folder / "moved.md")
    assert kb.run("receipt", "verify").code == 0
    kb.page("a", "Tokens never rotate", file="moved")
    (folder / "b.md").unlink()
    ran = kb.run("receipt", "verify", "--json")
    assert (ran.code, ran.json["intact"]) == (1, True)
    assert [page["state"] for page in ran.json["pages"]] == ["changed", "gone"]


@pytest.mark.parametrize(
    ("old", "new", "code", "words"),
    [
        ("Tokens expire", "Tokens last", 1, "altered"),
        ('"task": "tokens"', '"task": "other"', 1, "altered"),
        ('"pages"', '"gone"', 1, "proves nothing"),
        ('"format": 1', '"format": 2', 2, "Upgrade"),
    ],
)
def test_an_edited_receipt_fails(kb, stored, old, new, code, words):
    path = Path(stored["receipt_path"])
    path.write_text(path.read_text().replace(old, new))
    ran = kb.run("receipt", "verify")
    assert ran.code == code
    assert words in ran.out + ran.err
