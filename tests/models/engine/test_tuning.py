"""`assay models tune`, and the engine that it leaves, whatever goes wrong."""

import io
import json
import subprocess
import tarfile

import pytest
from msgspec import structs

from assay.core.errors import CallError, Cause
from assay.models.engine import machine, tuned
from assay.models.engine.settings import server_settings
from assay.models.engine.tuned import UNTUNED, Tuning
from assay.models.engine.tuning import kernels, tune
from assay.models.engine.tuning.trials import EngineTrial

from .support import get

NATIVE = Tuning(native_kernels=True)
SOUND = EngineTrial(prompt_speed=40, generation_speed=20, predictions=[{1: -0.1}], repeatable=True)
SHORT_ANSWER = {"max_tokens": 3, "truncated": "grade", "extra": {"grammar": "root ::= [a-z]{3}"}}


def answering(value):
    async def answer(*arguments, **options):
        return value

    return answer


@pytest.fixture(autouse=True)
def idle_machine(monkeypatch):
    processor = {"name": "Recent", "instructions": "avx2 avx512f"}
    monkeypatch.setattr(machine, "processor", lambda: processor)
    monkeypatch.setattr(machine, "is_busy", answering(False))
    monkeypatch.setattr(machine, "installed_gpu", answering(None))
    monkeypatch.setattr(machine, "engine_uses_gpu", answering(False))
    monkeypatch.setattr(tune, "thread_count", lambda: 2)
    monkeypatch.delenv("ASSAY_THREADS", raising=False)
    return processor


@pytest.fixture
def trials(monkeypatch, checkpoint):
    """What differs from SOUND, or is raised, for the tunings listed."""
    get(checkpoint)
    differences = {}

    async def run_trial(weights, tuning):
        if isinstance(difference := differences.get(tuning, {}), Exception):
            raise difference
        return structs.replace(SOUND, **difference)

    monkeypatch.setattr(tune, "run_trial", run_trial)
    return differences


@pytest.fixture
def built(monkeypatch):
    place_kernels(b"")
    monkeypatch.setattr(tuned, "kernels_work", answering(True))


def place_kernels(content):
    tuned.kernels_file().parent.mkdir(parents=True, exist_ok=True)
    tuned.kernels_file().write_bytes(content)


def engine_of_a_run(project, checkpoint):
    ran = project.run(model=f"local:{checkpoint}", settings=SHORT_ANSWER)
    assert ran.code == 0, ran
    [model] = ran.json["models"].values()
    return model["server_version"], ran.err


def advice(project):
    found = project.assay("doctor", "--json").json["machine"]
    return {f["check"]: f["fix"] for f in found if f["check"] in ("engine", "gpu")}


def test_with_no_instructions_to_gain_it_measures_and_needs_no_compiler(
    project, checkpoint, idle_machine, monkeypatch
):
    idle_machine["instructions"] = "avx2"
    monkeypatch.setenv("CXX", "no-such-compiler")
    get(checkpoint)
    ran = project.assay("models", "tune", "--json")
    measured = {m["change"]: m for m in ran.json["measurements"]}
    assert (ran.code, ran.json["model"]) == (0, "tiny-Q8_0")
    assert [*measured] == ["untuned", "batch 64", "batch 512", "flash attention", "1 of 2 threads"]
    assert all(m["prompt_speed"] > 1 and m["generation_speed"] > 1 for m in measured.values())
    assert engine_of_a_run(project, checkpoint)[0] == ran.json["engine"]
    assert advice(project) == {"engine": None}


def test_only_what_is_right_repeatable_and_clearly_faster_is_kept(project, trials, built):
    trials[NATIVE] = {"prompt_speed": 100, "predictions": [{1: -0.2}]}
    trials[structs.replace(NATIVE, batch=64)] = {"prompt_speed": 104}
    trials[best := structs.replace(NATIVE, batch=512)] = {"prompt_speed": 140}
    trials[structs.replace(best, flash_attention=True)] = {"prompt_speed": 900, "repeatable": False}
    trials[structs.replace(best, threads=1)] = {"prompt_speed": 900, "predictions": [{2: -0.1}]}
    ran = project.assay("models", "tune")
    assert (ran.code, tuned.read_tuning()) == (0, best)
    assert "native kernels, batch 512" in ran.out
    assert project.assay("models", "tune", "--reset").code == 0
    assert not tuned.tuning_folder().exists()


def test_timings_of_a_busy_machine_change_no_setting(project, trials, built, monkeypatch):
    monkeypatch.setattr(machine, "is_busy", answering(True))
    trials[NATIVE] = {"prompt_speed": 30}
    trials[structs.replace(NATIVE, threads=1)] = {"prompt_speed": 900}
    assert "when the machine is idle" in project.assay("models", "tune").out
    assert tuned.read_tuning() == NATIVE


