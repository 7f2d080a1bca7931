"""Asking git about a repository, without a prompt and without changing it."""

import os
from collections.abc import Sequence
from pathlib import Path

from assay.core.errors import InputError
from assay.core.processes.running import MAX_OUTPUT_BYTES, Finished, run_command
from assay.core.threads import block_on

_SECONDS = 900  # Enough to clone a large repository.
# A git hook sets these, and they would send every command to the hook's repository.
_OF_A_HOOK = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_UNATTENDED = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh",
    "GH_PROMPT_DISABLED": "1",
    "GH_NO_UPDATE_NOTIFIER": "1",
    "GH_FORCE_TTY": "",
    "CLICOLOR_FORCE": "0",
}


async def head_commit(folder: Path | str) -> str | None:
    """None outside a repository, or where there is no git."""
    try:
        finished = await run_command(["git", "rev-parse", "HEAD"], seconds=10, cwd=folder)
    except OSError:
        return None
    return None if finished.exit_code else finished.stdout.decode().strip()


def git(
    folder: Path, *arguments: str, stdin: bytes = b"", max_output: int = MAX_OUTPUT_BYTES
) -> bytes:
    """What git prints. If it fails, an InputError gives git's own reason."""
    argv = ["git", "-C", str(folder), "-c", f"core.hooksPath={os.devnull}", *arguments]
    finished = run_unattended(argv, stdin=stdin, max_output=max_output)
    if finished.exit_code:
        raise InputError(f"`git {arguments[0]}` failed: {finished.complaint}")
    return finished.stdout


def run_unattended(
    argv: Sequence[str], *, stdin: bytes = b"", max_output: int = MAX_OUTPUT_BYTES
) -> Finished:
    """Run git, or a program such as `gh` that runs it."""
    env = {key: value for key, value in os.environ.items() if key not in _OF_A_HOOK} | _UNATTENDED
    try:
        finished = block_on(
            run_command(argv, seconds=_SECONDS, stdin=stdin, env=env, max_output=max_output)
        )
    except OSError as error:
        raise InputError(f"Cannot run {argv[0]}: {error.strerror}. Install it.") from None
    if finished.stopped_for:
        limits = {"time": f"{_SECONDS // 60} minutes", "output": f"{max_output // 2**20:,} MB"}
        raise InputError(f"{argv[0]} was stopped at its limit of {limits[finished.stopped_for]}.")
    return finished
