"""Tiny Llama checkpoints with random weights, and what a correct engine computes from them."""

import json
import random
import string
from collections import Counter
from functools import cache
from pathlib import Path

import gguf
import ml_dtypes
import numpy as np
from safetensors.numpy import load_file, save_file

TEMPLATE = (
    "{% for m in messages %}<s>{{ m.role }} says {{ m.content }}</s>{% endfor %}"
    "{% if add_generation_prompt %}<s>assistant says {% endif %}"
)
SPECIAL = ["<unk>", "<s>", "</s>"]
ORDINARY_ADDED = "<think>"
LLAMA3_SPLIT = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}|"
    r" ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
AWKWARD = [
    "",
    " ",
    "The quick brown fox isn't here; they'LL say it's FINE.",
    "1234567 3.14159 -0.5e10 1,000,000 ٣٤٥ ½ ² Ⅳ 2026-01-02",
    "a  b   c        d \t\t e   ",
    "   leading, and before a digit:   7",
    "one\r\ntwo\r\n\r\n\tthree\n\n\n \n",
    "👍🏽 👨‍👩‍👧 🇯🇵 ❤️ 🫠",
    "日本語のテキスト、中文。한국어 ไทย",
    "e\u0301 é n\u0303 Z\u0351\u0327a\u0308 हिन्दी",
    "\x00 \x01\x02 a\x04b \x1b[0m \x7f \x1c\x1d \x85",
    "no\u00a0break \u2003em \u200bzero \ufeffmark \u2028line \u3000wide",
    "def f(x):\n    return {'a': x ** 2}  # ok?!\n",
]


def awkward_texts(special: list[str], count: int, seed: int) -> list[str]:
    """The fixed samples, the special tokens in context, and seeded mixtures of their pieces."""
    chance = random.Random(seed)
    fixed = AWKWARD + [f"{token}a {token} b\n{token}{token}{token[:-1]}" for token in special]

    def piece() -> str:
        if chance.random() < 0.1:
            return chance.choice([*special, chr(chance.randrange(0x530))])
        text = chance.choice(AWKWARD[1:])
        start = chance.randrange(len(text))
        return text[start : start + chance.randint(1, 8)]

    return fixed + ["".join(piece() for _ in range(chance.randint(1, 12))) for _ in range(count)]


@cache
def tokenizer_json(family: str) -> str:
    """A tokenizer.json laid out as those of the published models of `family` are."""
    described = _sentencepiece(family) if "sentencepiece" in family else _byte_level(family)
    model = described["model"]
    tokens = dict.fromkeys([*SPECIAL, *model["vocab"], ORDINARY_ADDED])
    model |= {"type": "BPE", "vocab": {token: index for index, token in enumerate(tokens)}}
    plain = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    described["added_tokens"] = [
        {"id": model["vocab"][token], "content": token, "special": token in SPECIAL, **plain}
        for token in [*SPECIAL, ORDINARY_ADDED]
    ]
    if family in ("llama3", "sentencepiece"):
        single = [
            {"SpecialToken": {"id": "<s>", "type_id": 0}},
            {"Sequence": {"id": "A", "type_id": 0}},
        ]
        described["post_processor"] = {
            "type": "TemplateProcessing",
            "single": single,
            "pair": [*single, {"Sequence": {"id": "B", "type_id": 1}}],
            "special_tokens": {"<s>": {"id": "<s>", "ids": [1], "tokens": ["<s>"]}},
        }
    return json.dumps({"version": "1.0", **described})


def _learn(spell, alphabet: list[str]) -> dict:
    """Frequent runs of characters as tokens, with a merge for each way to cut each of them.

    They ignore word boundaries, so only the right pre-tokenizer gives the right ids.
    """
    text = spell("".join(awkward_texts([], 300, seed=0)))
    runs = Counter(text[at : at + size] for size in (2, 3, 4) for at in range(len(text) - size))
    known = [run for run, _ in runs.most_common() if set(run) <= set(alphabet)]
    pieces = dict.fromkeys([*alphabet, *known[:700]])
    cuts = [(piece[:at], piece[at:]) for piece in pieces for at in range(1, len(piece))]
    return {"vocab": list(pieces), "merges": [cut for cut in cuts if set(cut) <= pieces.keys()]}


