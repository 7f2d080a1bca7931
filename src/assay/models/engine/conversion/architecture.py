"""Llama and its near relatives: sizes, rotary embedding and tensors, in GGUF's terms."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import gguf
import msgspec
import numpy as np
from numpy.typing import NDArray

from assay.models.engine.conversion.checkpoint import Json, UnconvertibleError, read_json

Size = Annotated[int, msgspec.Meta(gt=0)]
Factor = Annotated[float, msgspec.Meta(gt=0)]

_LLAMA3_ROPE = ("factor", "low_freq_factor", "high_freq_factor", "original_max_position_embeddings")
_ROPE_NUMBERS = {"default": (), "linear": ("factor",), "llama3": _LLAMA3_ROPE}


@dataclass(frozen=True, slots=True, kw_only=True)
class Family:
    """How an architecture differs from Llama, whose tensors it shares."""

    # What llama.cpp calls it, which is also `model_type` in config.json.
    name: str
    # What transformers assumes where config.json is silent.
    defaults: Json = field(default_factory=dict)
    # Settings that llama.cpp has built in, so that a checkpoint must agree with them.
    fixed: Json = field(default_factory=dict)
    # Factors in config.json, and the GGUF keys that hold them.
    scales: Mapping[str, str] = field(default_factory=dict)
    # Every layer whose number is a multiple of this has no rotary embedding.
    layers_without_rope: int | None = None


FAMILIES = {
    "LlamaForCausalLM": Family(name="llama"),
    "GraniteForCausalLM": Family(
        name="granite",
        scales={
            "attention_multiplier": "attention.scale",
            "embedding_multiplier": "embedding_scale",
            "residual_multiplier": "residual_scale",
            "logits_scaling": "logit_scale",
        },
    ),
    "SmolLM3ForCausalLM": Family(
        name="smollm3",
        defaults={
            "max_position_embeddings": 32_768,
            "num_key_value_heads": 4,
            "rope_theta": 2_000_000.0,
            "tie_word_embeddings": True,
        },
        fixed={"no_rope_layer_interval": 4, "use_sliding_window": False},
        layers_without_rope=4,
    ),
}
_FIXED_FOR_ALL = {
    "hidden_act": "silu",
    "attention_bias": False,
    "mlp_bias": False,
    "rope_interleaved": False,
    "partial_rotary_factor": 1,
    "quantization_config": None,
}


@dataclass(frozen=True, slots=True)
class Tensor:
    source: str
    name: str
    shape: tuple[int, ...]
    rotary_heads: int = 0


class Architecture(msgspec.Struct, frozen=True):
    """The fields of config.json that shape the computation, with transformers' Llama defaults."""

    family: Family
    vocab_size: Size
    hidden_size: Size
    intermediate_size: Size
    num_hidden_layers: Size
    num_attention_heads: Size
    num_key_value_heads: Size | None = None
    head_dim: Size | None = None
    max_position_embeddings: Size = 2048
    rms_norm_eps: float = 1e-6
    tie_word_embeddings: bool = False
    rope_theta: float = 10_000.0
    rope_scaling: Json | None = None
    rope_parameters: Json | None = None
    no_rope_layers: list[int] | None = None
    attention_multiplier: Factor = 1.0
    embedding_multiplier: Factor = 1.0
    residual_multiplier: Factor = 1.0
    logits_scaling: Factor = 1.0

    @property
    def kv_heads(self) -> int:
        return self.num_key_value_heads or self.num_attention_heads

    @property
    def head_size(self) -> int:
        return self.head_dim or self.hidden_size // self.num_attention_heads

    @property
    def rope(self) -> Json:
        """The rotary settings, which transformers has spelled in three ways."""
        given = self.rope_scaling or self.rope_parameters or {}
        return {"rope_theta": self.rope_theta, "rope_type": given.get("type", "default"), **given}

    def describe(self, writer: gguf.GGUFWriter) -> None:
        writer.add_vocab_size(self.vocab_size)
        writer.add_context_length(self.max_position_embeddings)
        writer.add_embedding_length(self.hidden_size)
        writer.add_feed_forward_length(self.intermediate_size)
        writer.add_block_count(self.num_hidden_layers)
        writer.add_head_count(self.num_attention_heads)
        writer.add_head_count_kv(self.kv_heads)
        writer.add_key_length(self.head_size)
        writer.add_value_length(self.head_size)
        writer.add_layer_norm_rms_eps(self.rms_norm_eps)
        writer.add_rope_dimension_count(self.head_size)
        writer.add_rope_freq_base(self.rope["rope_theta"])
        if self.rope["rope_type"] == "linear":
            writer.add_rope_scaling_type(gguf.RopeScalingType.LINEAR)
            writer.add_rope_scaling_factor(self.rope["factor"])
        for setting, key in self.family.scales.items():
            writer.add_float32(f"{self.family.name}.{key}", getattr(self, setting))

    def rope_divisors(self) -> NDArray[np.float32] | None:
        """For Llama 3's scaling, what each rotary frequency is divided by."""
        if self.rope["rope_type"] != "llama3":
            return None
        factor, low, high, original = (self.rope[key] for key in _LLAMA3_ROPE)
        frequencies = self.rope["rope_theta"] ** -(np.arange(0, self.head_size, 2) / self.head_size)
        turns = original * frequencies / (2 * np.pi)
        # Fast rotations are kept, slow ones are stretched by `factor`, and the rest are blended.
        kept = np.clip((turns - low) / (high - low), 0, 1)
        return np.asarray(1 / (kept + (1 - kept) / factor), dtype=np.float32)

    def tensors(self) -> Iterator[Tensor]:
        width, inner = self.hidden_size, self.intermediate_size
        queries, keys = self.num_attention_heads * self.head_size, self.kv_heads * self.head_size
        yield Tensor("model.embed_tokens.weight", "token_embd.weight", (self.vocab_size, width))
        for layer in range(self.num_hidden_layers):
            for source, name, shape, heads in (
                ("input_layernorm", "attn_norm", (width,), 0),
                ("self_attn.q_proj", "attn_q", (queries, width), self.num_attention_heads),
                ("self_attn.k_proj", "attn_k", (keys, width), self.kv_heads),
                ("self_attn.v_proj", "attn_v", (keys, width), 0),
                ("self_attn.o_proj", "attn_output", (width, queries), 0),
                ("post_attention_layernorm", "ffn_norm", (width,), 0),
                ("mlp.gate_proj", "ffn_gate", (inner, width), 0),
                ("mlp.up_proj", "ffn_up", (inner, width), 0),
                ("mlp.down_proj", "ffn_down", (width, inner), 0),
            ):
                yield Tensor(
                    f"model.layers.{layer}.{source}.weight",
                    f"blk.{layer}.{name}.weight",
                    shape,
                    heads,
                )
        yield Tensor("model.norm.weight", "output_norm.weight", (width,))
        if not self.tie_word_embeddings:
            yield Tensor("lm_head.weight", "output.weight", (self.vocab_size, width))


