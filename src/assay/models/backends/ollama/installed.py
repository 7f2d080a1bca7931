"""The models that an Ollama has: listing, describing and pulling them."""

from collections.abc import Iterable
from contextlib import ExitStack, aclosing
from typing import Any

import msgspec
from msgspec import Struct

from assay.core.encoding import shorten, to_json
from assay.core.errors import CallError, Cause
from assay.core.observer import Advance, Observer
from assay.models.backends.endpoint import Endpoint
from assay.models.serving import Footprint, Serving

_NOT_SAMPLING = ("stop", "num_ctx", "num_thread", "num_gpu", "num_batch", "num_keep")


class ListedModel(Struct):
    name: str
    digest: str = ""
    size: int = 0
    remote_host: str = ""
    context_length: int | None = None  # Of a model that is loaded.


class _Tags(Struct):
    models: list[ListedModel] | None = None


class Shown(Struct):
    capabilities: list[str] | None = None
    model_info: dict[str, Any] | None = None
    remote_host: str = ""
    parameters: str | None = None
    system: str | None = None

    @property
    def baked(self) -> dict[str, str]:
        """The PARAMETER lines of the model's Modelfile."""
        lines = (line.split(None, 1) for line in (self.parameters or "").splitlines())
        return {line[0]: line[1].strip() for line in lines if len(line) == 2}

    @property
    def window(self) -> int | None:
        written = self.baked.get("num_ctx", "")
        return int(written) if written.isdecimal() else None


class _Version(Struct):
    version: str


class _Pulling(Struct):
    status: str = ""
    digest: str = ""
    total: int = 0
    completed: int = 0
    error: str = ""


async def list_models(endpoint: Endpoint) -> list[ListedModel]:
    return await look_up_models(endpoint, "api/tags") or []


async def look_up_models(endpoint: Endpoint, path: str) -> list[ListedModel] | None:
    """None if the server gives no such list."""
    tags = await endpoint.look_up(path, _Tags)
    return None if tags is None else tags.models or []


def called(name: str, models: Iterable[ListedModel] | None) -> ListedModel | None:
    names = (name.lower(), f"{name.lower()}:latest")
    return next((model for model in models or () if model.name.lower() in names), None)


def identity_of(model: ListedModel) -> str | None:
    return f"sha256:{model.digest.removeprefix('sha256:')}" if model.digest else None


def is_cloud(model: ListedModel) -> bool:
    """Ollama forwards these from localhost to its own service."""
    return bool(model.remote_host) or model.name.lower().endswith((":cloud", "-cloud"))


async def version_of(endpoint: Endpoint, api: str = "api") -> str | None:
    """`api` is the path from the endpoint to Ollama's native API."""
    found = await endpoint.look_up(f"{api}/version", _Version)
    return found.version if found else None


async def show(endpoint: Endpoint, name: str, api: str = "api") -> Shown:
    return await endpoint.look_up(f"{api}/show", Shown, {"model": name}) or Shown()


async def describe(
    endpoint: Endpoint, name: str, api: str = "api", context: int | None = None
) -> Serving:
    shown = await show(endpoint, name, api)
    listed = called(name, await look_up_models(endpoint, f"{api}/tags")) or ListedModel(name)
    loaded = called(name, await look_up_models(endpoint, f"{api}/ps"))
    facts = shown.model_info or {}
    trained = facts.get(f"{facts.get('general.architecture')}.context_length")
    host = shown.remote_host or listed.remote_host
    return Serving(
        window=(loaded and loaded.context_length) or context or shown.window,
        trained_window=trained if isinstance(trained, int) else None,
        defaults={key: value for key, value in shown.baked.items() if key not in _NOT_SAMPLING},
        system=shown.system or "",
        forwarded_to=host or ("Ollama's cloud" if is_cloud(listed) else None),
    )


async def footprint_of(endpoint: Endpoint, name: str, api: str = "api") -> Footprint:
    """Its time to load comes with its replies."""
    listed = called(name, await look_up_models(endpoint, f"{api}/tags"))
    if listed is None or is_cloud(listed):  # The size of a cloud model is that of its stub.
        return Footprint()
    loaded = called(name, await look_up_models(endpoint, f"{api}/ps"))
    return Footprint(disk_bytes=listed.size or None, memory_bytes=(loaded and loaded.size) or None)


async def pull(endpoint: Endpoint, name: str, observer: Observer) -> None:
    """Have Ollama download a model. It names each file's size only as it comes to it."""
    done: dict[str, int] = {}
    bars: dict[str, Advance] = {}
    with ExitStack() as open_bars:
        async with aclosing(endpoint.stream("api/pull", to_json({"model": name}))) as lines:
            async for line in lines:
                step = _read_step(line, name)
                if step.status == "success":
                    return
                if step.total and step.digest not in bars:
                    label = f"Pulling {name}"
                    if step.total >= 1e6:
                        observer.notice(f"{label}: {step.total / 1e6:,.0f} MB.")
                    progress = observer.progress(label, step.total, "bytes")
                    bars[step.digest], done[step.digest] = open_bars.enter_context(progress), 0
                if step.digest in bars and step.completed > done[step.digest]:
                    bars[step.digest](step.completed - done[step.digest])
                    done[step.digest] = step.completed
    raise CallError(
        Cause.BAD_REPLY, f"The pull of {name} broke off. Run the command again to resume it."
    )


def _read_step(line: bytes, name: str) -> _Pulling:
    try:
        step = msgspec.json.decode(line, type=_Pulling)
    except (msgspec.DecodeError, UnicodeDecodeError):
        detail = "The reply to a pull is not Ollama's. Check OLLAMA_HOST."
        raise CallError(Cause.BAD_REPLY, detail) from None
    if step.error:
        raise CallError(
            Cause.MODEL_MISSING,
            f"Ollama could not pull {name}: {shorten(step.error, 300)}. Check the name and the "
            "tag, and that Ollama can reach its registry.",
        )
    return step
