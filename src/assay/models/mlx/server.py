"""Starts and stops mlx-lm's server."""

import secrets
import tempfile
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Self

from assay.core.encoding import shorten
from assay.core.errors import CallError, Cause, missing_extra
from assay.core.processes.child import Child, ChildEnded
from assay.models.backends.endpoint import Endpoint
from assay.models.mlx.child import start_server


def require_mlx() -> None:
    if find_spec("mlx_lm") is None:
        raise missing_extra("An mlx: model", "mlx")


@dataclass(frozen=True, slots=True)
class MlxServer:
    endpoint: Endpoint
    child: Child

    @classmethod
    async def start(cls, folder: Path) -> Self:
        """Returns once the model in `folder` is loaded."""
        key = secrets.token_urlsafe(32)
        with tempfile.TemporaryFile() as log:
            child = Child(log, {"HF_HUB_OFFLINE": "1"})  # No download without consent.
            try:
                port = await child.call_async(start_server, str(folder), key)
            except Exception as error:
                child.kill()
                log.seek(0)
                said = (
                    log.read().decode(errors="replace") if isinstance(error, ChildEnded) else error
                )
                raise _load_failure(folder, str(said)) from None
        return cls(Endpoint(f"http://127.0.0.1:{port}/v1", key), child)

    @property
    def alive(self) -> bool:
        return self.child.alive

    async def stop(self) -> None:
        await self.endpoint.close()
        self.child.kill()


def _load_failure(folder: Path, log: str) -> CallError:
    last_words = shorten(log.strip().rpartition("\n")[2], 400) or "nothing"
    return CallError(
        Cause.UNSUPPORTED,
        f"mlx-lm could not load {folder}. If the architecture is unknown, upgrade mlx-lm; if "
        f"memory ran out, choose a smaller quantization. It said: {last_words}",
    )
