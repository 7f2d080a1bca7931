"""Which models are there to be called, and fetching those that are not."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct, structs

from assay.core.config import Config
from assay.core.errors import AssayError, CallError, InputError
from assay.core.observer import Observer
from assay.doctor.wanted import NamedModel, project_models
from assay.models.availability import State, availability_of, endpoint_of, fetch
from assay.models.backends.ollama.installed import list_models
from assay.models.backends.openai.probe import list_models as list_offered
from assay.models.references import resolve

_LISTING_SECONDS = 5


class ListedModel(Struct, frozen=True, kw_only=True):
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


async def look_up(wanted: NamedModel, config: Config, seconds: float | None = None) -> ListedModel:
    alias = config.aliases.get(wanted.reference)
    row = ListedModel(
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
) -> list[ListedModel]:
    return list(await asyncio.gather(*(look_up(model, config, seconds) for model in wanted)))


async def list_all(config: Config) -> list[ListedModel]:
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

    folders = sorted(Path(constants.HF_HUB_CACHE).glob("models--*--*"))
    names = ["/".join(folder.name.split("--")[1:]) for folder in folders]
    return [f"{provider}:{name}" for name in names for provider in ("local", "mlx")]


async def ensure(
    wanted: Sequence[NamedModel], config: Config, observer: Observer, *, yes: bool
) -> list[ListedModel]:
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
