"""Each probe aims at a file or port that the test made."""

import os
import shutil
import socket
import sys
from pathlib import Path

import pytest

from assay.core.config import Config
from assay.core.errors import InputError
from assay.core.threads import block_on
from assay.runtime.sandbox.base import Limits, NoSandbox
from assay.runtime.sandbox.opening import open_sandbox

pytestmark = pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not installed")


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "ws").mkdir()
    return tmp_path / "ws"


@pytest.fixture
def run(workspace, monkeypatch):
    monkeypatch.delenv("ASSAY_HOME", raising=False)
    sandbox = block_on(open_sandbox(Config(root=workspace)))
    return lambda *argv, **options: block_on(sandbox.run(argv, workspace=workspace, **options))


def python(code):
    return sys.executable, "-c", code


def test_our_python_works_with_its_packages(run, workspace):
    code = "import assay, pytest; open('made', 'w').write(input()); exit(7)"
    assert run(*python(code), stdin=b"hello").exit_code == 7
    assert (workspace / "made").read_text() == "hello"
    assert run("no-such-program").exit_code == 127


def test_files_variables_and_ports_outside_are_out_of_reach(run, workspace, monkeypatch):
    (workspace / ".assay").mkdir()
    for path in (workspace.parent / "outside", workspace / ".assay/ledger"):
        path.write_text("hush")
    monkeypatch.setenv("SHOP_TOKEN", "hush")
    script = "cat ../outside .assay/ledger /proc/*/environ; env; echo x > ../outside"
    assert b"hush" not in run("sh", "-c", script).stdout
    assert (workspace.parent / "outside").read_text() == "hush"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        code = f"import socket; socket.create_connection({listener.getsockname()})"
        assert b"ConnectionRefusedError" in run(*python(code)).stderr


def test_read_only_paths_cannot_be_changed_or_swapped(run, workspace):
    inside, outside = workspace / "tests/unit/test.py", workspace.parent / "data"
    inside.parent.mkdir(parents=True)
    for path in (inside, outside):
        path.write_text("kept")
    script = (
        f"mv tests old; mkdir -p tests/unit; echo x | tee {inside} {outside} >&2; cat {outside}"
    )
    assert run("sh", "-c", script, read_only=[inside, outside]).stdout == b"kept"
    assert inside.read_text() == outside.read_text() == "kept"
    assert run("touch", "made", writable=False).exit_code == 1


def test_root_is_not_handed_the_machines_own_devices(run):
    if os.geteuid():
        pytest.skip("only root owns them")
    status = Path(os.devnull).stat()
    shown = run("stat", "--format=%d %i", os.devnull).stdout.split()
    assert [*map(int, shown)] not in ([], [status.st_dev, status.st_ino])


def test_the_limit_on_processes_holds_even_for_root(run):
    code = "import os, time\nfor _ in range(60):\n  os.fork() or time.sleep(60)\ntime.sleep(60)"
    finished = run(*python(code), limits=Limits(processes=10))
    assert finished.stopped_for is None
    assert b"more than 10 processes" in finished.stderr or b"BlockingIOError" in finished.stderr


@pytest.mark.parametrize(
    "code",
    [
        "b'x' * (200 << 20)",
        "m = mmap.mmap(-1, 200 << 20); [m.write(b'x' * 2**20) for _ in range(200)]",
        "os.fork(); os.fork(); kept = b'x' * (40 << 20)",
    ],
    ids=["one process", "shared", "in total"],
)
def test_the_limit_on_memory_holds(run, code):
    code = f"import mmap, os, time; {code}; time.sleep(60)"
    finished = run(*python(code), limits=Limits(memory_bytes=100 * 2**20))
    assert finished.stopped_for is None
    assert b"memory" in finished.stderr.lower()


def test_time_output_and_files_are_limited(run, workspace):
    script = "kill -STOP 1; kill -9 1; sleep 60"
    assert run("sh", "-c", script, limits=Limits(seconds=0.3)).stopped_for == "time"
    flood = run("yes", limits=Limits(output_bytes=1000))
    assert (flood.stopped_for, len(flood.stdout)) == ("output", 1000)
    run("sh", "-c", "yes > big", limits=Limits(file_bytes=4096))
    assert (workspace / "big").stat().st_size == 4096


def test_nothing_outlives_the_command(run):
    assert run("sh", "-c", "setsid sleep 600 & echo started").stopped_for is None


def test_without_bubblewrap_the_error_gives_the_fix(workspace, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(NoSandbox, match="Install bubblewrap"):
        block_on(open_sandbox(Config(root=workspace)))


def wrapper(tmp_path, without=""):
    """A wrapper in Docker's manner, made of bubblewrap."""
    script = tmp_path / "wrap.py"
    script.write_text(
        "import os, sys\n"
        "words = iter(sys.argv[1:])\n"
        "argv = ['bwrap']\n"
        "for word in words:\n"
        "    if word == '--volume':\n"
        "        source, path, mode = next(words).split(':')\n"
        "        argv += ['--bind' if mode == 'rw' else '--ro-bind', source, path]\n"
        "    else:\n"
        "        argv.append(word)\n"
        "os.execvp('bwrap', argv)\n"
    )
    shown = ("/usr", "/lib", "/lib64", "/bin", sys.base_prefix)
    words = [sys.executable, str(script), "--unshare-pid", "--as-pid-1", "--unshare-net"]
    words += ["--clearenv", "--proc", "/proc", "--dev", "/dev"]
    words += [word for path in shown for word in ("--ro-bind-try", path, path)]
    words += ["{mounts}", "--chdir", "{workspace}"]
    return {
        "wrapper": [word for word in words if word != without],
        "python": os.path.realpath(sys.executable),
    }


def test_a_sound_wrapper_is_used(tmp_path, workspace):
    sandbox = block_on(open_sandbox(Config(root=tmp_path, sandbox=wrapper(tmp_path))))
    finished = block_on(sandbox.run(python("print(6 * 7)"), workspace=workspace))
    assert finished.stdout == b"42\n"
    assert "self-test" in sandbox.describe()


@pytest.mark.parametrize(
    ("without", "breach"),
    [("--unshare-net", "ports"), ("--clearenv", "environment"), ("{mounts}", "needs the word")],
)
def test_a_leaky_wrapper_is_refused(tmp_path, without, breach):
    with pytest.raises(NoSandbox, match=breach):
        block_on(open_sandbox(Config(root=tmp_path, sandbox=wrapper(tmp_path, without))))


def test_a_wrapper_that_confines_nothing_is_refused(tmp_path):
    table = {"wrapper": ["env"], "python": sys.executable}
    with pytest.raises(NoSandbox, match=r"read files outside.*write outside"):
        block_on(open_sandbox(Config(root=tmp_path, sandbox=table)))
    with pytest.raises(InputError, match="Did you mean 'wrapper'"):
        block_on(open_sandbox(Config(root=tmp_path, sandbox={"wraper": ["env"]})))
