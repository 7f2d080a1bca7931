"""What of a project stays out of an agent's reach when it lies inside the workspace."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from assay.agent.recipes import USER_FOLDER as RECIPES
from assay.agent.tools.workspace import Workspace, real
from assay.core.config import CONFIG_NAME, KNOWLEDGE_FOLDER, Config
from assay.models.lockfile import LOCK_NAME
from assay.models.profiles.loading import USER_FOLDER as PROFILES
from assay.models.tapes.files import FOLDER as TAPES
from assay.runtime.sandbox.base import sandbox_programs
from assay.runtime.sandbox.mounts import find_venv, python_paths


def private_paths(config: Config, knowledge: Path | None = None) -> list[Path]:
    """The ledger; and the knowledge, if a project's pages may reach a model only by a manifest."""
    if not any(project.is_private for project in config.read_projects().values()):
        return [config.state_dir]
    return [config.state_dir, config.root / KNOWLEDGE_FOLDER, *([knowledge] if knowledge else [])]


def guarded_workspace(
    root: Path, config: Config, inputs: Iterable[Path], knowledge: Path | None
) -> Workspace:
    """`inputs` are further files that steer this run. `knowledge` is its manifest's folder."""
    folders = [config.root / RECIPES, config.root / PROFILES]
    return Workspace(
        root,
        hidden=private_paths(config, knowledge),
        venv=find_venv(real(root), config.root),
        read_only=[
            config.root / CONFIG_NAME,
            config.root / LOCK_NAME,
            config.root / TAPES,
            *folders,
            *(path for folder in folders for path in folder.glob("*")),  # They may be links.
            *inputs,
            *([knowledge] if knowledge else []),
            *python_paths(),
            *sandbox_programs(config),
        ],
    )


@contextmanager
def no_imports_from(workspace: Workspace) -> Iterator[None]:
    """Under `python -m assay`, a module that the agent wrote could be what we import next."""

    def is_safe(entry: str) -> bool:
        path = real(Path(entry))
        return not path.is_relative_to(workspace.root) or workspace.is_protected(path)

    before = sys.path.copy()
    sys.path[:] = filter(is_safe, before)
    try:
        yield
    finally:
        sys.path[:] = before
