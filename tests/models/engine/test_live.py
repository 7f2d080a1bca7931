"""The conversion of a real model, held against its own tokenizer and against Ollama's import."""

import hashlib
import json
import os
import re

import gguf
import pytest

from .support import call, get, request, serving, token_mismatches
from .tiny import awkward_texts

pytestmark = pytest.mark.live

QUESTIONS = [
    "What is the capital of France?",
    "Count from 1 to 10, separated by commas.",
    "Repeat exactly: The order 48213 ships on Tuesday.",
    "Write a Python function that adds two numbers.",
    "List the days of the week.",
    "Translate 'good morning' into Spanish.",
]


@pytest.fixture(scope="module")
def weights(small_checkpoint, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASSAY_CACHE", str(tmp_path_factory.mktemp("cache")))
        return get(small_checkpoint)


@pytest.fixture(scope="module")
def engine(weights):
    with serving(weights, context=1024) as running:
        yield running


@pytest.fixture
def ollama():
    if not (url := os.environ.get("ASSAY_LIVE_OLLAMA")):
        pytest.skip("no Ollama; run the tests under scripts/servers")

    def post(path, **body):
        status, content = request(url + path, {"model": "smollm2-135m", **body})
        assert status == 200, content
        return json.loads(content)

    return post


def chat(question, **settings):
    return {"messages": [{"role": "user", "content": question}], **settings}


def test_token_ids_equal_the_models_own_tokenizer(engine, small_checkpoint):
    added = json.loads((small_checkpoint / "tokenizer.json").read_bytes())["added_tokens"]
    special = [token["content"] for token in added]
    assert token_mismatches(engine, small_checkpoint, awkward_texts(special, 2000, seed=2)) == []


def test_every_tensor_equals_ollamas_import_byte_for_byte(weights, ollama):
    def tensors(path):
        return {t.name: hashlib.sha256(t.data).digest() for t in gguf.GGUFReader(path).tensors}

    imported = re.search(r"^FROM (.+)$", ollama("/api/show")["modelfile"], re.MULTILINE)[1]
    assert tensors(weights.path) == tensors(imported) != {}


def test_greedy_output_agrees_with_ollamas_import(engine, ollama):
    parted = []
    for question in QUESTIONS:
        prompt = call(engine, "/apply-template", chat(question))["prompt"]
        ours = call(engine, "/completion", {"prompt": prompt, "temperature": 0, "n_predict": 24})
        options = {"temperature": 0, "repeat_penalty": 1, "num_predict": 24}
        theirs = ollama("/api/generate", prompt=prompt, raw=True, stream=False, options=options)
        assert ours["content"]
        if ours["content"] != theirs["response"]:
            shared = os.path.commonprefix([ours["content"], theirs["response"]])  # noqa: RUF071
            parted.append(prompt + shared)
    # The two builds of llama.cpp round differently, so they may part, but only at a near tie.
    assert len(parted) <= len(QUESTIONS) // 3
    for shared in parted:
        step = call(
            engine, "/completion", {"prompt": shared.rstrip(" "), "n_predict": 1, "n_probs": 2}
        )
        best, second = step["completion_probabilities"][0]["top_logprobs"]
        assert best["logprob"] - second["logprob"] < 0.4, shared


def story(engine, ending, **settings):
    question = "Invent a story about a bicycle. " * 45 + ending
    body = chat(question, temperature=1, max_tokens=30, **settings)
    return call(engine, "/v1/chat/completions", body)["choices"][0]["message"]["content"]


def test_a_seeded_answer_does_not_depend_on_a_cached_prefix(engine):
    cold = story(engine, "Go.", seed=1, cache_prompt=False)
    story(engine, "Begin now.", seed=1)
    assert cold == story(engine, "Go.", seed=1) != story(engine, "Go.", seed=2)


def test_without_the_cache_a_seeded_answer_repeats_back_to_back(engine):
    # With it, a wholly cached prompt has its last token computed alone, which rounds differently.
    assert len({story(engine, "Go.", seed=1, cache_prompt=False) for _ in range(2)}) == 1


def test_the_key_is_required_and_a_long_prompt_overflows(engine):
    body = chat("word " * 1100)
    assert request(f"{engine.url}/v1/chat/completions", body)[0] == 401
    error = call(engine, "/v1/chat/completions", body, status=400)["error"]
    assert error["type"] == "exceed_context_size_error"
