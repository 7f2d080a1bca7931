"""The keys of a promptfoo config that Assay takes. Any other is refused by name."""

from collections.abc import Sequence
from typing import Annotated, Any, TypeVar

from msgspec import Meta, Struct, field

from assay.core.errors import InputError
from assay.core.files.place import Place
from assay.core.files.scalars import Name
from assay.evals.cases.keys import Repeats

NO_CODE_IN_DATA = (
    "A file of tests is data, and Assay runs no code from it. Move this Python assertion into the "
    "config: under `defaultTest`, a test of its own, or `assertionTemplates`."
)
_USE_PYTHON = "Write it as a `python` assertion."
_INSTEAD = {
    "outputPath": "Use --json, --junit or `assay export`.",
    "maxConcurrency": "Remove it, and pass -j if the server's own limit is not the right one.",
    "cache": "Assay always asks the model, unless it is run with --changed or --replay.",
    "sharing": "Assay uploads nothing.",
    "showThinking": "Checks see the final answer alone.",
    "commandLineOptions": "Pass the flags to `assay run`.",
    "transform": _USE_PYTHON,
    "javascript": _USE_PYTHON,
    "assertScoringFunction": _USE_PYTHON,
    "similar": "Thresholds do not carry between embedders. Assay's suites have a `similar` check.",
    "tools": "Assay's own suites have `tools` and the check `tool_called`.",
}


class CaseOptions(Struct, forbid_unknown_fields=True, rename="camel"):
    prefix: str = ""
    suffix: str = ""
    provider: Any = None
    repeat: Repeats | None = None
    disable_var_expansion: bool = False
    disable_default_asserts: bool = False


class Assertion(Struct, forbid_unknown_fields=True):
    type: str
    value: Any = None
    threshold: float | None = None
    weight: Annotated[float, Meta(ge=0)] = 1
    metric: Name | None = None
    config: dict[str, Any] | None = None
    provider: Any = None
    parts: list[Any] | None = field(default=None, name="assert")


class Test(Struct, forbid_unknown_fields=True):
    description: Name = ""
    vars: dict[str, Any] | str = ""
    assertions: list[Any] = field(default_factory=list, name="assert")
    threshold: float | None = None
    options: dict[str, Any] = {}
    metadata: dict[str, Any] = {}
    prompts: list[str] | None = None
    providers: list[str] | None = None


class WrittenPrompt(Struct, forbid_unknown_fields=True):
    raw: str = ""
    id: str = ""
    label: Name = ""


class WrittenProvider(Struct, forbid_unknown_fields=True):
    id: str
    label: Name = ""
    config: dict[str, Any] = {}
    env: dict[str, Any] = {}


class Evaluation(Struct, forbid_unknown_fields=True, rename="camel"):
    repeat: Repeats = 1
    cache: bool = False
    show_progress_bar: bool = True


class PromptfooConfig(Struct, forbid_unknown_fields=True, rename="camel"):
    prompts: Any = None
    providers: Any = None
    tests: Any = None
    default_test: Any = None
    env: dict[str, Any] = {}
    evaluate_options: dict[str, Any] = {}
    assertion_templates: dict[str, Any] = {}
    sharing: Any = False
    # These describe the config, and ask for nothing.
    description: Name = ""
    tags: Any = None
    metadata: Any = None
    schema: str = field(default="", name="$schema")


W = TypeVar("W", bound=Struct)


def unsupported(
    name: str, place: Place, advice: str = "", *, choices: Sequence[str] = ()
) -> InputError:
    usual = f"Here it has: {', '.join(choices)}." if choices else "Remove it to run the rest."
    advice = advice or _INSTEAD.get(name.removeprefix("not-"), usual)
    return place.error(f"Assay does not support promptfoo's `{name}`. {advice}")


def read(value: Any, kind: type[W], place: Place) -> W:
    if isinstance(value, dict):
        known = kind.__struct_encode_fields__
        for key in value:
            if key not in known:
                raise unsupported(key, place / key, choices=known)
        value = {
            key: item for key, item in value.items() if item not in (None, "") or key == "value"
        }
    return place.read(value, kind)
