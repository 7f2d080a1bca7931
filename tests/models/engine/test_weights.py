"""Paths, the cache, and what happens when processes meet or die."""

import hashlib
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import gguf
import pytest
from safetensors.numpy import load_file

from assay.core.errors import Cause

from .support import Listener, get, refusal
from .tiny import TEMPLATE, write_checkpoint

OBTAIN = """
import contextlib, pathlib, sys
from assay.models.engine.weights import obtain
from assay.core.observer import Observer

class Reporter(Observer):
    def notice(self, text):
        print(text, flush=True)

    @contextlib.contextmanager
    def progress(self, label, total, unit):
        print(label, flush=True)
        yield lambda amount: sys.stdin.read()  # Stalls mid-work until the test closes the pipe.

print(obtain(sys.argv[1], base=pathlib.Path(), yes=False, observer=Reporter()).digest)
print(sorted({"numpy", "gguf", "huggingface_hub", "xllamacpp"} & sys.modules.keys()))
"""


@contextmanager
def obtaining(source):
    command = [sys.executable, "-c", OBTAIN, str(source)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        try:
            yield run
        finally:
            run.kill()


def test_weights_describe_the_file_served(checkpoint, model_cache):
    listener = Listener()
    weights = get(checkpoint, observer=listener)
    tensors = load_file(checkpoint / "model.safetensors")
    assert weights.path.is_relative_to(model_cache)
    assert weights.digest == f"sha256:{hashlib.sha256(weights.path.read_bytes()).hexdigest()}"
    assert weights.parameters == sum(tensor.size for tensor in tensors.values())
    assert (weights.trained_context, weights.chat_template) == (1024, TEMPLATE)
    assert [done == total > 0 for _, total, done in listener.bars] == [True, True]


def test_the_digest_depends_on_the_weights_alone(tmp_path, checkpoint):
    assert get(write_checkpoint(tmp_path / "copy", shards=2)).digest == get(checkpoint).digest
    assert get(write_checkpoint(tmp_path / "other", seed=1)).digest != get(checkpoint).digest


def test_paths_start_from_the_base_or_from_home(tmp_path, checkpoint, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert get("tiny", base=tmp_path) == get("~/tiny:q8_0") == get(checkpoint)


def test_a_gguf_file_is_served_where_it_is(tmp_path, checkpoint):
    converted = get(checkpoint)
    path = shutil.copy(converted.path, tmp_path / "tiny:latest")
    weights = get("tiny:latest", base=tmp_path)
    assert (weights.path, weights.digest) == (path, converted.digest)
    assert "Remove ':F16'" in refusal(f"{path}:F16", Cause.UNSUPPORTED)


@pytest.mark.parametrize("kind", ["folder", "file"])
def test_a_warm_start_does_no_work_and_loads_no_heavy_library(checkpoint, kind):
    source = checkpoint if kind == "folder" else get(checkpoint).path
    digest = get(source).digest
    with obtaining(source) as run:
        assert run.communicate()[0].splitlines() == [digest, "[]"]


def test_a_changed_folder_is_converted_again(checkpoint):
    before, status = get(checkpoint), (checkpoint / "model.safetensors").stat()
    other = write_checkpoint(checkpoint.with_name("other"), seed=1)
    shutil.copyfile(other / "model.safetensors", checkpoint / "model.safetensors")
    os.utime(checkpoint / "model.safetensors", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert get(checkpoint).digest == get(other).digest != before.digest
    assert not before.path.exists()


def test_a_changed_file_is_hashed_again(tmp_path, checkpoint):
    path = shutil.copy(get(checkpoint).path, tmp_path / "model.gguf")
    before = get(path)
    shutil.copy(get(f"{checkpoint}:F16").path, path)
    assert get(path).digest != before.digest


@pytest.mark.parametrize("pattern", ["*.gguf", "record.json"])
def test_a_damaged_cache_repairs_itself(checkpoint, pattern):
    before = get(checkpoint)
    content = before.path.read_bytes()
    next(before.path.parent.glob(pattern)).write_bytes(b"{")
    assert get(checkpoint) == before
    assert before.path.read_bytes() == content


def test_a_killed_conversion_leaves_nothing_that_counts(tmp_path, checkpoint, model_cache):
    with obtaining(checkpoint) as run:
        assert run.stdout.readline().startswith("Converting")
    assert list(model_cache.glob("models/*/draft"))
    assert not list(model_cache.glob("models/*/*.gguf"))
    assert get(checkpoint).digest == get(write_checkpoint(tmp_path / "copy")).digest
    assert not list(model_cache.glob("models/*/draft"))


def test_a_second_process_waits_and_converts_nothing(checkpoint):
    with obtaining(checkpoint) as first:
        assert first.stdout.readline().startswith("Converting")
        with obtaining(checkpoint) as second:
            assert second.stdout.readline().startswith("Waiting for another process")
            digest = first.communicate()[0].splitlines()[-2]
            assert second.communicate()[0].splitlines() == [digest, "[]"]


@pytest.mark.parametrize("source", ["", "nothing", "models/nothing.gguf", "./a/b", "~nobody-x/a"])
def test_a_missing_path_is_not_taken_for_a_repository(source):
    assert "no such file or folder" in refusal(source, Cause.MODEL_MISSING)


def test_a_folder_without_weights_is_named(tmp_path):
    assert "holds no .safetensors" in refusal(tmp_path, Cause.MODEL_MISSING)


@pytest.mark.parametrize(
    "content", [b"", b"version https://git-lfs", b"GGUF\3\0\0\0" + b"\xff" * 99]
)
def test_a_file_that_is_not_gguf_is_refused(tmp_path, content):
    (tmp_path / "model.gguf").write_bytes(content)
    assert "not a GGUF file" in refusal(tmp_path / "model.gguf", Cause.UNSUPPORTED)


def test_a_gguf_without_a_chat_template_is_refused(tmp_path):
    writer = gguf.GGUFWriter(tmp_path / "base.gguf", "llama")
    writer.add_context_length(512)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()
    assert "no chat template" in refusal(tmp_path / "base.gguf", Cause.UNSUPPORTED)


def test_a_missing_part_is_named(tmp_path):
    (first := tmp_path / "m-00001-of-00002.gguf").touch()
    assert "m-00002-of-00002.gguf" in refusal(first, Cause.MODEL_MISSING)


def test_an_unwritable_cache_names_the_way_out(checkpoint, model_cache):
    model_cache.write_text("a file, not a folder")
    assert "ASSAY_CACHE" in refusal(checkpoint, Cause.MODEL_MISSING)
