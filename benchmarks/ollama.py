"""Put a real Ollama into the same state for every contestant."""

import os
import time
from collections.abc import Sequence
from urllib.parse import urlsplit

from benchmarks.console import BenchmarkError
from benchmarks.server import fetch

UNLOAD_SECONDS = 60


def address() -> str:
    host = os.environ.get("OLLAMA_HOST", "").rstrip("/")
    if not host:
        raise BenchmarkError("Set OLLAMA_HOST to an idle Ollama, or run under scripts/servers.")
    if "://" in host:
        return host
    return f"http://{host}" if urlsplit(f"//{host}").port else f"http://{host}:11434"


def version(url: str) -> str:
    return str(fetch(f"{url}/api/version")["version"])


def prepare(url: str, models: Sequence[str]) -> None:
    """Load each model once, so that the first contestant does not pay for a cold disk."""
    if missing := set(models) - _listed(f"{url}/api/tags"):
        raise BenchmarkError(f"The Ollama at {url} lacks {', '.join(sorted(missing))}.")
    for model in models:
        fetch(f"{url}/api/chat", {"model": model, "messages": [], "stream": False})


def unload(url: str, models: Sequence[str]) -> None:
    """Unload the models, and their prompt caches with them."""
    for model in _listed(f"{url}/api/ps").intersection(models):
        fetch(f"{url}/api/generate", {"model": model, "keep_alive": 0, "stream": False})
    deadline = time.monotonic() + UNLOAD_SECONDS
    while loaded := _listed(f"{url}/api/ps").intersection(models):
        if time.monotonic() > deadline:
            raise BenchmarkError(f"{', '.join(loaded)} stayed loaded. Is Ollama in use?")
        time.sleep(0.1)


def _listed(url: str) -> set[str]:
    return {model["name"].removesuffix(":latest") for model in fetch(url)["models"]}
