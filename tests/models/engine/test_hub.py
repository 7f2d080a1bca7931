"""Repositories, against a hub on loopback."""

import hashlib
import threading
import traceback

import gguf
import huggingface_hub
import pytest
from huggingface_hub import constants

from assay.core.errors import CallError, Cause, InputError
from assay.models.engine.gguf_files import choose

from .fake_hub import REPOSITORY, FakeHub
from .support import Listener, call, get, refusal, serving
from .tiny import edit_json, write_checkpoint

TOKEN = "hf_madeUpForThisTest"
FILES = [
    "README.md",
    "mmproj-m-F16.gguf",
    "m.mmproj-Q8_0.gguf",
    "imatrix_data.gguf",
    "m-IQ4_XS.gguf",
    "m-Q4_K.gguf",
    "m.q4_k_m.gguf",
    "m-Q4_0.gguf",
    "m-Q4_0_4_8.gguf",
    "m-Q2_K.gguf",
    "m-UD-Q2_K.gguf",
    "m-BF16.gguf",
    "Q6_K/m-00002-of-00002.gguf",
    "Q6_K/m-00001-of-00002.gguf",
    "m-q5_0.gguf",
    "m-q5_0-00001-of-00002.gguf",
    "m-q5_0-00002-of-00002.gguf",
    "m-Q3_K_S-00001-of-00002.gguf",
    "small-Q5_1.gguf",
    "large-Q5_1.gguf",
]


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with FakeHub() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        # The library derives its download address from the endpoint once, when it is imported.
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, server.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        assert huggingface_hub.hf_hub_url(REPOSITORY, "file").startswith(server.url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setenv("HF_TOKEN", TOKEN)
        yield server
        server.shutdown()
        huggingface_hub.close_session()


@pytest.fixture
def gguf_hub(hub, checkpoint):
    content = get(checkpoint).path.read_bytes()
    hub.files = dict.fromkeys(["m-Q8_0.gguf", "m-Q4_K_M.gguf"], content)
    return hub


def publish(hub, folder):
    hub.files |= {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("quantization", "expected"),
    [
        (None, ["m.q4_k_m.gguf"]),
        ("Q4_K", ["m-Q4_K.gguf"]),
        ("Q4_0", ["m-Q4_0.gguf"]),
        ("IQ4_XS", ["m-IQ4_XS.gguf"]),
        ("Q2_K", ["m-Q2_K.gguf"]),
        ("UD-Q2_K", ["m-UD-Q2_K.gguf"]),
        ("Q6_K", ["Q6_K/m-00001-of-00002.gguf", "Q6_K/m-00002-of-00002.gguf"]),
        ("Q5_0", ["m-q5_0.gguf"]),
        ("LARGE-Q5_1", ["large-Q5_1.gguf"]),
    ],
)
def test_a_quantization_selects_exactly_its_files(quantization, expected):
    assert choose(REPOSITORY, FILES, quantization) == expected


@pytest.mark.parametrize(
    ("quantization", "said"),
    [
        ("F16", "one of: BF16, IQ4_XS, Q2_K, Q3_K_S, Q4_0, "),
        ("Q8_0", "has no Q8_0 file"),
        ("Q3_K", "has no Q3_K file"),
        ("Q3_K_S", "lacks m-Q3_K_S-00002-of-00002.gguf"),
        ("Q5_1", "large-Q5_1, small-Q5_1"),
    ],
)
def test_no_near_miss_is_taken(quantization, said):
    with pytest.raises(CallError, match=said):
        choose(REPOSITORY, FILES, quantization)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["model.gguf", "mmproj.gguf"], "model.gguf"),
        (["m-F16.gguf", "m-Q8_0.gguf", "m-Q2_K.gguf"], "m-Q8_0.gguf"),
        (["m-BF16.gguf", "m-Q8_0.gguf", "m-UD-Q4_K_XL.gguf"], "m-UD-Q4_K_XL.gguf"),
        (["m-Q8_0.gguf", "m-UD-Q4_K_M.gguf", "m-UD-Q4_K_XL.gguf"], "m-UD-Q4_K_M.gguf"),
        (["m-BF16.gguf", "mtp-m-Q8_0.gguf", "MTP/m-Q4_0-MTP.gguf"], "m-BF16.gguf"),
        (["m-Q8_0.gguf", "m-mtp-Q4_K_M.gguf", "dflash-m-Q4_K_M.gguf"], "m-Q8_0.gguf"),
        (["m-mtp-kl-Q8_0.gguf", "mtp-m-mtp-kl-Q8_0.gguf"], "m-mtp-kl-Q8_0.gguf"),
    ],
)
def test_the_default_without_q4_k_m(files, expected):
    assert choose(REPOSITORY, files, None) == [expected]


