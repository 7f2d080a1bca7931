"""A converted model computes what its checkpoint does, or is refused by name."""

import math
import random

import gguf
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

from assay.core.errors import Cause
from assay.models.engine.gguf_files import read_header

from .support import call, get, refusal, serving, token_mismatches
from .tiny import (
    ORDINARY_ADDED,
    SPECIAL,
    awkward_texts,
    edit_json,
    next_token_logprobs,
    write_checkpoint,
)

FAMILIES = ["gpt2", "smollm", "llama3", "sentencepiece", "sentencepiece without prefix"]
PROMPT = random.Random(0).choices(range(3, 900), k=100)
LLAMA3_ROPE = {
    "rope_type": "llama3",
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
}
GRANITE = {
    "architectures": ["GraniteForCausalLM"],
    "attention_multiplier": 0.1,
    "embedding_multiplier": 12.0,
    "residual_multiplier": 0.6,
    "logits_scaling": 0.7,
}
SMOLLM3 = {
    "architectures": ["SmolLM3ForCausalLM"],
    "num_hidden_layers": 4,
    "no_rope_layers": [1, 1, 1, 0],
}


def llama3_stretch(frequency):
    wavelength = 2 * math.pi / frequency
    if wavelength < 64 / 4:
        return frequency
    if wavelength > 64 / 1:
        return frequency / 8
    blend = (64 / wavelength - 1) / (4 - 1)
    return (1 - blend) * frequency / 8 + blend * frequency


def engine_logprobs(weights):
    body = {"prompt": PROMPT, "n_predict": 1, "n_probs": 50, "temperature": 0}
    # Holds the reply to one whole character: the server withholds half of one.
    with serving(weights) as engine:
        reply = call(engine, "/completion", body | {"grammar": 'root ::= "a"'})
    top = reply["completion_probabilities"][0]["top_logprobs"]
    assert len(top) == 50
    return {entry["id"]: entry["logprob"] for entry in top}


def largest_gap(got, expected):
    return max(abs(logprob - expected[token]) for token, logprob in got.items())


@pytest.mark.parametrize(
    "options",
    [{}, {"tie_word_embeddings": True, "num_key_value_heads": 4}, {"shards": 3}, GRANITE, SMOLLM3],
    ids=["grouped heads", "tied", "sharded", "granite", "smollm3"],
)
def test_probabilities_equal_an_independent_forward_pass(tmp_path, options):
    folder = write_checkpoint(tmp_path / "model", **options)
    got = engine_logprobs(get(f"{folder}:F32"))
    assert largest_gap(got, next_token_logprobs(folder, PROMPT)) < 0.02


@pytest.mark.parametrize(
    ("options", "stretch"),
    [
        ({"rope_scaling": LLAMA3_ROPE}, llama3_stretch),
        ({"rope_parameters": LLAMA3_ROPE | {"rope_theta": 90.0}}, llama3_stretch),
        ({"rope_scaling": {"type": "linear", "factor": 4}}, lambda frequency: frequency / 4),
    ],
    ids=["llama3", "rope_parameters", "linear"],
)
def test_rope_scaling_is_applied(tmp_path, options, stretch):
    folder = write_checkpoint(tmp_path / "model", **options)
    got = engine_logprobs(get(f"{folder}:F32"))
    assert largest_gap(got, next_token_logprobs(folder, PROMPT, stretch)) < 0.02
    assert largest_gap(got, next_token_logprobs(folder, PROMPT)) > 0.5


@pytest.mark.parametrize(
    ("quantization", "tolerance"),
    [
        ("f16", 0.001),
        ("bf16", 0),
        ("q8_0", 0.01),
        ("Q5_1", 0.04),
        ("Q5_0", 0.05),
        ("Q4_1", 0.08),
        ("Q4_0", 0.1),
    ],
)
def test_each_quantization_stays_near_full_precision(checkpoint, quantization, tolerance):
    exact = gguf.GGUFReader(get(f"{checkpoint}:F32").path).tensors
    rounded = gguf.GGUFReader(get(f"{checkpoint}:{quantization}").path).tensors
    assert {t.tensor_type.name for t in rounded if "attn_q" in t.name} == {quantization.upper()}
    for before, after in zip(exact, rounded, strict=True):
        error = gguf.dequantize(after.data, after.tensor_type) - before.data
        assert np.linalg.norm(error) <= tolerance * np.linalg.norm(before.data)


def test_rows_that_fill_no_whole_block_stay_in_f16(tmp_path):
    folder = write_checkpoint(tmp_path / "model", intermediate_size=80)
    weights = get(folder)
    kinds = {t.name: t.tensor_type.name for t in gguf.GGUFReader(weights.path).tensors}
    assert (kinds["blk.0.ffn_down.weight"], kinds["blk.0.ffn_up.weight"]) == ("F16", "Q8_0")
    assert largest_gap(engine_logprobs(weights), next_token_logprobs(folder, PROMPT)) < 0.2


@pytest.mark.parametrize("family", FAMILIES)
def test_token_ids_equal_the_tokenizers_own(tmp_path, family):
    folder = write_checkpoint(tmp_path / "model", family=family)
    texts = [*awkward_texts([*SPECIAL, ORDINARY_ADDED], 400, seed=1), "an unmerged word"]
    with serving(get(folder)) as engine:
        assert token_mismatches(engine, folder, texts) == []


