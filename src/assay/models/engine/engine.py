"""Starts and stops the embedded llama.cpp server.

It runs in a child process, so that a crash or a lack of memory there costs one model, not the run.
"""

import asyncio
import json
import os
import secrets
import subprocess
import sys
import tempfile
import weakref
from contextlib import suppress
from pathlib import Path
from typing import IO, Self, cast

from assay.core.errors import CallError, Cause
from assay.core.processes.reaper import Guard
from assay.models.engine.tuning import Settings, default_slots, server_settings
from assay.models.engine.weights import Weights

_CHILD = Path(__file__).with_name("child.py")
_LOG_TAIL_BYTES = 1500
_WARNINGS_AND_ERRORS = 2


class Engine:
    """A running server that speaks llama-server's API at `url` to whoever holds `key`."""

    def __init__(self, slots: int) -> None:
        self.url = ""
        self.key = secrets.token_urlsafe(32)
        self.slots = slots
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed by _end)
        # While it loads, llama.cpp holds the lock that the child needs to notice our end.
        guard = Guard()
        # Not asyncio's subprocess, which is bound to one event loop; an engine may outlive it.
        self._process = subprocess.Popen(
            [sys.executable, "-P", str(_CHILD)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            # Out of reach of the terminal's Ctrl-C: the parent decides when the engine ends.
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            **guard.options,
        )
        self._end = weakref.finalize(self, _end, self._process, self._log, guard)

    @classmethod
    async def start(cls, weights: Weights, *, context: int | None, slots: int | None) -> Self:
        """Serve `weights` to `slots` requests at once, each with a window of `context` tokens."""
        slots = slots or default_slots()
        if not weights.path.is_file():
            raise CallError(Cause.MODEL_MISSING, f"{weights.path} is gone. Run the command again.")
        settings = await asyncio.to_thread(server_settings, weights, context=context, slots=slots)
        return await cls.launch(settings)

    @classmethod
    async def launch(cls, settings: Settings) -> Self:
        """Start a server with exactly these settings, and wait until it has loaded the model."""
        engine = cls(cast(int, settings["n_parallel"]))
        try:
            engine.url = await asyncio.to_thread(engine._handshake, settings)
            if not engine.url:
                raise engine._load_failure(settings["model.path"])
        except BaseException:
            engine._end()
            raise
        return engine

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    async def stop(self) -> None:
        """End the server at once: it has nothing to save. Stopping it again does nothing."""
        self._process.kill()
        await asyncio.to_thread(self._end)

    def _handshake(self, settings: Settings) -> str:
        """The server's address, or nothing if it ended first."""
        private = {
            "hostnames": ["127.0.0.1"],
            "port": 0,
            "api_keys": [self.key],
            "ui": False,
            "verbosity": _WARNINGS_AND_ERRORS,
        }
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        with suppress(OSError):  # The child has died already, and its log says why.
            requests.write(json.dumps(settings | private).encode() + b"\n")
            requests.flush()
        url = str(answers.readline().decode().strip())
        if not url:
            self._process.wait()
        return url

    def _load_failure(self, model: object) -> CallError:
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES))
        tail = self._log.read().decode(errors="replace").replace(self.key, "[key]").strip()
        return CallError(
            Cause.UNSUPPORTED,
            f"llama.cpp could not load {model} (exit status {self._process.returncode}). "
            "If memory ran out, set a smaller context or choose a smaller quantization; if the "
            f"architecture is unknown, upgrade xllamacpp. Its log ends:\n{tail}",
        )


def _end(process: subprocess.Popen[bytes], log: IO[bytes], guard: Guard) -> None:
    # Leaving the process's context closes its pipes and reaps it.
    with suppress(OSError), log, process:
        process.kill()
        guard.release()
