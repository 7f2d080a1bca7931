from pathlib import Path

import pytest
from huggingface_hub import try_to_load_from_cache

from .tiny import write_checkpoint


@pytest.fixture(autouse=True)
def model_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ASSAY_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def checkpoint(tmp_path):
    return write_checkpoint(tmp_path / "tiny")


@pytest.fixture(scope="session")
def small_checkpoint():
    repository = "HuggingFaceTB/SmolLM2-135M-Instruct"
    cached = try_to_load_from_cache(repository, "model.safetensors")
    if not isinstance(cached, str):
        pytest.skip(f"{repository} is not downloaded; run the tests under scripts/servers")
    return Path(cached).parent