def test_a_drafter_is_no_quantization_and_ud_may_be_left_out():
    files = ["m-UD-Q4_K_XL.gguf", "mtp-m-Q8_0.gguf"]
    assert choose(REPOSITORY, files, "Q4_K_XL") == ["m-UD-Q4_K_XL.gguf"]
    with pytest.raises(CallError, match=r"has no Q8_0 file.*one of: UD-Q4_K_XL\."):
        choose(REPOSITORY, files, "Q8_0")


def test_only_the_wanted_file_is_fetched_after_asking(gguf_hub, capfd):
    listener = Listener(answer=True)
    weights = get(f"{REPOSITORY}:q8_0", yes=False, observer=listener)
    content = gguf_hub.files["m-Q8_0.gguf"]
    assert gguf_hub.downloaded == ["m-Q8_0.gguf"]
    assert weights.digest == f"sha256:{hashlib.sha256(content).hexdigest()}"
    assert listener.questions == [f"Download {REPOSITORY} ({round(len(content) / 1000)} kB)?"]
    assert listener.bars[0] == (f"Downloading {REPOSITORY}", len(content), len(content))
    assert capfd.readouterr() == ("", "")
    assert not any("agent/" in agent or "torch" in agent for _, agent in gguf_hub.requests)


@pytest.mark.parametrize("answer", [None, False])
def test_nothing_is_fetched_without_consent(gguf_hub, answer):
    with pytest.raises(InputError, match=r"download of \d+ kB.* add --yes to agree\.$"):
        get(REPOSITORY, yes=False, observer=Listener(answer))
    assert gguf_hub.downloaded == []


def test_yes_states_the_size_and_asks_nothing(gguf_hub):
    listener = Listener(answer=False)
    assert get(REPOSITORY, observer=listener).path.name == "m-Q4_K_M.gguf"
    assert listener.questions == []
    assert "kB" in listener.notices[0]


def test_a_warm_start_does_not_call_the_hub(gguf_hub):
    first = get(REPOSITORY)
    gguf_hub.requests.clear()
    assert get(REPOSITORY, yes=False) == first
    assert gguf_hub.requests == []


def test_files_in_the_hubs_cache_need_no_consent(gguf_hub):
    assert get(REPOSITORY) == get(f"{REPOSITORY}:Q4_K_M", yes=False)
    assert gguf_hub.downloaded == ["m-Q4_K_M.gguf"]


def test_a_deleted_download_is_fetched_again(gguf_hub):
    get(REPOSITORY).path.resolve().unlink()
    assert get(REPOSITORY).path.is_file()
    assert gguf_hub.downloaded == ["m-Q4_K_M.gguf"] * 2


def test_a_projector_is_fetched_with_its_model(gguf_hub):
    gguf_hub.files |= dict.fromkeys(["mmproj-m-F32.gguf", "mmproj-m-F16.gguf"], b"x" * 500_000)
    listener = Listener(answer=True)
    assert get(REPOSITORY, yes=False, observer=listener).projector.name == "mmproj-m-F16.gguf"
    assert gguf_hub.downloaded == ["m-Q4_K_M.gguf", "mmproj-m-F16.gguf"]
    size = sum(len(gguf_hub.files[file]) for file in gguf_hub.downloaded)
    assert listener.questions == [f"Download {REPOSITORY} ({round(size / 1000)} kB)?"]


@pytest.mark.parametrize(("first", "second"), [("", ":Q8_0"), (":q8_0", "")])
def test_the_default_conversion_is_made_once_under_both_names(hub, checkpoint, first, second):
    publish(hub, checkpoint)
    converted = get(REPOSITORY + first)
    hub.requests.clear()
    assert get(REPOSITORY + second) == converted
    assert hub.requests == []
    assert get(f"{REPOSITORY}:Q4_0").digest != converted.digest


