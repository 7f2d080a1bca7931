"""The built-in sandbox, for Linux."""

import os
import shutil
import site
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from assay.core.config import Config
from assay.core.files.scratch import scratch_folder, scratch_folder_of
from assay.core.processes.running import run_command
from assay.runtime.sandbox.base import Limits, NoSandbox, Sandbox
from assay.runtime.sandbox.mounts import Mount, python_paths, venv_paths

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store")
# Never all of /etc, which holds secrets that root can read.
_ETC = ("alternatives", "ld.so.cache", "ld.so.conf", "ld.so.conf.d", "localtime", "passwd", "group")
_DEVICES = ("null", "zero", "full", "random", "urandom", "tty")
_SCRATCH_BYTES = 256 * 2**20
_OR_A_WRAPPER = "name a wrapper such as Docker or Podman under [sandbox] in assay.toml"


class Bubblewrap(Sandbox):
    def __init__(self, config: Config, program: str, usage: str) -> None:
        super().__init__(config)
        self._program = program
        self._usage = usage  # Its --help, which tells which options this version has.
        self._devices: list[Path] = []
        if os.geteuid() == 0:
            self._devices = _own_devices(scratch_folder_of(self))

    def describe(self) -> str:
        return f"bubblewrap ({self._program})"

    def _furniture(self, venv: Path | None) -> list[Path]:
        system = [*map(Path, _SYSTEM), *(Path("/etc", name) for name in _ETC)]
        return [*system, *python_paths(), *(venv_paths(venv) if venv else ())]

    def _environment(self, venv: Path | None) -> Mapping[str, str]:
        first = f"{venv / 'bin'}:" if venv else ""
        return {
            "PATH": f"{first}{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin",
            "HOME": "/tmp",
            "LANG": "C.UTF-8",
            "PYTHONDONTWRITEBYTECODE": "1",
            **({"PYTHONUSERBASE": site.getuserbase()} if site.ENABLE_USER_SITE else {}),
        }

    def _enter(self, mounts: Sequence[Mount], workspace: Path, limits: Limits) -> list[str]:
        argv = [self._program, "--unshare-all", "--unshare-user", "--cap-drop", "ALL"]
        argv += ["--die-with-parent", "--new-session", "--as-pid-1", "--hostname", "sandbox"]
        if "--disable-userns" in self._usage:
            argv.append("--disable-userns")
        argv += ["--proc", "/proc", "--dev", "/dev"]
        for device in self._devices:
            argv += ["--dev-bind", str(device), f"/dev/{device.name}"]
        for scratch in ("/tmp", "/dev/shm"):
            argv += ["--size", str(_SCRATCH_BYTES)] if "--size" in self._usage else []
            argv += ["--tmpfs", scratch]
        sealed = ["/proc", "/dev", "/"]
        for source, path, mode in mounts:
            if mode != "hidden":
                argv += ["--bind" if mode == "rw" else "--ro-bind", str(source), str(path)]
            elif source.is_dir():
                argv += ["--tmpfs", str(path)]
                sealed.append(str(path))
            else:
                argv += ["--ro-bind", os.devnull, str(path)]
        for folder in sealed:
            argv += ["--remount-ro", folder]
        return [*argv, "--chdir", str(workspace), "--"]


def _own_devices(folder: Path) -> list[Path]:
    """Root owns the machine's /dev/null and could change its mode, so it gets twins."""
    try:
        for name in _DEVICES:
            original = Path("/dev", name).stat()
            os.mknod(folder / name, original.st_mode, original.st_rdev)
        (folder / "null").write_bytes(b"")
    except OSError:  # No right to make devices, or a file system that ignores them.
        return []
    return [folder / name for name in _DEVICES]


async def open_bubblewrap(config: Config) -> Sandbox:
    if not sys.platform.startswith("linux"):
        raise NoSandbox(f"There is no built-in sandbox on this system: {_OR_A_WRAPPER}.")
    program = shutil.which("bwrap")
    if program is None:
        raise NoSandbox(
            "There is no sandbox to run commands in. Install bubblewrap "
            f"(apt install bubblewrap, dnf install bubblewrap), or {_OR_A_WRAPPER}."
        )
    program = str(Path(program).absolute())
    try:
        usage = await run_command([program, "--help"], seconds=30)
    except OSError as error:
        raise NoSandbox(f"Cannot start {program}: {error.strerror}. Reinstall it.") from None
    sandbox = Bubblewrap(config, program, usage.stdout.decode(errors="replace"))
    with scratch_folder() as folder:
        trial = await sandbox.run(["echo", "ready"], workspace=folder)
    if trial.stdout.strip() != b"ready":
        raise NoSandbox(
            f"bubblewrap cannot make a sandbox here ({trial.complaint or 'it gave no reason'}). "
            f"Allow it to create user namespaces, or {_OR_A_WRAPPER}."
        )
    return sandbox
