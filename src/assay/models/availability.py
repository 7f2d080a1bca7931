"""Whether a model is there to be called, and fetching it if not."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Literal

from msgspec import Struct

from assay.core.errors import ADD_YES, AssayError, CallError, Cause, InputError, likely_meant
from assay.core.observer import Observer
from assay.models.backends.endpoint import Endpoint, key_for
from assay.models.backends.ollama import installed
from assay.models.backends.openai.names import is_another_model
from assay.models.backends.openai.probe import list_models, probe_server
from assay.models.pool import open_backend
from assay.models.references import ModelSpec, public_url, require_url

State = Literal["ready", "unprepared", "missing", "unreachable", "unknown", "invalid"]


class Availability(Struct, frozen=True, kw_only=True):
    state: State
    detail: str | None = None  # Unless it is ready: why not, and what to do.
    identity: str | None = None
    size: int | None = None
    cloud: bool = False


def how_to_reach(spec: ModelSpec) -> str:
    variable = "OLLAMA_HOST" if spec.provider == "ollama" else "OPENAI_BASE_URL"
    address = variable if spec.url_from_environment else f"`url` of [models.{spec.reference}]"
    start = "Ollama with `ollama serve`" if spec.provider == "ollama" else "the server"
    return f"Start {start}, or correct {address}."


def how_to_fetch(spec: ModelSpec) -> str:
    if spec.provider == "openai":
        return "Load it on the server, or use a name from `assay models list`."
    return f"Run `assay models ensure {spec.reference}`."


@asynccontextmanager
async def endpoint_of(spec: ModelSpec) -> AsyncIterator[Endpoint]:
    endpoint = Endpoint(require_url(spec), key_for(spec))
    try:
        yield endpoint
    finally:
        await endpoint.close()


async def availability_of(spec: ModelSpec, seconds: float | None = None) -> Availability:
    """Downloads, converts and loads nothing, and asks no server but the model's own."""
    try:
        if spec.provider in ("local", "mlx", "nli"):
            return _on_disk(spec)
        async with asyncio.timeout(seconds), endpoint_of(spec) as endpoint:
            look = _on_ollama if spec.provider == "ollama" else _on_server
            return await look(spec, endpoint)
    except TimeoutError:
        detail = f"{public_url(spec.url)} did not answer within {seconds:g} s."
        return Availability(state="unreachable", detail=f"{detail} {how_to_reach(spec)}")
    except CallError as error:
        if error.cause is not Cause.UNREACHABLE:
            return Availability(state="invalid", detail=error.detail)
        return Availability(state="unreachable", detail=f"{error.detail} {how_to_reach(spec)}")
    except AssayError as error:
        return Availability(state="invalid", detail=str(error))


def _on_disk(spec: ModelSpec) -> Availability:
    from assay.models import folders
    from assay.models.engine import weights

    if spec.provider == "mlx":
        from assay.models.mlx.server import require_mlx

        require_mlx()
    with suppress(OSError):  # Preparing it will say what is wrong with the path.
        is_gguf = spec.provider == "local"
        if record := weights.prepared(spec.name, spec.base) if is_gguf else folders.prepared(spec):
            size = sum(size for size, *_ in record.served.values())
            return Availability(state="ready", identity=record.digest, size=size)
        if (spec.base / spec.name).exists():
            detail = f"It is here, but not yet checked and hashed. {how_to_fetch(spec)}"
            return Availability(state="unprepared", detail=detail)
    return Availability(state="missing", detail=f"It has not been fetched. {how_to_fetch(spec)}")


async def _on_ollama(spec: ModelSpec, endpoint: Endpoint) -> Availability:
    models = await installed.look_up_models(endpoint, "api/tags")
    if models is None:
        return _unlisted(endpoint)
    listed = installed.called(spec.name, models)
    if installed.is_cloud(listed or installed.ListedModel(spec.name)):
        return Availability(
            state="ready", identity=f"{endpoint.public_url} {spec.name}", cloud=True
        )
    if listed is None:
        return Availability(
            state="missing", detail=f"Ollama does not have it. {how_to_fetch(spec)}"
        )
    identity = installed.identity_of(listed) or f"{endpoint.public_url} {spec.name}"
    return Availability(state="ready", identity=identity, size=listed.size or None)


async def _on_server(spec: ModelSpec, endpoint: Endpoint) -> Availability:
    models = await list_models(endpoint)
    if models is None:
        return _unlisted(endpoint)
    info, names = await probe_server(endpoint, spec, models, Observer()), [m.id for m in models]
    answers_any_name = info.server == "llama-server" and len(names) == 1
    if (answers_any_name and not is_another_model(spec.name, names[0], models, info.server)) or {
        spec.name,
        f"{spec.name}:latest",
    } & set(names):
        return Availability(state="ready", identity=info.identity)
    detail = f"The server does not list it. {likely_meant(spec.name, names)}"
    return Availability(state="missing", detail=detail)


def _unlisted(endpoint: Endpoint) -> Availability:
    detail = f"{endpoint.public_url} gives no list of models. Check the URL and the key."
    return Availability(state="unknown", detail=detail)


async def fetch(spec: ModelSpec, observer: Observer, *, yes: bool) -> None:
    """Pull or prepare a missing model. Raises InputError without consent, CallError on failure."""
    if spec.provider == "ollama":
        where = f"the Ollama at {public_url(spec.url)}"
        if not (yes or observer.confirm(f"Pull {spec.name} into {where}?")):
            raise InputError(f"{spec.name} must be pulled into {where}. {ADD_YES}")
        async with endpoint_of(spec) as endpoint:
            await installed.pull(endpoint, spec.name, observer)
    elif spec.provider != "openai":
        await open_backend(spec, observer, yes).probe()
