"""The keys of a suite file, as they are written."""

from typing import Annotated, Any, Literal, TypeVar

from msgspec import UNSET, Meta, Struct

from assay.core.errors import InputError
from assay.core.files.place import Place
from assay.core.files.scalars import Name
from assay.evals.checks.catalogue import check_names
from assay.ledger.records import Tier
from assay.models.settings import Settings

Positive = Annotated[int, Meta(ge=1)]
Repeats = Annotated[int, Meta(ge=1, le=100_000)]


class Inheritable(Struct, kw_only=True, forbid_unknown_fields=True):
    """What a suite sets for all its cases, and a case for itself."""

    description: Name | None = None
    model: str | None = None
    models: list[str] | None = None
    judge_model: str | None = None
    tier: Tier | None = None
    tags: list[Name] | str = ""
    settings: dict[str, Any] | None = None
    repeats: Repeats | None = None
    min_pass_rate: Name | None = None
    vars: dict[str, Any] | None = None
    system: Any = None
    prompt: Any = None
    prompts: dict[str, Any] | None = None
    messages: Any = None
    turns: list[Any] | None = None
    images: list[str] | str | None = None
    tools: Any = None
    manifest: dict[str, Any] | None = None
    target: dict[str, Any] | None = None
    workspace: Any = None  # These two belong to the target, and may also stand under it.
    allow: Any = None
    checks: list[Any] | None = None


class WrittenCase(Inheritable, kw_only=True):
    id: Name | None = ""


class WrittenSuite(Inheritable, kw_only=True):
    name: Name | None = None
    profile: Name | None = None
    min_cases_passed: Name | None = None
    tape: Literal["replay"] | None = None
    budget: dict[str, Any] = {}
    classify: dict[str, Any] | None = None
    examples: dict[str, Any] | None = None
    cases: Any = None


Keys = TypeVar("Keys", bound=Inheritable)


def read_keys(written: object, kind: type[Keys], place: Place) -> Keys:
    """A setting or a check that stands one level too high is told where it belongs."""
    try:
        return place.read(written, kind)
    except InputError:
        homes = dict.fromkeys(Settings.__struct_fields__, "settings")
        homes |= dict.fromkeys(check_names(), "checks")
        for key in written if isinstance(written, dict) else ():
            if key in homes:
                raise (place / key).error(f"Put {key!r} under `{homes[key]}`.") from None
        raise


class WrittenBudget(Struct, forbid_unknown_fields=True):
    tokens: Positive | None = None
    calls: Positive | None = None


class WrittenTool(Struct, forbid_unknown_fields=True):
    name: str
    description: str = ""
    parameters: dict[str, Any] | None = None
    result: Any = UNSET


class WrittenManifest(Struct, frozen=True, forbid_unknown_fields=True):
    project: str | None = None
    kb: str | None = None


class WrittenTurn(Struct, forbid_unknown_fields=True):
    user: Any
    checks: list[Any] = []