def _byte_level(family: str) -> dict:
    visible = [byte for byte in range(256) if chr(byte).isprintable() and byte != 32]
    hidden = [byte for byte in range(256) if byte not in visible]
    letters = {b: chr(b) for b in visible} | {b: chr(256 + at) for at, b in enumerate(hidden)}
    model = _learn(lambda text: "".join(letters[b] for b in text.encode()), [*letters.values()])
    # A word that no merge reaches, as in Llama 3: only `ignore_merges` finds it.
    model["vocab"].append("Ġunmerged")
    split = {"pattern": {"Regex": LLAMA3_SPLIT}, "behavior": "Isolated", "invert": False}
    first = {
        "gpt2": [],
        "smollm": [{"type": "Digits", "individual_digits": True}],
        "llama3": [{"type": "Split", **split}],
    }[family]
    options = {"add_prefix_space": False, "trim_offsets": True, "use_regex": family != "llama3"}
    last = {"type": "ByteLevel", **options}
    return {
        "model": model | {"ignore_merges": family == "llama3"},
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": [*first, last]},
        "decoder": last,
    }


def _sentencepiece(family: str) -> dict:
    alphabet = [*"▁é日本語\u0301", *string.ascii_letters, *string.digits, *string.punctuation]
    model = _learn(lambda text: text.replace(" ", "▁"), alphabet)
    model["vocab"][:0] = [f"<0x{byte:02X}>" for byte in range(256)]
    steps = [{"type": "Prepend", "prepend": "▁"}] if family == "sentencepiece" else []
    steps.append({"type": "Replace", "pattern": {"String": " "}, "content": "▁"})
    return {
        "model": model | {"unk_token": "<unk>", "byte_fallback": True, "fuse_unk": True},
        "normalizer": {"type": "Sequence", "normalizers": steps},
    }


def write_checkpoint(folder: Path, *, family="smollm", shards=1, seed=0, **overrides) -> Path:
    config = {
        "architectures": ["LlamaForCausalLM"],
        "vocab_size": 1200,
        "hidden_size": 64,
        "intermediate_size": 96,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "head_dim": 32,
        "max_position_embeddings": 1024,
        "rms_norm_eps": 1e-5,
        "rope_theta": 500.0,
        "tie_word_embeddings": False,
    } | overrides
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(tokenizer_json(family), encoding="utf-8")
    (folder / "tokenizer_config.json").write_text(
        json.dumps({"bos_token": "<s>", "eos_token": "</s>", "chat_template": TEMPLATE})
    )
    tensors = _random_tensors(config, seed)
    if shards == 1:
        save_file(tensors, folder / "model.safetensors")
        return folder
    files = {
        name: f"model-{index % shards + 1:05}-of-{shards:05}.safetensors"
        for index, name in enumerate(tensors)
    }
    for file in set(files.values()):
        save_file({name: tensors[name] for name in files if files[name] == file}, folder / file)
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": files}))
    return folder