@pytest.mark.parametrize("family", FAMILIES)
def test_a_tokenizer_saved_again_by_its_library_converts_alike(tmp_path, family):
    folder = write_checkpoint(tmp_path / "model", family=family)
    before, file = get(folder), folder / "tokenizer.json"
    # Version 1.0 and later write format 2.0; earlier ones spell out every default.
    Tokenizer.from_file(str(file)).save(str(file))
    assert get(folder).digest == before.digest


def test_every_end_token_is_kept(checkpoint):
    (checkpoint / "generation_config.json").write_text('{"eos_token_id": [7, 2, 9]}')
    metadata = read_header(get(checkpoint).path).metadata
    ends = [metadata[f"tokenizer.ggml.{name}_token_id"] for name in ("eos", "eot", "eom")]
    assert ends == [2, 7, 9]


def test_a_template_file_wins_over_the_configuration(checkpoint):
    (checkpoint / "chat_template.jinja").write_text("{{ messages[0].content }} →", "utf-8")
    assert get(checkpoint).chat_template == "{{ messages[0].content }} →"


@pytest.mark.parametrize(
    ("file", "change", "named"),
    [
        ("config.json", {"architectures": ["Qwen2ForCausalLM"]}, "Qwen2ForCausalLM"),
        ("config.json", {"rope_scaling": {"rope_type": "yarn", "factor": 4}}, "yarn"),
        ("config.json", {"rope_scaling": {"rope_type": "llama3", "factor": 4}}, "low_freq_factor"),
        ("config.json", GRANITE | {"logits_scaling": 0}, "logits_scaling"),
        ("config.json", SMOLLM3 | {"no_rope_layers": [1, 0, 1, 0]}, "no_rope_layers"),
        ("config.json", SMOLLM3 | {"use_sliding_window": True}, "use_sliding_window"),
        ("config.json", {"hidden_act": "gelu"}, "gelu"),
        ("config.json", {"attention_bias": True}, "attention_bias"),
        ("config.json", {"quantization_config": {"bits": 4}}, "quantization_config"),
        ("config.json", {"hidden_size": "wide"}, "hidden_size"),
        ("config.json", {"intermediate_size": 128}, "mlp"),
        ("config.json", {"num_hidden_layers": 3}, "lacks the tensor model.layers.2"),
        ("config.json", {"num_hidden_layers": 1}, "model.layers.1"),
        ("config.json", {"vocab_size": 100}, "no row"),
        ("config.json", {"eos_token_id": [3, 4, 5]}, "4 end tokens"),
        ("config.json", {"eos_token_id": 5000}, "end token 5000"),
        ("tokenizer.json", {"pre_tokenizer": {"type": "Metaspace"}}, "Metaspace"),
        ("tokenizer.json", {"version": "3.0"}, "format 3.0"),
        ("tokenizer.json", {"normalizer": {"type": "NFC"}}, "NFC"),
        ("tokenizer.json", {"model": {"type": "Unigram"}}, "Unigram"),
        ("tokenizer.json", {"post_processor": {"type": "BertProcessing"}}, "BertProcessing"),
        ("tokenizer.json", {"added_tokens": [{"id": 1, "content": "<s>", "rstrip": True}]}, "<s>"),
        ("tokenizer_config.json", {"chat_template": None}, "no chat template"),
    ],
)
def test_what_cannot_be_converted_is_refused_by_name(checkpoint, model_cache, file, change, named):
    edit_json(checkpoint / file, lambda content: content.update(change))
    assert named in refusal(checkpoint, Cause.UNSUPPORTED)
    assert {path.name for path in model_cache.glob("models/*/*")} <= {"lock"}


def test_merges_that_sentencepiece_would_not_make_are_refused(tmp_path):
    folder = write_checkpoint(tmp_path / "model", family="sentencepiece")
    edit_json(folder / "tokenizer.json", lambda content: content["model"]["merges"].pop())
    assert "merges" in refusal(folder, Cause.UNSUPPORTED)


def test_integer_tensors_are_refused(checkpoint):
    tensors = load_file(checkpoint / "model.safetensors")
    tensors["lm_head.weight"] = tensors["lm_head.weight"].astype(np.int8)
    save_file(tensors, checkpoint / "model.safetensors")
    assert "lm_head.weight is I8" in refusal(checkpoint, Cause.UNSUPPORTED)


def test_a_missing_or_cut_shard_is_named(tmp_path):
    folder = write_checkpoint(tmp_path / "model", shards=2)
    shard = folder / "model-00002-of-00002.safetensors"
    shard.write_bytes(shard.read_bytes()[:-100])
    assert shard.name in refusal(folder, Cause.MODEL_MISSING)
    shard.unlink()
    assert shard.name in refusal(folder, Cause.MODEL_MISSING)


def test_a_quantization_that_cannot_be_written_lists_those_that_can(checkpoint):
    assert "Q8_0, Q5_1" in refusal(f"{checkpoint}:Q4_K_M", Cause.UNSUPPORTED)