def test_a_default_gguf_is_not_taken_for_q8_0(gguf_hub):
    assert [get(REPOSITORY + name).path.name for name in ("", ":Q8_0")] == [
        "m-Q4_K_M.gguf",
        "m-Q8_0.gguf",
    ]


def test_a_moved_cache_needs_no_hub_and_no_conversion(hub, checkpoint, model_cache, monkeypatch):
    publish(hub, checkpoint)
    before = get(REPOSITORY)
    moved = model_cache.rename(model_cache.with_name("moved"))
    monkeypatch.setenv("ASSAY_CACHE", str(moved))
    hub.requests.clear()
    after = get(REPOSITORY)
    assert (after.digest, after.path.is_relative_to(moved)) == (before.digest, True)
    assert hub.requests == []


def test_a_split_model_is_fetched_whole_and_served(hub, checkpoint, tmp_path):
    whole = get(f"{checkpoint}:F32")
    reader = gguf.GGUFReader(whole.path)
    writer = gguf.GGUFWriter(tmp_path / "m-F32.gguf", "llama", split_max_tensors=12)
    for name, field in reader.fields.items():
        if not name.startswith("GGUF.") and name != "general.architecture":
            writer.add_key_value(name, field.contents(), *field.types)
    for tensor in reader.tensors:
        writer.add_tensor(tensor.name, tensor.data)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    hub.files = {f"F32/{p.name}": p.read_bytes() for p in sorted(tmp_path.glob("m-F32-*"))}

    weights = get(REPOSITORY)
    assert len(hub.downloaded) == 2
    assert weights.parameters == whole.parameters
    assert weights.digest == f"sha256:{hashlib.sha256(b''.join(hub.files.values())).hexdigest()}"
    with serving(weights) as engine:
        assert call(engine, "/v1/models")["data"][0]["meta"]["n_params"] == whole.parameters


def test_safetensors_are_fetched_without_their_neighbours(hub, tmp_path):
    folder = write_checkpoint(tmp_path / "sharded", shards=2)
    publish(hub, folder)
    wanted = set(hub.files)
    hub.files |= dict.fromkeys(["consolidated.safetensors", "onnx/config.json", "model.bin"], b"x")
    assert get(REPOSITORY).digest == get(folder).digest
    assert set(hub.downloaded) == wanted


def test_another_architecture_is_refused_before_its_weights_are_fetched(hub, checkpoint):
    edit_json(checkpoint / "config.json", lambda c: c.update(architectures=["GemmaForCausalLM"]))
    publish(hub, checkpoint)
    assert "GemmaForCausalLM" in refusal(REPOSITORY, Cause.UNSUPPORTED)
    assert "model.safetensors" not in hub.downloaded


def test_a_repository_without_usable_weights_is_refused(hub):
    hub.files = {"config.json": b"{}", "pytorch_model.bin": b"x"}
    assert "neither a GGUF" in refusal(REPOSITORY, Cause.UNSUPPORTED)


@pytest.mark.parametrize(
    ("where", "status", "code", "cause", "said"),
    [
        ("/api/", 401, "RepoNotFound", Cause.MODEL_MISSING, "spelling"),
        ("/api/", 403, "", Cause.AUTH, "HF_TOKEN"),
        ("/api/", 500, "", Cause.UNREACHABLE, "HTTP 500"),
        ("/resolve/", 403, "GatedRepo", Cause.AUTH, "Accept its terms"),
        ("/resolve/", 403, "", Cause.AUTH, "HTTP 403"),
    ],
)
def test_refusals_have_a_cause_and_never_the_token(gguf_hub, where, status, code, cause, said):
    gguf_hub.refusal = (where, status, code)
    with pytest.raises(CallError, match=said) as raised:
        get(REPOSITORY)
    assert raised.value.cause == cause
    assert TOKEN not in "".join(traceback.format_exception(raised.value))


def test_a_hub_that_is_down_is_unreachable(hub):
    hub.shutdown()
    hub.server_close()
    assert "Check the connection" in refusal(REPOSITORY, Cause.UNREACHABLE)


def test_offline_mode_is_named(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert "HF_HUB_OFFLINE" in refusal(REPOSITORY, Cause.UNREACHABLE)
    assert hub.requests == []
