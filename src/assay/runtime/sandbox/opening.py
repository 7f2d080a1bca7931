"""Choosing and opening the sandbox."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from assay.core.config import Config
from assay.core.observer import Observer

if TYPE_CHECKING:
    from assay.runtime.sandbox.base import Sandbox


async def open_sandbox(config: Config) -> "Sandbox":
    """The user's wrapper once it has passed the self-test, or else bubblewrap."""
    if config.sandbox:
        from assay.runtime.sandbox.wrapper import open_wrapper

        return await open_wrapper(config)
    from assay.runtime.sandbox.bubblewrap import open_bubblewrap

    return await open_bubblewrap(config)


@dataclass
class SandboxOnDemand:
    """Opened at the first command, since a wrapper's self-test is slow."""

    config: Config
    observer: Observer
    _opened: "Sandbox | None" = None
    _is_missing: bool = False

    async def get(self) -> "Sandbox | None":
        """None where commands cannot be confined, which the user is told once."""
        from assay.runtime.sandbox.base import NoSandbox

        if not (self._opened or self._is_missing):
            try:
                self._opened = await open_sandbox(self.config)
            except NoSandbox as error:
                self._is_missing = True
                self.observer.notice(f"Commands are refused. {error}")
        return self._opened
