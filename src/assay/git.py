"""The commit that a folder has checked out."""

from pathlib import Path

from assay.processes import run_command


async def head_commit(folder: Path | str) -> str | None:
    """None outside a repository, or where there is no git."""
    try:
        finished = await run_command(["git", "rev-parse", "HEAD"], seconds=10, cwd=folder)
    except OSError:
        return None
    return None if finished.exit_code else finished.stdout.decode().strip()
