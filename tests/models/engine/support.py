"""Small conveniences for calling `obtain` and an engine from tests."""

import asyncio
import json
import time
import urllib.error
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import pytest
from tokenizers import Tokenizer

from assay.core.errors import CallError, Cause
from assay.core.observer import Observer
from assay.models.engine.engine import Engine
from assay.models.engine.weights import Weights, obtain

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Listener(Observer):
    """Gives one answer to every question, and keeps what it is told."""

    def __init__(self, answer: bool | None = None) -> None:
        self.answer = answer
        self.questions: list[str] = []
        self.notices: list[str] = []
        self.bars: list[tuple[str, int, int]] = []

    def notice(self, text):
        self.notices.append(text)

    def confirm(self, question):
        self.questions.append(question)
        return self.answer

    @contextmanager
    def progress(self, label, total, unit="items"):
        assert unit == "bytes"
        amounts = []
        yield amounts.append
        self.bars.append((label, total, sum(amounts)))


def get(source: object, *, base=Path(), yes=True, observer=None) -> Weights:
    return obtain(str(source), base=base, yes=yes, observer=observer or Observer())


def refusal(source: object, cause: Cause) -> str:
    with pytest.raises(CallError) as raised:
        get(source)
    assert raised.value.cause == cause, raised.value
    return raised.value.detail


@contextmanager
def serving(weights: Weights, *, context=None, slots=None):
    engine = asyncio.run(Engine.start(weights, context=context, slots=slots))
    try:
        yield engine
    finally:
        asyncio.run(engine.stop())


def request(url: str, body: dict | None = None, key: str | None = None) -> tuple[int, bytes]:
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    data = None if body is None else json.dumps(body).encode()
    try:
        with _DIRECT.open(urllib.request.Request(url, data, headers), timeout=120) as response:
            return response.status, response.read()
    except urllib.error.HTTPError as error:
        with error:
            return error.code, error.read()


def call(engine: Engine, path: str, body: dict | None = None, *, status=200) -> dict:
    got, content = request(engine.url + path, body, engine.key)
    assert got == status, content
    return json.loads(content)


def token_mismatches(engine: Engine, folder: Path, texts: list[str]) -> list[str]:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    if hasattr(tokenizer, "compile"):  # From tokenizers 1.0 on, only a compiled one encodes.
        tokenizer = tokenizer.compile()
    return [
        text
        for text in texts
        if call(engine, "/tokenize", {"content": text, "add_special": True})["tokens"]
        != tokenizer.encode(text).ids
    ]


def eventually(condition, seconds=20) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
