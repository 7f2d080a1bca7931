"""Starts and stops mlx-lm's server."""

import os
import secrets
import sys
import tempfile
from asyncio.subprocess import Process
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Self

from assay.core.encoding import shorten, to_json
from assay.core.errors import CallError, Cause, missing_extra
from assay.core.processes.running import end_group, start_group
from assay.models.backends.endpoint import Endpoint

_CHILD = Path(__file__).with_name("child.py")


def require_mlx() -> None:
    if find_spec("mlx_lm") is None:
        raise missing_extra("An mlx: model", "mlx")


@dataclass(frozen=True, slots=True)
class Server:
    endpoint: Endpoint
    process: Process

    @classmethod
    async def start(cls, folder: Path) -> Self:
        """Returns once the model in `folder` is loaded."""
        key = secrets.token_urlsafe(32)
        with tempfile.TemporaryFile() as log:
            process = await start_group(
                [sys.executable, "-P", str(_CHILD)],
                stderr=log,
                env=os.environ | {"HF_HUB_OFFLINE": "1"},  # No download without consent.
            )
            assert process.stdin and process.stdout
            try:
                process.stdin.write(to_json({"folder": folder, "key": key}) + b"\n")
                if port := (await process.stdout.readline()).strip():
                    return cls(Endpoint(f"http://127.0.0.1:{int(port)}/v1", key), process)
                await process.wait()
                log.seek(0)
                raise _load_failure(folder, log.read().decode(errors="replace"))
            except BaseException:
                await end_group(process)
                raise

    @property
    def alive(self) -> bool:
        return self.process.returncode is None

    async def stop(self) -> None:
        await self.endpoint.close()
        await end_group(self.process)


def _load_failure(folder: Path, log: str) -> CallError:
    last_words = shorten(log.strip().rpartition("\n")[2], 400) or "nothing"
    return CallError(
        Cause.UNSUPPORTED,
        f"mlx-lm could not load {folder}. If the architecture is unknown, upgrade mlx-lm; if "
        f"memory ran out, choose a smaller quantization. It said: {last_words}",
    )
