"""What this machine offers the engine: instructions, a GPU, and idle cores."""

import asyncio
import os
import platform
import sys
from contextlib import suppress
from pathlib import Path

from assay.core.processes.child import call_apart
from assay.core.processes.running import run_command
from assay.models.engine import child

# Instructions that llama.cpp has kernels for, and that xllamacpp's wheels are built without.
_BEYOND_THE_WHEEL = {
    "avx512f": "AVX-512",
    "avx_vnni": "AVX-VNNI",
    "amx_int8": "AMX",
    "asimddp": "DotProd",
    "i8mm": "I8MM",
    "sve": "SVE",
}
# One entry for all of AMD's GPUs that ROCm can drive.
_AMD_COMPUTE = Path("/dev/kfd")
_IDLE_AND_WAITING = slice(3, 5)


def read_system_file(path: str) -> str:
    """A file that Linux keeps about the machine. Empty on other systems."""
    if sys.platform != "linux":
        return ""
    try:
        return Path(path).read_text(encoding="utf-8").strip()
    except OSError:
        return ""


def processor() -> dict[str, str]:
    """Its name and instructions."""
    first = read_system_file("/proc/cpuinfo").partition("\n\n")[0]
    pairs = (line.partition(":") for line in first.splitlines())
    said = {key.strip(): value.strip() for key, _, value in pairs}
    return {
        "name": said.get("model name") or said.get("CPU part") or platform.processor(),
        "instructions": said.get("flags") or said.get("Features", ""),
    }


def unused_instructions() -> list[str]:
    """Those that only native kernels would use. None are known outside Linux."""
    present = processor()["instructions"].split()
    return [name for flag, name in _BEYOND_THE_WHEEL.items() if flag in present]


async def installed_gpu() -> str | None:
    """The name of a GPU that has a driver for computing."""
    with suppress(OSError):
        query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
        listed = await run_command(query, seconds=10)
        if not listed.exit_code and (names := listed.stdout.decode(errors="replace").strip()):
            return names.splitlines()[0]
    return "AMD" if _AMD_COMPUTE.exists() else None


async def engine_uses_gpu() -> bool:
    return await call_apart(child.has_gpu)


async def is_busy(seconds: float = 0.3) -> bool:
    """Whether other programs take so much of our cores that timings would mislead."""
    if not (before := _ticks()):
        return False
    await asyncio.sleep(seconds)
    idle, total = (now - then for now, then in zip(_ticks(), before, strict=True))
    return idle < 0.75 * total


def _ticks() -> tuple[int, ...]:
    """The idle and the whole time of the cores that we may use."""
    if sys.platform != "linux":
        return ()
    ours = {f"cpu{number}" for number in os.sched_getaffinity(0)}
    lines = map(str.split, read_system_file("/proc/stat").splitlines())
    cores = [[int(ticks) for ticks in line[1:9]] for line in lines if line[0] in ours]
    return sum(sum(core[_IDLE_AND_WAITING]) for core in cores), sum(map(sum, cores))
