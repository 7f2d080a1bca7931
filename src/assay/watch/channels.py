"""Telling the operator: a command, a webhook, or both."""

import asyncio
import os
import shlex

from assay.core.encoding import to_json
from assay.core.errors import CallError, InputError
from assay.core.processes.running import run_command
from assay.models.backends.http import Connection
from assay.models.references import checked_url
from assay.watch.state import Notice

_SECONDS = 30


class Channels:
    def __init__(self, command: str | None, webhook: str | None) -> None:
        self._command = command
        self._webhook = webhook and checked_url(webhook)
        try:
            shlex.split(command or "")
        except ValueError as error:
            raise InputError(f"--on-alert is not a command: {error}.") from None

    @property
    def addresses(self) -> dict[str, str]:
        """Where each channel that is in use leads."""
        channels = {"command": self._command, "webhook": self._webhook}
        return {channel: address for channel, address in channels.items() if address}

    def owed(self, kind: str) -> list[str]:
        """The command is for alerts alone, since it may page someone. The webhook hears all."""
        is_alert = kind in ("regression", "outage")
        return [channel for channel in self.addresses if is_alert or channel == "webhook"]

    async def deliver(self, notice: Notice) -> list[str]:
        """Try each channel that is owed. One that fails, or is not in use, stays owed."""
        problems = {}
        if self._command and "command" in notice.owed_to:
            problems["command"] = await _run(self._command, notice)
        if self._webhook and "webhook" in notice.owed_to:
            problems["webhook"] = await _post(self._webhook, notice)
        notice.owed_to = [channel for channel in notice.owed_to if problems.get(channel, True)]
        return [
            f"The {channel} did not take the {notice.kind} notice ({problem}). "
            "It is tried again after the next cycle."
            for channel, problem in problems.items()
            if problem
        ]


async def _run(command: str, notice: Notice) -> str | None:
    """The alert goes to standard input, so that no word of a model's reaches the shell."""
    about = {"KIND": notice.kind, "STAMP": notice.stamp, "FILE": notice.file}
    environment = os.environ | {f"ASSAY_ALERT_{name}": value for name, value in about.items()}
    shell = ["cmd", "/c"] if os.name == "nt" else ["/bin/sh", "-c"]
    finished = await run_command(
        [*shell, command], seconds=_SECONDS, stdin=notice.text.encode(), env=environment
    )
    if finished.stopped_for:
        return f"it was stopped for its {finished.stopped_for}"
    said = finished.complaint
    return f"exit code {finished.exit_code} {said}".strip() if finished.exit_code else None


async def _post(url: str, notice: Notice) -> str | None:
    """A webhook's URL is its password, so no message here holds it."""
    body = {"kind": notice.kind, "stamp": notice.stamp, "text": notice.text, "file": notice.file}
    connection = Connection()
    try:
        async with asyncio.timeout(_SECONDS):
            headers = {"Content-Type": "application/json"}
            response = await connection.request("POST", url, headers, to_json(body))
    except TimeoutError:
        return "timeout"
    except CallError as error:
        return str(error.cause)
    finally:
        await connection.close()
    return None if response.status < 300 else f"HTTP {response.status}"
