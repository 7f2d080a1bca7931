"""Looking after recordings."""

from pathlib import Path

from assay.api.arguments import PathLike, public
from assay.core.config import load_config
from assay.core.threads import block_on
from assay.evals.tapes.stored import StoredTape, describe_tapes, find_tapes, promote


@public
def list_tapes(*paths: PathLike) -> list[StoredTape]:
    """The tapes of suites or folders, by default this folder, and whether each is stale."""
    return block_on(describe_tapes(find_tapes(map(Path, paths or ["."])), load_config()))


@public
def promote_tapes(*paths: PathLike) -> list[Path]:
    """Make passing recordings the ones that a replay plays. Returns the golden tapes."""
    return promote(map(Path, paths or ["."]))
