"""A model sees through its own projector, and never through a neighbour's."""

import struct
import zlib

import gguf
import pytest

from assay.models.engine.projectors import projector_beside, projector_in_repository

from .support import get
from .tiny import edit_json, write_projector


def write_header(path, name=None):
    writer = gguf.GGUFWriter(path, "clip")
    if name:
        writer.add_name(name)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()


@pytest.mark.parametrize(
    ("model", "neighbours", "expected"),
    [
        ("Eye-2B-Q4_K_M", ["Text-Q4_0", "mmproj-Eye-2B-Q8_0", "mmproj-Eye-2B-f16"], 2),
        ("Eye-2B.Q8_0", ["Eye-2B.mmproj-Q8_0", "mmproj-Eye-9B-f16"], 0),
        ("eye-Q4_0", ["eye-Q8_0", "mmproj-model-f16"], 1),
        ("eye", ["mmproj"], 0),
        ("Text-Q4_0", ["Eye-Q4_0", "mmproj-Eye-f16"], None),
        ("Text-Q4_0", ["Eye-Q4_0", "mmproj-F16"], None),
        ("Text-Q4_0", ["mmproj-Eye-f16"], None),
        ("Eye-2B-Q4_0", ["mmproj-Eye-2B-Instruct-f16"], None),
    ],
)
def test_names_pair_a_file_with_its_projector(tmp_path, model, neighbours, expected):
    paths = [tmp_path / f"{name}.gguf" for name in neighbours]
    for path in (tmp_path / f"{model}.gguf", *paths):
        write_header(path)
    found = projector_beside(tmp_path / f"{model}.gguf")
    assert found == (None if expected is None else paths[expected])


def test_renamed_files_are_paired_by_the_name_inside_them(tmp_path):
    for file, name in {"a": "Eye", "b": "Text", "mmproj": "Eye"}.items():
        write_header(tmp_path / f"{file}.gguf", name)
    assert projector_beside(tmp_path / "a.gguf") == tmp_path / "mmproj.gguf"
    assert projector_beside(tmp_path / "b.gguf") is None


def test_a_repository_gives_the_models_own_projector_or_else_any():
    files = ["mmproj-F32.gguf", "mmproj-F16.gguf", "mmproj-large-Q8_0.gguf", "mmproj.md"]
    assert projector_in_repository("Q4_0/small-Q4_0.gguf", files) == "mmproj-F16.gguf"
    assert projector_in_repository("large-Q4_0.gguf", files) == "mmproj-large-Q8_0.gguf"
    assert projector_in_repository("large-Q4_0.gguf", ["large-Q4_0.gguf"]) is None


def test_the_projector_is_part_of_the_models_identity(tmp_path, checkpoint):
    (model := tmp_path / "eye.gguf").write_bytes(get(checkpoint).path.read_bytes())
    blind = get(model)
    write_header(tmp_path / "mmproj-eye.gguf", "first")
    first = get(model)
    write_header(tmp_path / "mmproj-eye.gguf", "second")
    assert (blind.projector, first.projector) == (None, tmp_path / "mmproj-eye.gguf")
    assert len({blind.digest, first.digest, get(model).digest}) == 3


def one_pixel_png():
    def chunk(content):
        return (
            struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))
        )

    header = b"IHDR" + struct.pack(">IIBBBBB", 1, 1, 8, 2, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress(b"\0\xff\0\0")
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, (header, pixels, b"IEND")))


def test_an_image_reaches_the_model_once_its_projector_is_there(project, checkpoint):
    marks = ["<fake_token_around_image>", "<global-img>", "<row_1_col_1>"]
    added = [{"id": 1190 + n, "content": mark} for n, mark in enumerate(marks)]
    edit_json(checkpoint / "tokenizer.json", lambda content: content["added_tokens"].extend(added))
    project.write("eye.gguf", get(checkpoint).path.read_bytes())
    project.write("red.png", one_pixel_png())
    settings = {"max_tokens": 1, "truncated": "grade", "extra": {"grammar": 'root ::= "a"'}}
    cases = [{"id": "image", "images": ["red.png"]}, {"id": "text"}]
    blind = project.run(model="local:eye.gguf", settings=settings, cases=cases)
    assert blind.cases["image"]["cause"] == "unsupported"
    write_projector(project.path / "mmproj-eye.gguf")
    assert project.run().code == 0, [sample["detail"] for sample in project.samples()]
    read = {sample["id"]: sample["prompt_tokens"] for sample in project.samples()}
    assert read["image"] > read["text"] + 4
