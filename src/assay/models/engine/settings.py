"""The embedded server's settings. benchmarks/engine.py measures the alternatives."""

import math
import os
import sys

from assay.core.errors import CallError, Cause, InputError
from assay.models.engine.chat_format import with_settable_date
from assay.models.engine.gguf_files import GgufHeader, read_header
from assay.models.engine.machine import read_system_file
from assay.models.engine.tuned import UNTUNED, Tuning, kernels_file
from assay.models.engine.weights import Weights

Settings = dict[str, object]

WITHOUT_SPECULATION: Settings = {"speculative.types": ["COMMON_SPECULATIVE_TYPE_NONE"]}

_LARGEST_DEFAULT_WINDOW = 32_768
_SMALLEST_DEFAULT_WINDOW = 8_192
_KV_BYTES_PER_SLOT = 2 << 30
_WINDOW_STEP = 256
_LLAMA_CPP_DECIDES = -1


def default_slots() -> int:
    """How many requests the engine serves at once unless it is told."""
    # On a CPU, more slots each read a shared prefix again, which costs more than batching saves.
    return 1


def server_settings(
    weights: Weights, *, context: int | None, slots: int, tuning: Tuning = UNTUNED
) -> Settings:
    """Values for xllamacpp's `CommonParams`, by dotted name.

    Those under `without_gpu` apply when the child, which alone loads xllamacpp, finds none.
    `kernels` is a library for the child to load first.
    """
    window = _window(weights, context)
    threads = thread_count()
    if tuning.threads and not os.environ.get("ASSAY_THREADS"):
        threads = min(threads, tuning.threads) if threads > 0 else tuning.threads
    flash_attention = "ENABLED" if tuning.flash_attention else "DISABLED"
    return {
        "kernels": str(kernels_file()) if tuning.native_kernels else None,
        "model.path": str(weights.path),
        "mmproj.path": str(weights.projector or ""),
        "use_jinja": True,
        "chat_template": with_settable_date(weights.chat_template),
        "ctx_shift": False,
        "n_parallel": slots,
        # A pool for each slot, so that no request can take another's room. llama.cpp rounds the
        # pools up, and the limit for each slot then makes the window exact.
        "kv_unified": False,
        "n_ctx": math.ceil(window / _WINDOW_STEP) * _WINDOW_STEP * slots,
        "kv_unified_per_slot": window,
        "n_gpu_layers": _LLAMA_CPP_DECIDES,
        "cpuparams.n_threads": threads,
        "cpuparams_batch.n_threads": threads,
        # Prompts that leave a slot are kept, so that suites may alternate between prefixes.
        "cache_ram_mib": 2048,
        # Where an answer copies 8 tokens of the prompt, the next 16 are checked in one pass.
        "speculative.types": ["COMMON_SPECULATIVE_TYPE_NGRAM_SIMPLE"],
        "speculative.ngram_simple.size_n": 8,
        "speculative.ngram_simple.size_m": 16,
        "without_gpu": {
            "flash_attn_type": f"LLAMA_FLASH_ATTN_TYPE_{flash_attention}",
            "n_ubatch": tuning.batch,
        },
    }


def _window(weights: Weights, context: int | None) -> int:
    if context is None:
        return min(weights.trained_context, _affordable_window(read_header(weights.path)))
    # llama.cpp would quietly shrink the window to the trained one.
    if context > weights.trained_context:
        raise CallError(
            Cause.UNSUPPORTED,
            f"The model was trained on {weights.trained_context:,} tokens, so it cannot have a "
            f"context of {context:,}. Set context to {weights.trained_context} or less.",
        )
    return context


def _affordable_window(header: GgufHeader) -> int:
    """Depends on the model alone, so that a suite overflows on every machine or on none."""
    heads = header.number("attention.head_count") or 1
    head_size = header.number("attention.key_length") or header.number("embedding_length") // heads
    kv_heads = header.number("attention.head_count_kv") or heads
    bytes_per_token = header.number("block_count") * kv_heads * head_size * 4  # F16 keys and values
    window = _LARGEST_DEFAULT_WINDOW
    while window > _SMALLEST_DEFAULT_WINDOW and window * bytes_per_token > _KV_BYTES_PER_SLOT:
        window //= 2
    return window


def thread_count() -> int:
    """One for each physical core that we may use. More threads than that stall each other."""
    if override := os.environ.get("ASSAY_THREADS"):
        if not override.isdecimal() or not 1 <= int(override) <= 512:
            raise InputError(f"ASSAY_THREADS is {override!r}. Set it to a number from 1 to 512.")
        return int(override)
    if sys.platform != "linux":
        return _LLAMA_CPP_DECIDES
    # llama.cpp counts the whole machine's cores, whatever the affinity or a container's quota.
    cores = {
        read_system_file(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
        or str(cpu)
        for cpu in os.sched_getaffinity(0)
    }
    quota, _, period = read_system_file("/sys/fs/cgroup/cpu.max").partition(" ")
    return min(len(cores), max(1, int(quota) // int(period))) if quota.isdecimal() else len(cores)
