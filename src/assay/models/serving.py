"""How a server has loaded a model: what a call gets when it sets nothing."""

from msgspec import Struct

from assay.models.records import ModelInfo


class Serving(Struct, frozen=True, kw_only=True):
    window: int | None = None
    trained_window: int | None = None
    defaults: dict[str, str] = {}  # Sampling settings, of the model's file or of the server.
    system: str = ""  # A system prompt that is built into the model.
    forwarded_to: str | None = None  # The service that really runs the model.


class Footprint(Struct, frozen=True, kw_only=True):
    """What a model takes to serve. None means that nothing tells."""

    load_seconds: float | None = None
    disk_bytes: int | None = None
    memory_bytes: int | None = None


async def serving_of(backend: object, info: ModelInfo) -> Serving:
    """What the backend's `serving(info)` says, if it has that method.

    Some servers tell the live window only after a call has loaded the model.
    """
    return await backend.serving(info) if hasattr(backend, "serving") else Serving()
