"""Starts and stops the embedded llama.cpp server.

It runs in a child process, so that a crash or a lack of memory there costs one model, not the run.
"""

import asyncio
import os
import secrets
import tempfile
from typing import Self, cast

from assay.core.errors import CallError, Cause
from assay.core.processes.child import Child, ChildEnded
from assay.core.threads import in_background
from assay.models.engine.child import load_seconds_and_memory, start_server
from assay.models.engine.settings import (
    WITHOUT_SPECULATION,
    Settings,
    default_slots,
    server_settings,
)
from assay.models.engine.tuned import UNTUNED, Tuning
from assay.models.engine.weights import Weights
from assay.models.serving import Footprint

_LOG_TAIL_BYTES = 1500
_WARNINGS_AND_ERRORS = 2


class Engine:
    """A running server that speaks llama-server's API at `url` to whoever holds `key`."""

    def __init__(self, child: Child, url: str, key: str, slots: int) -> None:
        self._child = child
        self.url = url
        self.key = key
        self.slots = slots

    @classmethod
    async def start(
        cls,
        weights: Weights,
        *,
        context: int | None,
        slots: int | None,
        tuning: Tuning = UNTUNED,
        guesses_ahead: bool = True,
    ) -> Self:
        """Serve `weights` to `slots` requests at once, each with a window of `context` tokens."""
        slots = slots or default_slots()
        if not weights.path.is_file():
            raise CallError(Cause.MODEL_MISSING, f"{weights.path} is gone. Run the command again.")
        settings = await asyncio.to_thread(
            server_settings, weights, context=context, slots=slots, tuning=tuning
        )
        return await cls.launch(settings if guesses_ahead else settings | WITHOUT_SPECULATION)

    @classmethod
    async def launch(cls, settings: Settings) -> Self:
        """Start a server with exactly these settings, and wait until it has loaded the model."""
        key = secrets.token_urlsafe(32)
        private = {
            "hostnames": ["127.0.0.1"],
            "port": 0,
            "api_keys": [key],
            "ui": False,
            "verbosity": _WARNINGS_AND_ERRORS,
        }
        with tempfile.TemporaryFile() as log:
            child = Child(log)
            try:
                url = await child.call_async(start_server, settings | private)
            except Exception as error:
                child.kill()
                log.seek(max(0, log.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES))
                tail = log.read().decode(errors="replace").replace(key, "[key]").strip()
                raise CallError(
                    Cause.UNSUPPORTED,
                    f"llama.cpp could not load {settings['model.path']} ({error}). If memory ran "
                    "out, set a smaller context or choose a smaller quantization; if the "
                    f"architecture is unknown, upgrade xllamacpp. Its log ends:\n{tail}",
                ) from None
        return cls(child, url, key, cast(int, settings["n_parallel"]))

    @property
    def alive(self) -> bool:
        return self._child.alive

    async def footprint(self) -> Footprint:
        try:
            seconds, memory = await self._child.call_async(load_seconds_and_memory)
        except (ChildEnded, OSError):
            return Footprint()
        return Footprint(load_seconds=seconds, memory_bytes=memory)

    async def stop(self) -> None:
        """End the server at once: it has nothing to save. Stopping it again does nothing."""
        await in_background(self._child.kill)  # Unlike an executor, it works as Python exits.
