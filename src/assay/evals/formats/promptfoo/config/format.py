"""The keys of a promptfoo config: those that Assay takes, refuses, or passes over."""

from collections.abc import Collection
from difflib import get_close_matches
from typing import Annotated, Any, ClassVar, TypeVar

from msgspec import Meta, Struct, field

from assay.core.errors import InputError
from assay.core.files.place import Place
from assay.core.files.scalars import Name
from assay.evals.cases.keys import Repeats
from assay.evals.formats.promptfoo.config.remarks import notice, refuse

Amount = Annotated[float, Meta(ge=0)]

_INSTEAD = {
    "redteam": "It needs promptfoo's service to make its attacks. Write the tests out instead.",
    "extensions": "Run its hooks before or after `assay run`.",
    "storeOutputAs": "Read the earlier answer from `_conversation`.",
    "assertScoringFunction": "Use `weight` and `threshold`, or a `javascript` assertion.",
    "max-score": "`assay compare` ranks the prompts and models of a run.",
    "moderation": "Write what is banned as an `llm-rubric`.",
    "classifier": "Write it as a `python` assertion.",
}
_WHY_IDLE = {
    "cache": "Assay always asks the model, unless it is run with --changed or --replay",
    "sharing": "Assay uploads nothing",
    "share": "Assay uploads nothing",
    "showThinking": "checks see the final answer alone",
    "rubricPrompt": "the judge is asked as it was in its calibration",
    "envPath": "export its variables",
}


class Keys(Struct, rename="camel"):
    refused: ClassVar[Collection[str]] = ()  # promptfoo's verdicts depend on these.
    idle: ClassVar[Collection[str]] = ()  # promptfoo reads these, but not for a verdict.


class CaseOptions(Keys):
    """Any other key is a setting for the provider."""

    refused = ("storeOutputAs", "factuality")
    idle = ("rubricPrompt", "runSerially", "bustCache")
    prefix: str = ""
    suffix: str = ""
    provider: Any = None
    repeat: Repeats | None = None
    transform: str = ""
    postprocess: str = ""
    transform_vars: str = ""
    disable_var_expansion: bool = False
    disable_default_asserts: bool = False
    disable_conversation_var: bool = False


OPTIONS = {*CaseOptions.__struct_encode_fields__, *CaseOptions.refused, *CaseOptions.idle}


class Assertion(Keys):
    idle = ("rubricPrompt",)
    type: str
    value: Any = None
    threshold: float | None = None
    weight: Amount = 1
    metric: Name | None = None
    config: dict[str, Any] | None = None
    provider: Any = None
    transform: str = ""
    context_transform: str = ""
    normalize_unicode: bool | str = False
    parts: list[Any] | None = field(default=None, name="assert")


class Test(Keys):
    refused = ("assertScoringFunction",)
    description: Name = ""
    vars: dict[str, Any] | str | list[str] = ""
    assertions: list[Any] = field(default_factory=list, name="assert")
    threshold: float | None = None
    options: dict[str, Any] = {}
    metadata: dict[str, Any] = {}
    prompts: list[str] | None = None
    providers: list[str] | None = None
    provider: Any = None
    provider_output: Any = None


class Scenario(Keys):
    description: Name = ""
    config: Any = None
    tests: Any = None


class WrittenPrompt(Keys):
    idle = ("display",)
    raw: str = ""
    id: str = ""
    label: Name = ""
    config: dict[str, Any] = {}


class WrittenProvider(Keys):
    idle = ("inputs",)
    id: str
    label: Name = ""
    config: dict[str, Any] = {}
    env: dict[str, Any] = {}
    prompts: list[str] | None = None
    transform: str = ""
    delay: Amount = 0


class Evaluation(Keys):
    """`evaluateOptions`, and the same keys under `commandLineOptions`."""

    refused = (
        *("tests", "vars", "var", "prompts", "providers", "assertions", "modelOutputs"),
        *("promptPrefix", "promptSuffix", "generateSuggestions", "filterPattern", "filterFirstN"),
        *("filterMetadata", "filterProviders", "filterTargets", "filterPrompts", "filterSample"),
    )
    idle = ("cache", "maxEvalTimeMs", "share", "write", "table", "verbose", "watch", "envPath")
    repeat: Repeats = 1
    max_concurrency: Annotated[int, Meta(ge=1)] | None = None
    delay: Amount = 0
    timeout_ms: Amount = 0
    grader: Any = None
    show_progress_bar: bool = True


class PromptfooConfig(Keys):
    refused = ("redteam", "extensions")
    idle = ("sharing", "derivedMetrics", "tracing", "writeLatestResults", "nunjucksFilters")
    prompts: Any = None
    providers: Any = None
    targets: Any = None
    tests: Any = None
    scenarios: Any = None
    default_test: Any = None
    env: dict[str, Any] = {}
    evaluate_options: dict[str, Any] = {}
    command_line_options: dict[str, Any] = {}
    output_path: str | list[str] = ""
    assertion_templates: dict[str, Any] = {}
    # These describe the config, and ask for nothing.
    description: Name = ""
    tags: Any = None
    metadata: Any = None
    schema: str = field(default="", name="$schema")


K = TypeVar("K", bound=Keys)


def unsupported(name: str, place: Place, advice: str = "") -> InputError:
    advice = advice or _INSTEAD.get(name.removeprefix("not-"), "Remove it to run the rest.")
    return place.error(f"Assay does not support promptfoo's `{name}`. {advice}")


def code_in_data(language: str, place: Place, what: str = "assertion") -> InputError:
    return place.error(
        f"A file of tests is data, and Assay runs no code from it. Move this {language} {what} "
        "into the config: under `defaultTest`, a test of its own, or `assertionTemplates`."
    )


def pass_over(key: str, place: Place, known: Collection[str] = ()) -> None:
    """With `known`, the key is none of promptfoo's, and may be a slip for one of those."""
    why = _WHY_IDLE.get(key, "promptfoo does not read it here" if known else "it sets no verdict")
    near = "".join(f" Did you mean `{name}`?" for name in get_close_matches(key, known, 1))
    notice(f"`{key}` is ignored: {why}.{near}", place / key)


def read(value: Any, kind: type[K], place: Place) -> K:
    if isinstance(value, dict):
        known = kind.__struct_encode_fields__
        for key, item in value.items():
            if key in kind.refused and item:
                refuse(unsupported(key, place / key))
            elif key not in known and item:
                pass_over(str(key), place, () if key in kind.idle else known)
        value = {k: v for k, v in value.items() if v not in (None, "") or k == "value"}
    return place.read(value, kind)
