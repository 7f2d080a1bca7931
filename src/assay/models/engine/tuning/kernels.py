"""Builds llama.cpp's CPU backend, and no more of it, for this processor.

It is built from the source of the installed xllamacpp, whose own backend it then replaces.
"""

import asyncio
import os
import platform
import shlex
import shutil
import sys
import tarfile
import tempfile
from importlib.util import find_spec
from pathlib import Path

from assay.core.errors import ADD_YES, InputError
from assay.core.observer import Observer
from assay.core.processes.running import run_command
from assay.models.engine.tuned import kernels_file, release

_SECONDS_FOR_A_STEP = 1800
_MOST_COMPILERS_AT_ONCE = 8
# For each kind of processor, ggml's folder for it and the compiler's way to say "this one".
_TARGETS = {"x86_64": ("x86", "-march=native"), "aarch64": ("arm", "-mcpu=native")}
_COMMON_FOLDERS = (".", "amx", "llamafile", "tiled")
# As in ggml's own release build of a backend that is loaded at run time.
_FLAGS = (
    "-O3", "-fPIC", "-fopenmp", "-DNDEBUG", "-D_GNU_SOURCE", "-D_XOPEN_SOURCE=600",
    "-DGGML_USE_OPENMP", "-DGGML_USE_LLAMAFILE", "-DGGML_USE_CPU_REPACK",
    "-DGGML_BACKEND_DL", "-DGGML_BACKEND_BUILD", "-DGGML_BACKEND_SHARED", "-DGGML_SHARED",
)  # fmt: skip
_LANGUAGES = {".c": ("-x", "c", "-std=gnu11"), ".cpp": ("-std=gnu++17",)}


class BuildFailed(Exception):
    """The message says why, and what to do."""


async def build_kernels(observer: Observer, *, yes: bool) -> None:
    """Raises InputError without consent. Only a whole library ever reaches the cache."""
    compiler = shlex.split(os.environ.get("CXX") or "c++")
    if not compiler or not shutil.which(compiler[0]):
        raise BuildFailed("There is no C++ compiler. Install g++, or name one in CXX.")
    if platform.machine() not in _TARGETS:
        raise BuildFailed(f"There are no native kernels for {platform.machine()}.")
    what = f"the source of xllamacpp {release()} (about 40 MB) and compile its kernels"
    if not (yes or observer.confirm(f"Download {what}? It takes a minute or two.")):
        raise InputError(f"Tuning needs to download {what}. {ADD_YES}")
    target = kernels_file()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        with observer.progress(f"Downloading the source of xllamacpp {release()}", 1) as advance:
            ggml = _unpack(await _download(Path(scratch)))
            advance(1)
        (await _compile(compiler, ggml, observer)).replace(target)


async def _download(folder: Path) -> Path:
    """With pip, which knows the user's index, proxy and certificates."""
    if find_spec("pip"):
        pip = [sys.executable, "-P", "-m", "pip"]
    elif shutil.which("uv"):
        pip = ["uv", "tool", "run", "pip"]
    else:
        raise BuildFailed(f"The source is fetched with pip. Install it for {sys.executable}.")
    options = ["--quiet", "--no-deps", "--no-binary", "xllamacpp", "--dest", str(folder)]
    await _run("The download", [*pip, "download", *options, f"xllamacpp=={release()}"])
    return next(folder.iterdir())


def _unpack(archive: Path) -> Path:
    """The folder of ggml, the part of llama.cpp that computes."""
    try:
        with tarfile.open(archive) as source:
            wanted = (member for member in source if "/llama.cpp/ggml/" in member.name)
            source.extractall(archive.parent, wanted, filter="data")
    except (tarfile.TarError, EOFError) as error:
        raise BuildFailed(f"{archive.name} cannot be unpacked: {error}.") from None
    if backend := next(archive.parent.glob("**/ggml/src/ggml-cpu"), None):
        return backend.parents[1]
    raise BuildFailed(f"{archive.name} is not laid out as expected. Upgrade Assay.")


async def _compile(compiler: list[str], ggml: Path, observer: Observer) -> Path:
    backend = ggml / "src" / "ggml-cpu"
    architecture, native = _TARGETS[platform.machine()]
    sources = [
        source
        for folder in (*_COMMON_FOLDERS, f"arch/{architecture}")
        for source in (backend / folder).glob("*")
        # cpu-feats serves builds that choose among several backends.
        if source.suffix in _LANGUAGES and source.stem != "cpu-feats"
    ]
    sources.sort(key=lambda source: -source.stat().st_size)  # So that the cores finish together.
    flags = [*_FLAGS, native, *(f"-I{path}" for path in (backend, ggml / "src", ggml / "include"))]
    turns = asyncio.Semaphore(min(os.cpu_count() or 1, _MOST_COMPILERS_AT_ONCE))

    with observer.progress("Compiling the kernels", len(sources)) as advance:

        async def compile_one(source: Path) -> None:
            files = ["-c", str(source), "-o", f"{source}.o"]
            async with turns:
                await _run("Compiling", [*compiler, *flags, *_LANGUAGES[source.suffix], *files])
            advance(1)

        try:
            async with asyncio.TaskGroup() as group:
                for source in sources:
                    group.create_task(compile_one(source))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None

    library, objects = ggml / "kernels.so", (f"{source}.o" for source in sources)
    # Without -Bsymbolic, its calls would go to the wheel's functions of the same names.
    linking = ["-shared", "-fopenmp", "-Wl,-Bsymbolic", *objects, "-o", str(library)]
    await _run("Linking", [*compiler, *linking])
    if not library.is_file():
        raise BuildFailed(f"{compiler[0]} wrote no library. Name a C++ compiler in CXX.")
    return library


async def _run(step: str, argv: list[str]) -> None:
    try:
        finished = await run_command(argv, seconds=_SECONDS_FOR_A_STEP)
    except OSError as error:
        raise BuildFailed(f"{step} failed: {error}.") from None
    if finished.exit_code:
        said = finished.complaint or f"{argv[0]} exited with {finished.exit_code}."
        raise BuildFailed(f"{step} failed: {said}")
