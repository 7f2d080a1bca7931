"""The conversion of a real model, held against its own tokenizer and against Ollama's import."""

import json
import os
from pathlib import Path

import pytest
from huggingface_hub import try_to_load_from_cache
from tokenizers import Tokenizer

from .support import call, get, request, serving, token_mismatches
from .tiny import awkward_texts

pytestmark = pytest.mark.live

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUESTIONS = [
    "What is the capital of France?",
    "Count from 1 to 10, separated by commas.",
    "Repeat exactly: The order 48213 ships on Tuesday.",
    "Write a Python function that adds two numbers.",
    "List the days of the week.",
    "Translate 'good morning' into Spanish.",
]


@pytest.fixture(scope="module")
def folder():
    cached = try_to_load_from_cache(REPOSITORY, "model.safetensors")
    if not isinstance(cached, str):
        pytest.skip(f"{REPOSITORY} is not downloaded; run the tests under scripts/servers")
    return Path(cached).parent


@pytest.fixture(scope="module")
def engine(folder, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASSAY_CACHE", str(tmp_path_factory.mktemp("cache")))
        weights = get(folder)
    with serving(weights, context=1024) as running:
        yield running


def chat(question, **settings):
    return {"messages": [{"role": "user", "content": question}], **settings}


def test_token_ids_equal_the_models_own_tokenizer(engine, folder):
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
    special = [token.content for token in tokenizer.added_tokens.values()]
    assert token_mismatches(engine, tokenizer, awkward_texts(special, 2000, seed=2)) == []


@pytest.mark.parametrize("question", QUESTIONS)
def test_greedy_output_agrees_with_ollamas_import(engine, question):
    if not (ollama := os.environ.get("ASSAY_LIVE_OLLAMA")):
        pytest.skip("no Ollama; run the tests under scripts/servers")
    prompt = call(engine, "/apply-template", chat(question))["prompt"]
    ours = call(engine, "/completion", {"prompt": prompt, "temperature": 0, "n_predict": 24})
    options = {"temperature": 0, "repeat_penalty": 1, "num_predict": 24}
    status, content = request(
        f"{ollama}/api/generate",
        {
            "model": "smollm2-135m",
            "prompt": prompt,
            "raw": True,
            "stream": False,
            "options": options,
        },
    )
    assert status == 200, content
    theirs = json.loads(content)
    assert ours["tokens_evaluated"] == theirs["prompt_eval_count"]
    assert ours["content"] == theirs["response"] != ""


def test_a_seeded_request_repeats_whatever_came_before(engine):
    def story(seed):
        body = chat("Invent a story.", seed=seed, temperature=1, max_tokens=40)
        return call(engine, "/v1/chat/completions", body)["choices"][0]["message"]["content"]

    first, other, again = story(1), story(2), story(1)
    assert first == again != other


def test_the_key_is_required_and_a_long_prompt_overflows(engine):
    body = chat("word " * 1100)
    assert request(f"{engine.url}/v1/chat/completions", body)[0] == 401
    error = call(engine, "/v1/chat/completions", body, status=400)["error"]
    assert error["type"] == "exceed_context_size_error"