@pytest.mark.parametrize(
    ("trial", "code"),
    [
        ({"prompt_speed": 100, "predictions": [{1: -9.0}]}, 1),
        (CallError(Cause.UNREACHABLE, "It crashed."), 1),
        ({"prompt_speed": 20}, 0),
    ],
    ids=["wrong", "crashing", "slower"],
)
def test_kernels_that_are_no_better_are_not_used(project, trials, built, trial, code):
    trials[NATIVE] = trial
    assert project.assay("models", "tune").code == code
    assert tuned.read_tuning() == UNTUNED


def test_nothing_is_downloaded_or_built_without_consent(project, trials):
    ran = project.assay("models", "tune")
    assert (ran.code, "--yes" in ran.err) == (2, True)
    assert not tuned.tuning_folder().exists()
    assert "local:" in project.assay("models", "tune", "ollama:phi").err


@pytest.mark.parametrize(
    ("compiler", "source", "said"),
    [
        ("no-such-compiler", b"", "no C++ compiler"),
        ("true", b"", "wrote no library"),
        ("c++", b"#error broken source", "broken source"),
        ("c++", b"int no_backend;", "cannot load them"),
        ("c++", None, "The download failed"),
    ],
)
def test_a_failed_build_says_why_and_leaves_a_working_engine(
    project, checkpoint, trials, monkeypatch, compiler, source, said
):
    async def download(folder):
        member = tarfile.TarInfo("x/thirdparty/llama.cpp/ggml/src/ggml-cpu/ops.cpp")
        member.size = len(source)
        with tarfile.open(folder / "x.tar.gz", "w:gz") as archive:
            archive.addfile(member, io.BytesIO(source))
        return folder / "x.tar.gz"

    monkeypatch.setenv("CXX", compiler)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("UV_OFFLINE", "1")
    if source is not None:
        monkeypatch.setattr(kernels, "_download", download)
    ran = project.assay("models", "tune", "--yes")
    assert (ran.code, said in ran.out) == (1, True), ran
    assert [path.name for path in tuned.tuning_folder().iterdir()] == ["tuning.json"]
    assert engine_of_a_run(project, checkpoint)[0] == UNTUNED.engine


def test_another_processor_does_not_see_this_ones_tuning(project, checkpoint, idle_machine):
    tuned.write_tuning(Tuning(batch=64))
    assert engine_of_a_run(project, checkpoint)[0].endswith("batch 64")
    idle_machine["instructions"] = "avx2"
    assert engine_of_a_run(project, checkpoint)[0] == UNTUNED.engine


@pytest.mark.parametrize("damage", ["missing", "garbage", "illegal instruction"])
def test_kernels_that_do_not_run_are_left_out_and_not_claimed(project, checkpoint, damage):
    tuned.write_tuning(NATIVE)
    if damage == "garbage":
        place_kernels(b"\x7fELF and no more")
    elif damage == "illegal instruction":
        compile_c = ["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", tuned.kernels_file()]
        subprocess.run(compile_c, input=b"void ggml_backend_init() {__builtin_trap();}", check=True)
    engine, said = engine_of_a_run(project, checkpoint)
    assert (engine, "assay models tune" in said) == (UNTUNED.engine, True)
    assert "assay models tune" in advice(project)["engine"]


def test_tuned_threads_give_way_to_the_user_and_to_the_cores_at_hand(checkpoint, monkeypatch):
    def threads(count):
        settings = server_settings(
            get(checkpoint), context=256, slots=1, tuning=Tuning(threads=count)
        )
        return settings["cpuparams.n_threads"]

    assert (threads(1), threads(500)) == (1, threads(None))
    monkeypatch.setenv("ASSAY_THREADS", "3")
    assert threads(1) == 3


def test_doctor_names_a_gpu_only_while_it_is_unused(project, monkeypatch):
    monkeypatch.setattr(machine, "installed_gpu", answering("NVIDIA A10"))
    assert "CUDA" in advice(project)["gpu"]
    monkeypatch.setattr(machine, "engine_uses_gpu", answering(True))
    assert advice(project) == {"gpu": None}


@pytest.mark.live
def test_real_kernels_are_built_once_and_agree_with_the_wheel(
    project, small_checkpoint, monkeypatch
):
    monkeypatch.setattr(machine, "is_busy", answering(True))  # So that speed decides nothing.
    monkeypatch.setattr(tune, "_changes", tuple)
    ran = project.assay("models", "tune", f"local:{small_checkpoint}:Q4_0", "--yes", "--json")
    print(json.dumps(ran.json["measurements"]))
    assert (ran.code, tuned.read_tuning()) == (0, NATIVE), ran
    assert engine_of_a_run(project, f"{small_checkpoint}:Q4_0")[0] == NATIVE.engine
    assert advice(project) == {"engine": None}
    monkeypatch.setenv("CXX", "no-such-compiler")
    assert project.assay("models", "tune").code == 0
