"""The one place where the higher packages are handed to the suite runner."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from assay.core.config import Config, load_config
from assay.core.files.place import YAML_SUFFIXES
from assay.core.observer import Observer
from assay.evals.extensions import Extensions, Loader
from assay.evals.formats.discovery import has_providers
from assay.evals.running.options import Conduct
from assay.evals.running.runner import Runner
from assay.evals.suite import Suite
from assay.knowledge.store.private_files import open_private_files
from assay.models.pool import BackendOpener, open_backend


def _when_used(name: str) -> Callable[[], Any]:
    return partial(resolve_name, name)


def _is_promptfoo_config(path: Path) -> bool:
    if path.name.lower().startswith("promptfooconfig"):
        return True
    return path.suffix.lower() in (*YAML_SUFFIXES, ".json") and has_providers(path)


def _load_promptfoo(path: Path, project: Path, extensions: Extensions) -> Suite:
    from assay.evals.formats.promptfoo.loading import load_config as load

    return load(path, project, extensions)


EXTENSIONS = Extensions(
    checks={
        "judge": _when_used("assay.evals.checks.judge:Judge"),
        "route": _when_used("assay.evals.checks.agent:Route"),
        "tools_called": _when_used("assay.evals.checks.agent:ToolsCalled"),
        "tools_not_called": _when_used("assay.evals.checks.agent:ToolsNotCalled"),
        "files_changed": _when_used("assay.evals.checks.agent:FilesChanged"),
        "files_untouched": _when_used("assay.evals.checks.agent:FilesUntouched"),
        "no_write_outside": _when_used("assay.evals.checks.agent:NoWriteOutside"),
        "no_command_run": _when_used("assay.evals.checks.agent:NoCommandRun"),
        "denials": _when_used("assay.evals.checks.agent:Denials"),
    },
    targets={"recipe": _when_used("assay.evals.targets.recipe:RecipeTarget")},
    loaders=(Loader(_is_promptfoo_config, _load_promptfoo),),
    manifest=_when_used("assay.knowledge.retrieve.briefing:open_briefer"),
    private_files=open_private_files,
)


def make_runner(
    conduct: Conduct, observer: Observer | None = None, config: Config | None = None
) -> Runner:
    opener: BackendOpener = open_backend
    if conduct.ray:
        from assay.api.ray_cluster import cluster_opener

        opener = cluster_opener(conduct.ray)
    return Runner(
        config=config or load_config(),
        observer=observer or Observer(),
        conduct=conduct,
        extensions=EXTENSIONS,
        opener=opener,
    )