def read_architecture(folder: Path) -> Architecture:
    config = read_json(folder / "config.json", Json)
    family = _family_of(config)
    for key, usual in (_FIXED_FOR_ALL | family.fixed).items():
        if config.get(key) not in (None, usual):
            raise UnconvertibleError(f"its config.json sets {key} to {config[key]!r}")
    try:
        model = msgspec.convert(family.defaults | config | {"family": family}, Architecture)
    except msgspec.ValidationError as error:
        raise UnconvertibleError(f"its config.json is not as expected ({error})") from error
    _check_rope(model.rope)
    if (step := family.layers_without_rope) and model.no_rope_layers:
        built_in = [int(layer % step > 0) for layer in range(1, model.num_hidden_layers + 1)]
        if model.no_rope_layers[: len(built_in)] != built_in:
            raise UnconvertibleError(f"its no_rope_layers do not leave out one layer in {step}")
    return model


def _family_of(config: Json) -> Family:
    names = config.get("architectures") or [config.get("model_type")]
    for architecture, family in FAMILIES.items():
        if names in ([architecture], [family.name]):
            return family
    raise UnconvertibleError(
        f"its architecture is {', '.join(map(str, names))}, not one of {', '.join(FAMILIES)}"
    )


def _check_rope(rope: Json) -> None:
    kind = str(rope["rope_type"])
    if kind not in _ROPE_NUMBERS:
        raise UnconvertibleError(f"its rope scaling is {kind!r}, neither linear nor llama3")
    if rope.get("partial_rotary_factor", 1) != 1:
        raise UnconvertibleError("its rope settings have a partial_rotary_factor")
    for key in ("rope_theta", *_ROPE_NUMBERS[kind]):
        if not isinstance(rope.get(key), int | float):
            raise UnconvertibleError(f"its {kind} rope settings lack {key}")
