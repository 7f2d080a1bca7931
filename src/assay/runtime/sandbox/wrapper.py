"""A sandbox that the user names in `assay.toml`, such as Docker or Podman."""

import os
import re
import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from assay.core.config import Config
from assay.core.files.scratch import scratch_folder_of
from assay.runtime.sandbox.base import Limits, NoSandbox, Sandbox
from assay.runtime.sandbox.mounts import Mount
from assay.runtime.sandbox.self_test import CANARY_VARIABLE, find_breaches

_MOUNTS = "{mounts}"


class _Table(Struct, frozen=True, forbid_unknown_fields=True):
    wrapper: list[str]
    mount: tuple[str, ...] = ("--volume", "{source}:{path}:{mode}")
    python: str = "python3"


def _fill(words: Sequence[str], **values: object) -> list[str]:
    return [
        re.sub(r"\{(\w+)\}", lambda found: str(values.get(found[1], found[0])), word)
        for word in words
    ]


class Wrapper(Sandbox):
    def __init__(self, config: Config, table: _Table) -> None:
        super().__init__(config)
        self._table = table
        self._python = table.python
        self.canary = secrets.token_hex(16)
        self._empty = scratch_folder_of(self)

    def describe(self) -> str:
        return f"{self._table.wrapper[0]} (a wrapper that passed the confinement self-test)"

    def _furniture(self, venv: Path | None) -> list[Path]:
        return []  # The image brings its own.

    def _environment(self, venv: Path | None) -> Mapping[str, str]:
        # The wrapper needs ours, to find its daemon. The self-test shows that none gets inside.
        return {**os.environ, CANARY_VARIABLE: self.canary}

    def _enter(self, mounts: Sequence[Mount], workspace: Path, limits: Limits) -> list[str]:
        argv: list[str] = []
        for word in self._table.wrapper:
            if word == _MOUNTS:
                argv += [part for mount in mounts for part in self._mount(mount)]
            else:
                argv += _fill(
                    [word],
                    workspace=workspace,
                    memory=limits.memory_bytes,
                    processes=limits.processes + 1,  # The supervisor counts.
                )
        return argv

    def _mount(self, mount: Mount) -> list[str]:
        source, path, mode = mount
        if mode == "hidden":
            source, mode = (self._empty if source.is_dir() else Path(os.devnull)), "ro"
        for mark in ":,":
            if mark in f"{source}{path}" and any(mark in word for word in self._table.mount):
                raise NoSandbox(f"The wrapper would misread the {mark!r} in {path}. Rename it.")
        return _fill(self._table.mount, source=source, path=path, mode=mode)


async def open_wrapper(config: Config) -> Sandbox:
    place = config.place / "sandbox"
    table = place.read(config.sandbox, _Table)
    if not table.wrapper:
        raise (place / "wrapper").error("The wrapper is empty. Give its command as a list.")
    sandbox = Wrapper(config, table)
    if breaches := await find_breaches(sandbox, sandbox.canary):
        hint = "" if _MOUNTS in table.wrapper else f' It needs the word "{_MOUNTS}".'
        raise NoSandbox(
            f"The sandbox wrapper {table.wrapper[0]} failed the confinement self-test: "
            f"{'; '.join(breaches)}. Correct [sandbox] in assay.toml.{hint}"
        )
    return sandbox
