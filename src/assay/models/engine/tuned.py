"""What `assay models tune` chose, kept apart for each processor and release of xllamacpp."""

from importlib.metadata import version
from pathlib import Path

import msgspec
from msgspec import Struct

from assay.core.encoding import digest
from assay.core.files.writing import write_json_file
from assay.core.observer import Observer
from assay.core.processes.child import ChildEnded, call_apart
from assay.models.engine import child, machine
from assay.models.engine.cache import cache_folder


class Tuning(Struct, frozen=True, kw_only=True):
    """How the engine computes on a CPU. The defaults hold until the machine is tuned."""

    native_kernels: bool = False
    # Without flash attention, attention's scratch memory grows with the batch.
    batch: int = 128
    # Its rounding can vary with the batch, so that a seeded answer would depend on the prefix
    # that the request before it left in the cache.
    flash_attention: bool = False
    threads: int | None = None  # None: one for each physical core.

    @property
    def engine(self) -> str:
        """The engine's name in results: all that can change how a number is rounded."""
        parts = (
            f"xllamacpp {release()}",
            self.native_kernels and "native kernels",
            self.batch != UNTUNED.batch and f"batch {self.batch}",
            self.flash_attention and "flash attention",
        )
        return ", ".join(part for part in parts if part)


UNTUNED = Tuning()


def release() -> str:
    return version("xllamacpp")


def tuning_folder() -> Path:
    """A cache that is shared or moved has nothing here for another processor."""
    return cache_folder() / "engine" / f"{release()}-{digest(machine.processor())[:12]}"


def kernels_file() -> Path:
    return tuning_folder() / "kernels.so"


def read_tuning() -> Tuning | None:
    try:
        return msgspec.json.decode((tuning_folder() / "tuning.json").read_bytes(), type=Tuning)
    except (OSError, msgspec.DecodeError):
        return None


def write_tuning(tuning: Tuning) -> None:
    write_json_file(tuning_folder() / "tuning.json", tuning)


async def kernels_work() -> bool:
    """Tried in a process of its own, since an instruction that is missing ends the process."""
    try:
        await call_apart(child.load_kernels, str(kernels_file()))
    except (ChildEnded, OSError, AttributeError):
        return False
    return True


async def usable_tuning(observer: Observer) -> Tuning:
    tuning = read_tuning() or UNTUNED
    if tuning.native_kernels and not await kernels_work():
        observer.notice(
            "The engine's native kernels do not work here, so it runs without them. "
            "`assay models tune` builds them again."
        )
        return UNTUNED
    return tuning