def write_projector(path: Path) -> None:
    """A vision encoder of one layer, laid out as SmolVLM's is, for the checkpoint above."""
    width, patch, side = 32, 4, 16
    writer = gguf.GGUFWriter(path, "clip")
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type("idefics3")
    for key, number in {
        "projection_dim": 64,
        "image_size": side,
        "preproc_image_size": side,
        "patch_size": patch,
        "embedding_length": width,
        "feed_forward_length": 2 * width,
        "block_count": 1,
        "attention.head_count": 1,
        "projector.scale_factor": 2,
    }.items():
        writer.add_uint32(f"clip.vision.{key}", number)
    writer.add_vision_attention_layernorm_eps(1e-6)
    writer.add_vision_image_mean([0.5] * 3)
    writer.add_vision_image_std([0.5] * 3)
    shapes = {
        "mm.model.fc": (64, 4 * width),
        "v.patch_embd": (width, 3, patch, patch),
        "v.position_embd": ((side // patch) ** 2, width),
        "v.blk.0.ffn_up": (2 * width, width),
        "v.blk.0.ffn_down": (width, 2 * width),
        **{f"v.blk.0.{name}": (width,) for name in ("ln1", "ln2")},
        **{f"v.blk.0.attn_{name}": (width, width) for name in ("q", "k", "v", "out")},
    }
    chance = np.random.default_rng(0)
    for name, shape in shapes.items():
        writer.add_tensor(f"{name}.weight", chance.normal(0, 0.1, shape).astype(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def edit_json(path: Path, change) -> None:
    content = json.loads(path.read_bytes())
    change(content)
    path.write_text(json.dumps(content))


def _random_tensors(config: dict, seed: int) -> dict[str, np.ndarray]:
    width, inner, head = config["hidden_size"], config["intermediate_size"], config["head_dim"]
    queries, keys = config["num_attention_heads"] * head, config["num_key_value_heads"] * head
    shapes = {"model.embed_tokens": (config["vocab_size"], width), "model.norm": (width,)}
    if not config["tie_word_embeddings"]:
        shapes["lm_head"] = (config["vocab_size"], width)
    layer = {
        "input_layernorm": (width,),
        "post_attention_layernorm": (width,),
        "self_attn.q_proj": (queries, width),
        "self_attn.k_proj": (keys, width),
        "self_attn.v_proj": (keys, width),
        "self_attn.o_proj": (width, queries),
        "mlp.gate_proj": (inner, width),
        "mlp.up_proj": (inner, width),
        "mlp.down_proj": (width, inner),
    }
    for index in range(config["num_hidden_layers"]):
        shapes |= {f"model.layers.{index}.{name}": shape for name, shape in layer.items()}
    chance = np.random.default_rng(seed)
    return {
        f"{name}.weight": chance.normal(len(shape) == 1, 0.15, shape).astype(ml_dtypes.bfloat16)
        for name, shape in shapes.items()
    }


def next_token_logprobs(folder: Path, tokens: list[int], stretch=lambda frequency: frequency):
    """Llama's forward pass over the safetensors, sharing no code with the converter.

    `stretch` is the rope scaling, applied to each rotary frequency.
    """
    config = json.loads((folder / "config.json").read_text())
    weights = {
        name.removesuffix(".weight").removeprefix("model."): tensor.astype(np.float64)
        for file in folder.glob("*.safetensors")
        for name, tensor in load_file(file).items()
    }
    size, count = config["head_dim"], len(tokens)
    theta = config.get("rope_parameters", config)["rope_theta"]
    angles = np.outer(range(count), [stretch(theta ** (-i / size)) for i in range(0, size, 2)] * 2)

    def norm(x, name):
        return x / np.sqrt((x**2).mean(-1, keepdims=True) + config["rms_norm_eps"]) * weights[name]

    def heads(x, name):
        split = (x @ weights[name].T).reshape(count, -1, size).swapaxes(0, 1)
        return split.repeat(config["num_attention_heads"] // len(split), axis=0)

    def rotate(x):
        first, second = np.split(x, 2, axis=-1)
        return x * np.cos(angles) + np.concatenate([-second, first], -1) * np.sin(angles)

    state = weights["embed_tokens"][tokens] * config.get("embedding_multiplier", 1)
    residual = config.get("residual_multiplier", 1)
    for index in range(config["num_hidden_layers"]):
        layer = f"layers.{index}"
        x = norm(state, f"{layer}.input_layernorm")
        q, k, v = (heads(x, f"{layer}.self_attn.{name}_proj") for name in "qkv")
        if "no_rope_layers" not in config or config["no_rope_layers"][index]:
            q, k = rotate(q), rotate(k)
        scores = q @ k.swapaxes(1, 2) * config.get("attention_multiplier", size**-0.5)
        scores = np.tril(np.exp(scores))
        mixed = (scores / scores.sum(-1, keepdims=True) @ v).swapaxes(0, 1).reshape(count, -1)
        state = state + residual * mixed @ weights[f"{layer}.self_attn.o_proj"].T
        x = norm(state, f"{layer}.post_attention_layernorm")
        gate, up = (x @ weights[f"{layer}.mlp.{name}_proj"].T for name in ("gate", "up"))
        state = (
            state
            + residual * (gate / (1 + np.exp(-gate)) * up) @ weights[f"{layer}.mlp.down_proj"].T
        )
    logits = norm(state[-1], "norm") @ weights.get("lm_head", weights["embed_tokens"]).T
    logits /= config.get("logits_scaling", 1)
    return logits - np.log(np.exp(logits).sum())
