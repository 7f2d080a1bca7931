"""The models that a project names, and what names each."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

from msgspec import Struct

from assay.core.config import Config, Roles
from assay.models.references import PROVIDERS, check_reference


class NamedModel(Struct):
    reference: str
    used_by: list[str] = []  # Roles and suites.
    base: Path | None = None  # What a relative path in the reference starts from.


def role_models(config: Config) -> list[NamedModel]:
    roles = ((role, config.role(role)) for role in Roles.__struct_fields__)
    return _merged(NamedModel(reference, [role]) for role, reference in roles if reference)


def project_models(config: Config) -> list[NamedModel]:
    return _merged([*role_models(config), *(NamedModel(alias) for alias in config.aliases)])


def named_models(names: Sequence[str], config: Config) -> list[NamedModel]:
    """Each name is a model, or else a suite or a folder of them."""
    models, paths = [], []
    for name in names:
        is_model = name in config.aliases or name.partition(":")[0] in PROVIDERS
        looks_like_a_path = Path(name).exists() or (":" not in name and Path(name).suffix)
        if looks_like_a_path and not is_model:
            paths.append(Path(name))
        else:
            check_reference(name, config)
            models.append(NamedModel(name))
    return _merged([*models, *(_suite_models(paths, config) if paths else ())])


def _suite_models(paths: Sequence[Path], config: Config) -> list[NamedModel]:
    """Those that a run would call, judges included. A suite that replays a tape calls none."""
    from assay.evals.formats.discovery import load_suites
    from assay.evals.running.options import Selection
    from assay.evals.running.plan import Plan
    from assay.runtime.session import Session, Setup

    session = Session(Setup(config=config))
    suites = load_suites(paths, config.root)
    with closing(Plan(suites, Selection(), session)) as plan:
        return [
            NamedModel(reference, [f"suite {suite.name}"], session.models.get(reference).spec.base)
            for reference, suite in plan.users.items()
            if suite.tape != "replay"
        ]


def _merged(wanted: Iterable[NamedModel]) -> list[NamedModel]:
    by_reference: dict[str, NamedModel] = {}
    for model in wanted:
        if (first := by_reference.setdefault(model.reference, model)) is not model:
            first.used_by += model.used_by
    return list(by_reference.values())
