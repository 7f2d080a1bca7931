"""Which Chat Completions server this is, and what it can serve."""

from typing import Any

from msgspec import Struct, field

from assay.core.observer import Observer
from assay.models.backends.endpoint import Endpoint
from assay.models.backends.ollama import installed
from assay.models.records import LLAMA_CPP_SERVERS, ModelInfo
from assay.models.references import ModelSpec
from assay.models.serving import Footprint, Serving
from assay.models.settings import SAMPLING

_SERVER_BY_OWNER = {
    "llamacpp": "llama-server",
    "vllm": "vllm",
    "sglang": "sglang",
    "library": "ollama-v1",
    "organization_owner": "lm-studio",
}
# No API tells these. A call that does wait in the server's queue has its deadline extended.
_SLOTS = {"vllm": 16, "sglang": 16}
_USUAL_SLOTS = 4
_OLLAMA_API = "../api"
_THINKING_MARKS = ("<think>", "enable_thinking", "reasoning_effort", "[THINK]", "<|channel")


class _Meta(Struct):
    n_params: int | None = None
    size: int | None = None
    n_ctx_train: int | None = None


class Listed(Struct):
    id: str
    root: Any = None
    aliases: list[str] | None = None
    owned_by: str | None = None
    max_model_len: int | None = None
    meta: _Meta | None = None


class _Listing(Struct):
    data: list[Listed]


class _Generation(Struct):
    n_ctx: int | None = None
    params: dict[str, Any] = {}


class _Props(Struct):
    total_slots: int
    default_generation_settings: _Generation = field(default_factory=_Generation)
    model_path: str = ""
    chat_template: str | None = None
    build_info: str | None = None
    modalities: dict[str, bool] = {}


async def list_models(endpoint: Endpoint) -> list[Listed] | None:
    """None if the server gives no list."""
    listing = await endpoint.look_up("models", _Listing)
    return listing.data if listing else None


def template_capabilities(template: str) -> frozenset[str]:
    """What a chat template has words for."""
    found = {"thinking"} if any(mark in template for mark in _THINKING_MARKS) else set()
    return frozenset(found | {"tools"} if "tools" in template else found)


async def probe_server(
    endpoint: Endpoint, spec: ModelSpec, models: list[Listed], observer: Observer
) -> ModelInfo:
    listed = next((model for model in models if model.id == spec.name), None)
    owners = (_SERVER_BY_OWNER.get(model.owned_by or "") for model in models)
    server = next(filter(None, owners), "openai")
    identity = f"{endpoint.public_url} {spec.name}"
    on_this_machine = spec.vouched_local
    # Ollama names the owner `library` only for its own catalogue, but tags every name.
    tagged = bool(models) and all(model.owned_by and ":" in model.id for model in models)
    if server == "ollama-v1" or (server == "openai" and tagged):
        version = await installed.version_of(endpoint, _OLLAMA_API)
        if version or server == "ollama-v1":
            return await _probe_ollama(endpoint, spec, identity, version)
    may_be_llama = server in ("openai", "llama-server")
    props = await endpoint.look_up("../props", _Props) if may_be_llama else None
    if props is None:
        return ModelInfo(
            identity=identity,
            server=server,
            on_this_machine=on_this_machine,
            window=listed.max_model_len if listed else None,
            slots=_SLOTS.get(server, _USUAL_SLOTS),
        )
    if listed is None and len(models) == 1:
        listed = models[0]
        observer.notice(f"{spec.reference}: this server answers every name with {listed.id}.")
    meta = (listed and listed.meta) or _Meta()
    capabilities = None
    if props.chat_template is not None:
        vision = {"vision"} if props.modalities.get("vision") else set()
        capabilities = template_capabilities(props.chat_template) | vision
    # llama-server ignores the name, so the file that it has loaded is what tells models apart.
    loaded_file = props.model_path.replace("\\", "/").rpartition("/")[2]
    return ModelInfo(
        identity=f"{identity} ({loaded_file}, {meta.size or 'unknown'} bytes)",
        server="llama-server",
        server_version=props.build_info,
        on_this_machine=on_this_machine,
        parameters=meta.n_params,
        window=props.default_generation_settings.n_ctx,
        slots=max(1, props.total_slots),
        cache_per_slot=True,
        capabilities=capabilities,
    )


async def _probe_ollama(
    endpoint: Endpoint, spec: ModelSpec, identity: str, version: str | None
) -> ModelInfo:
    """Ollama's /v1 says little, but its native API stands beside it."""
    shown = await installed.show(endpoint, spec.name, _OLLAMA_API)
    forwarded = shown.remote_host or installed.is_cloud(installed.ListedModel(spec.name))
    return ModelInfo(
        identity=identity,
        server="ollama-v1",
        server_version=version,
        on_this_machine=spec.vouched_local and not forwarded,
        window=shown.window,
        capabilities=None if shown.capabilities is None else frozenset(shown.capabilities),
    )


async def server_footprint(endpoint: Endpoint, spec: ModelSpec, info: ModelInfo) -> Footprint:
    """llama-server tells the size of its weights, and neither its memory nor its time to load."""
    if info.server == "ollama-v1":
        return await installed.footprint_of(endpoint, spec.name, _OLLAMA_API)
    models = (await list_models(endpoint) if info.server == "llama-server" else None) or []
    sizes = (m.meta.size for m in models if m.meta and (m.id == spec.name or len(models) == 1))
    return Footprint(disk_bytes=next(sizes, None))


async def describe_server(endpoint: Endpoint, spec: ModelSpec, info: ModelInfo) -> Serving:
    if info.server == "ollama-v1":
        return await installed.describe(endpoint, spec.name, _OLLAMA_API)
    is_llama = info.server in LLAMA_CPP_SERVERS
    props = await endpoint.look_up("../props", _Props) if is_llama else None
    if props is None:
        return Serving(window=info.window)
    models = await list_models(endpoint) or []
    meta = models[0].meta if len(models) == 1 else None
    generation = props.default_generation_settings
    return Serving(
        window=generation.n_ctx,
        trained_window=meta.n_ctx_train if meta else None,
        defaults={
            name: f"{value:g}"
            for name, value in generation.params.items()
            if name in SAMPLING and name != "seed" and isinstance(value, int | float)
        },
    )
