"""Which Chat Completions server this is, and what it can serve."""

from msgspec import Struct, field

from assay.models.endpoint import Endpoint
from assay.models.records import ModelInfo
from assay.models.references import ModelSpec
from assay.observer import Observer

_SERVER_BY_OWNER = {
    "llamacpp": "llama-server",
    "vllm": "vllm",
    "library": "ollama-v1",
    "organization_owner": "lm-studio",
}
# No API tells these. A call that does wait in the server's queue has its deadline extended.
_SLOTS = {"vllm": 16, "ollama-v1": 1}
_USUAL_SLOTS = 4
_THINKING_MARKS = ("<think>", "enable_thinking", "reasoning_effort", "[THINK]", "<|channel")


class _Meta(Struct):
    n_params: int | None = None
    size: int | None = None


class _Listed(Struct):
    id: str
    owned_by: str | None = None
    max_model_len: int | None = None
    meta: _Meta | None = None


class _Listing(Struct):
    data: list[_Listed]


class _Generation(Struct):
    n_ctx: int | None = None


class _Props(Struct):
    total_slots: int
    default_generation_settings: _Generation = field(default_factory=_Generation)
    model_path: str = ""
    chat_template: str | None = None
    build_info: str | None = None
    modalities: dict[str, bool] = {}


def template_capabilities(template: str) -> frozenset[str]:
    """What a chat template has words for."""
    found = {"thinking"} if any(mark in template for mark in _THINKING_MARKS) else set()
    return frozenset(found | {"tools"} if "tools" in template else found)


async def probe_server(endpoint: Endpoint, spec: ModelSpec, observer: Observer) -> ModelInfo:
    listing = await endpoint.look_up("models", _Listing)
    models = listing.data if listing else []
    listed = next((model for model in models if model.id == spec.name), None)
    owners = (_SERVER_BY_OWNER.get(model.owned_by or "") for model in models)
    server = next(filter(None, owners), "openai")
    identity = f"{endpoint.public_url} {spec.name}"
    on_this_machine = spec.vouched_local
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
