"""The models that a project names, which are there to be called, and fetching the rest."""

import asyncio
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path

from msgspec import Struct, structs

from assay.core.config import Config, Roles
from assay.core.errors import AssayError, CallError, InputError
from assay.core.observer import Observer
from assay.models.availability import State, availability_of, endpoint_of, fetch
from assay.models.backends.ollama.installed import list_models
from assay.models.backends.openai.probe import list_models as list_offered
from assay.models.references import PROVIDERS, check_reference, resolve

_LISTING_SECONDS = 5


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


class InventoryEntry(Struct, frozen=True, kw_only=True):
    model: str
    stands_for: str | None  # For an alias.
    used_by: list[str]
    state: State
    detail: str | None = None
    identity: str | None = None
    size: int | None = None
    cloud: bool = False
    profile: str | None = None
    fetched: bool = False


async def look_up(
    wanted: NamedModel, config: Config, seconds: float | None = None
) -> InventoryEntry:
    alias = config.aliases.get(wanted.reference)
    row = InventoryEntry(
        model=wanted.reference,
        stands_for=alias.model if alias else None,
        used_by=wanted.used_by,
        state="invalid",
    )
    try:
        spec = resolve(wanted.reference, config, wanted.base)
    except InputError as error:
        return structs.replace(row, detail=str(error))
    availability = await availability_of(spec, seconds)
    return structs.replace(row, profile=spec.profile.name, **structs.asdict(availability))


async def look_up_all(
    wanted: Sequence[NamedModel], config: Config, seconds: float | None = None
) -> list[InventoryEntry]:
    return list(await asyncio.gather(*(look_up(model, config, seconds) for model in wanted)))


async def list_all(config: Config) -> list[InventoryEntry]:
    """The project's models, and then the others that the servers and the cache have."""
    own = project_models(config)
    named = {model.reference.removesuffix(":latest") for model in own}
    listed, *offers = await asyncio.gather(
        look_up_all(own, config, _LISTING_SECONDS),
        _on_offer("ollama", config),
        _on_offer("openai", config),
    )
    others = [*offers[0], *offers[1], *_downloaded()]
    wanted = [NamedModel(name) for name in others if name.removesuffix(":latest") not in named]
    found = await look_up_all(wanted, config, _LISTING_SECONDS)
    return listed + [row for row in found if row.state == "ready"]


async def _on_offer(provider: str, config: Config) -> list[str]:
    with suppress(AssayError, TimeoutError):
        spec = resolve(f"{provider}:any", config)
        async with asyncio.timeout(_LISTING_SECONDS), endpoint_of(spec) as endpoint:
            if provider == "ollama":
                return [f"ollama:{model.name}" for model in await list_models(endpoint)]
            return [f"openai:{model.id}" for model in await list_offered(endpoint) or ()]
    return []


def _downloaded() -> list[str]:
    from huggingface_hub import constants

    from assay.models.engine.cache import prepared_records

    folders = sorted(Path(constants.HF_HUB_CACHE).glob("models--*--*"))
    names = ["/".join(folder.name.split("--")[1:]) for folder in folders]
    labels, found = sorted(label for label, _ in prepared_records()), []
    for name in names:
        # Some of these are another repository's, and are then not found ready.
        start = f"{name.replace('/', '-')}-"
        quantizations = (label.removeprefix(start) for label in labels if label.startswith(start))
        found += [f"local:{name}", *(f"local:{name}:{q}" for q in quantizations), f"mlx:{name}"]
    return found


async def ensure(
    wanted: Sequence[NamedModel], config: Config, observer: Observer, *, yes: bool
) -> list[InventoryEntry]:
    """Fetch what is missing. One failure does not stop the rest, but a want of consent does."""
    rows = []
    for model in wanted:
        row = await look_up(model, config)
        if row.state in ("missing", "unprepared"):
            try:
                await fetch(resolve(model.reference, config, model.base), observer, yes=yes)
            except CallError as error:
                row = structs.replace(row, detail=error.detail)
            else:
                row = await look_up(model, config)
                row = structs.replace(row, fetched=row.state == "ready")
        rows.append(row)
    return rows
