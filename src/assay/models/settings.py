"""What a user can set on a call."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, structs

from assay.core.files.place import Place
from assay.core.files.scalars import as_data, as_seconds, as_text
from assay.models.schemas import read_schema

Share = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=1, le=2**31)]
Penalty = Annotated[float, Meta(ge=-100, le=100)]
Effort = Literal["off", "none", "minimal", "low", "medium", "high", "xhigh", "max"]
ToolIntent = Literal["native", "prompt_based", "auto"]

SAMPLING = (
    "temperature",
    "top_p",
    "top_k",
    "min_p",
    "repeat_penalty",
    "presence_penalty",
    "frequency_penalty",
    "seed",
    "stop",
)


class Settings(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """None leaves a setting to the server."""

    temperature: Annotated[float, Meta(ge=0, le=100)] | None = None
    top_p: Share | None = None
    top_k: int | None = None
    min_p: Share | None = None
    repeat_penalty: Penalty | None = None
    presence_penalty: Penalty | None = None
    frequency_penalty: Penalty | None = None
    seed: int | None = None
    stop: tuple[str, ...] | None = None
    max_tokens: Count | None = None
    effort: Effort | None = None
    context: Count | None = None
    keep_alive: int | str | None = None
    timeout: Annotated[float, Meta(gt=0)] | None = None
    schema: dict[str, Any] | None = None
    schema_options: dict[Literal["name", "strict", "description"], str | bool] | None = None
    extra: dict[str, Any] | None = None
    tool_calling: ToolIntent | None = None
    truncated: Literal["error", "grade"] | None = None

    def over(self, defaults: "Settings") -> "Settings":
        """These settings, with `defaults` for those that are unset. `extra` merges by key."""
        if defaults is UNSET:
            return self
        given = {name: value for name, value in structs.asdict(self).items() if value is not None}
        if self.extra and defaults.extra:
            given["extra"] = defaults.extra | self.extra
        return structs.replace(defaults, **given)

    @property
    def forbids_thinking(self) -> bool:
        return self.effort in ("off", "none")

    def sampling(self) -> dict[str, Any]:
        return {name: value for name in SAMPLING if (value := getattr(self, name)) is not None}


UNSET = Settings()


def read_settings(written: dict[str, Any], place: Place) -> Settings:
    """Settings as a user wrote them in a file."""
    if not written:
        return UNSET
    data = as_data(written)
    if (stop := written.get("stop")) is not None:
        data["stop"] = [as_text(word) for word in (stop if isinstance(stop, list) else [stop])]
    try:
        if isinstance(data.get("timeout"), str):
            data["timeout"] = as_seconds(data["timeout"])
    except ValueError as error:
        raise (place / "timeout").error(str(error)) from None
    settings = place.read(data, Settings)
    try:
        if settings.schema is not None:
            return structs.replace(settings, schema=read_schema(settings.schema))
    except ValueError as error:
        raise (place / "schema").error(str(error)) from None
    return settings
