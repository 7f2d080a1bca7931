"""What a provider's `config` puts into a request, for its own model or for one in its place."""

import re
from typing import Any

from msgspec import Struct

from assay.core.files.place import Place
from assay.evals.formats.promptfoo.assertions.tools import read_tools
from assay.evals.formats.promptfoo.code.scripts import names_script, script_in_file
from assay.evals.formats.promptfoo.config.environment import Environment
from assay.evals.formats.promptfoo.config.format import pass_over, unsupported
from assay.evals.formats.promptfoo.config.nunjucks import Scope, render_all
from assay.evals.formats.promptfoo.config.remarks import notice, refuse
from assay.evals.formats.promptfoo.config.sources import inlined, is_file
from assay.evals.formats.promptfoo.providers.reading import Provider
from assay.models.records import Tool
from assay.models.references import is_openai_reasoning_model
from assay.models.settings import SAMPLING, read_settings

_BEFORE_GPT_6 = re.compile(r"(^|/|ft:)(o[134]|gpt-5|codex-mini)")

# promptfoo's name for each setting. `truncated` and `timeout` are Assay's; promptfoo skips them.
_SHARED = {name: name for name in (*SAMPLING, "truncated", "timeout")}
_SETTINGS = {
    "ollama": _SHARED
    | {"num_predict": "max_tokens", "num_ctx": "context", "keep_alive": "keep_alive"},
    "openai": {key: key for key in _SHARED.keys() - {"top_k", "min_p", "repeat_penalty"}}
    | {"max_tokens": "max_tokens", "max_completion_tokens": "max_tokens"},
}
_SENT_AS_WRITTEN = {
    "ollama": (
        *("think", "num_keep", "typical_p", "repeat_last_n", "num_batch", "num_gpu", "main_gpu"),
        *("use_mmap", "num_thread", "mirostat", "mirostat_tau", "mirostat_eta", "tfs_z"),
    ),
    "openai": (
        *("reasoning_effort", "user", "verbosity", "service_tier", "store", "metadata"),
        *("safety_identifier", "prompt_cache_key", "prompt_cache_retention"),
        *("tool_choice", "parallel_tool_calls"),
    ),
}
_PASSED_TO_OLLAMA = (
    "model",
    "options",
    "think",
    "format",
    "keep_alive",
    "logprobs",
    "top_logprobs",
)
_ALWAYS_SENT = {"ollama": ("num_predict", "seed", "keep_alive"), "openai": ("max_tokens", "seed")}
_OPENAI_DEFAULTS = {
    "temperature": 0,
    "max_tokens": 1024,
    "top_p": None,
    "presence_penalty": None,
    "frequency_penalty": None,
}
_OF_THE_SERVER = ("apiKey", "apiKeyEnvar", "apiKeyRequired", "apiHost", "apiBaseUrl", "apiVersion")
_PRICES = ("cost", "inputCost", "outputCost")
_TOOLS = ("tools", "functions", "toolConfig")
_REFUSED = ("mcp", "functionToolCallbacks", "dataSources", "data_sources", "modalities", "audio")
_IDLE_HEADERS = {"http-referer", "x-title", "content-type", "user-agent"}
_FOR_ANY_MODEL = {*SAMPLING, "max_tokens", "schema", "truncated", "timeout"}
# Other vendors' names for a setting, without their case and underscores, and where they nest them.
_SYNONYMS = (
    {name.replace("_", ""): name for name in _FOR_ANY_MODEL}
    | dict.fromkeys(
        ("maxoutputtokens", "maxnewtokens", "maxgenlen", "maxcompletiontokens"), "max_tokens"
    )
    | {"stopsequences": "stop"}
)
_NESTS = ("generationConfig", "inferenceConfig", "interfaceConfig")


class Asking(Struct):
    settings: dict[str, Any] = {}
    written: set[str] = set()  # Those that the config sets, as against promptfoo's defaults.
    tools: tuple[Tool, ...] = ()
    one_function: bool = False  # Its tools are `functions`.
    prices: tuple[float, float] | None = None


def asking_of(
    provider: Provider, overrides: dict[str, Any], scope: Scope, *, replaced: bool = False
) -> Asking:
    """`overrides` come from a prompt's `config` and a test's `options`."""
    kind, place = provider.meaning.kind, provider.place / "config"
    config = (provider.config if kind != "program" else {}) | overrides
    config = {key: value for key, value in config.items() if key not in _OF_THE_SERVER}
    scope = scope | {"env": Environment(provider.env)}

    def filled(value: Any, key: str) -> Any:
        return render_all(_with_files(value, place / key, provider), scope, place / key)

    asking = Asking(one_function="functions" in config)
    for key in (key for key in _TOOLS if key in config):
        asking.tools += read_tools(filled(config.pop(key), key), place / key, replaced=replaced)
    both, *each = (config.pop(key, None) for key in _PRICES)
    if None not in (prices := [both if price is None else price for price in each]):
        asking.prices = place.read(prices, tuple[float, float])
    if kind in ("ollama", "openai"):
        config = _without_refused(config, place, replaced)
        own, defaults = _native(provider, {k: filled(v, k) for k, v in config.items()}, place)
    else:
        own, defaults = {k: filled(v, k) for k, v in _portable(config, place).items()}, {}
        if "response_format" in own:
            own |= _format(own.pop("response_format"))
    asking.settings = {name: value for name, value in (defaults | own).items() if value is not None}
    asking.written = own.keys() & asking.settings.keys()
    read_settings(asking.settings, place)
    return asking


def carried_over(providers: list[Provider], askings: list[Asking], kind: str) -> Asking:
    """For a model of this kind that takes the place of all the providers."""
    carried = Asking()
    for provider, asking in zip(providers, askings, strict=True):
        if asking.tools and not carried.tools:
            carried.tools, carried.one_function = asking.tools, asking.one_function
        for name, value in asking.settings.items():
            others = [
                a.settings.get(name)
                for a in askings
                if name in a.written or name not in asking.written
            ]
            is_agreed = all(other == value for other in others) or name.startswith("schema")
            is_own = kind == provider.meaning.kind or (name == "context" and kind != "openai")
            if is_agreed and (is_own or name in _FOR_ANY_MODEL):
                carried.settings.setdefault(name, value)
            elif name == "extra" and value == {"response_format": {"type": "json_object"}}:
                carried.settings.setdefault("schema", {})
            elif name in asking.written and name != "schema_options":
                why = (
                    "the new model does not take it" if is_agreed else "the providers differ on it"
                )
                for key in value if name == "extra" else [{"context": "num_ctx"}.get(name, name)]:
                    notice(f"--model leaves out `{key}`: {why}.", provider.place / "config")
    return carried


def _with_files(value: Any, place: Place, provider: Provider) -> Any:
    if isinstance(value, list):
        return [_with_files(item, place, provider) for item in value]
    if isinstance(value, dict):
        return {key: _with_files(item, place, provider) for key, item in value.items()}
    if not is_file(value):
        return value
    if names_script(value):
        script = script_in_file(value, "get_tools", place, provider.folder, "function")
        return script.value(place, style="tests")
    found = inlined(value, place, provider.folder)[0]
    return found if isinstance(found, str) else _with_files(found, place, provider)


def _without_refused(config: dict[str, Any], place: Place, replaced: bool) -> dict[str, Any]:
    headers = config.pop("headers", None)
    needs_headers = isinstance(headers, dict) and {*map(str.lower, headers)} - _IDLE_HEADERS
    for key in [key for key in _REFUSED if config.pop(key, None)] + ["headers"] * bool(
        needs_headers
    ):
        if replaced:
            notice(f"--model leaves out `{key}`: the new model does not take it.", place / key)
        else:
            refuse(unsupported(key, place / key))
    return config


def _portable(config: dict[str, Any], place: Place) -> dict[str, Any]:
    settings, left_out = {}, []
    for nest in _NESTS:
        config = config | place.read(config.pop(nest, {}), dict[str, Any])
    for key, value in config.items():
        plain = key.replace("_", "").lower()
        if plain in ("responseformat", "outputformat") and not (
            isinstance(value, str) and not is_file(value)
        ):
            settings["response_format"] = value
        elif plain in _SYNONYMS and plain != "timeout":
            settings[_SYNONYMS[plain]] = value
        elif key not in _NESTS:
            left_out.append(f"`{key}`")
    if left_out:
        notice(f"--model leaves out {', '.join(left_out)}, which only that vendor takes.", place)
    return settings


def _format(value: Any) -> dict[str, Any]:
    match value:
        case {"type": "json_schema", "json_schema": {"schema": schema, **options}}:
            return {"schema": schema} | ({"schema_options": options} if options else {})
        case {"type": "json_schema", "schema": schema}:
            return {"schema": schema}
    return {"extra": {"response_format": value}}


def _native(
    provider: Provider, config: dict[str, Any], place: Place
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The settings that are written, and promptfoo's defaults."""
    kind, model, defaults = provider.meaning.kind, provider.model, {}
    passed = _passed_through(kind, config.get("passthrough", {}), place / "passthrough")
    config["passthrough"] = passed
    passed.pop("model", None)
    if kind == "openai":
        defaults = _openai_defaults(model, config, Environment(provider.env))
        if is_openai_reasoning_model(model):
            _remove_what_a_reasoning_model_refuses(model, config, passed)
    config |= _overrides(kind, passed, {*config, *defaults})
    return _settings(kind, config, place), defaults


def _settings(kind: str, config: dict[str, Any], place: Place) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    extra: dict[str, Any] = {}
    for key, value in config.items():
        if key in _SETTINGS[kind]:
            settings[_SETTINGS[kind][key]] = value
        elif key in _SENT_AS_WRITTEN[kind]:
            extra[key] = value
        elif key == "passthrough":
            extra |= value  # In the order that was written, which a tape's fingerprint keeps.
        elif (kind, key) == ("ollama", "format"):
            settings["schema"] = {} if value == "json" else value
        elif (kind, key) == ("openai", "response_format"):
            settings |= _format(value)
            extra |= settings.pop("extra", {})
        elif (kind, key) == ("openai", "function_call"):
            named = {"type": "function", "function": value}
            extra["tool_choice"] = value if isinstance(value, str) else named
        elif (kind, key) == ("ollama", "max_tokens"):
            notice("`max_tokens` is ignored, as in promptfoo. Write `num_predict`.", place / key)
        elif (key, value) != ("showThinking", False):
            pass_over(key, place, [*_SETTINGS[kind], *_SENT_AS_WRITTEN[kind]])
    if settings.get("max_tokens") == -1:  # Ollama's word for no limit.
        del settings["max_tokens"]
    return settings | ({"extra": extra} if extra else {})


def _openai_defaults(model: str, config: dict[str, Any], env: Environment) -> dict[str, Any]:
    omitted = config.pop("omitDefaults", False)
    if is_openai_reasoning_model(model):
        return {}
    defaults = {
        name: env.get(f"OPENAI_{name.upper()}") or (None if omitted else default)
        for name, default in _OPENAI_DEFAULTS.items()
    }
    return {name: value for name, value in defaults.items() if value is not None}


def _passed_through(kind: str, value: Any, place: Place) -> dict[str, Any]:
    fields = dict(place.read(value, dict[str, Any]))
    if fields.get("stream") is False:
        del fields["stream"]
    for key in fields:
        is_ours = key in ("tools", "messages", "stream")
        if is_ours or (kind == "ollama" and key not in _PASSED_TO_OLLAMA):
            raise unsupported(key, place / key)
    if "options" in fields:
        fields["options"] = dict((place / "options").read(fields["options"], dict[str, Any]))
    return fields


def _overrides(kind: str, passed: dict[str, Any], configured: set[str]) -> dict[str, Any]:
    """`passthrough` has the last word, so take from it what Assay would otherwise send too."""
    return {
        key: fields.pop(key)
        for fields in ((passed, passed.get("options", {})) if kind == "ollama" else (passed,))
        for key in fields.keys() & {*configured, *_ALWAYS_SENT[kind]}
    }


def _remove_what_a_reasoning_model_refuses(
    model: str, config: dict[str, Any], passed: dict[str, Any]
) -> None:
    """As promptfoo does, so that one config serves old models and new."""
    if (budget := passed.pop("max_completion_tokens", None)) is not None:
        config["max_completion_tokens"] = budget
    refused = ["temperature", "max_tokens"] if _BEFORE_GPT_6.search(model) else []
    if "max_completion_tokens" in config:
        refused.append("max_tokens")
    if (config | passed).get("reasoning_effort") != "none":
        refused += ["temperature", "top_p", "presence_penalty", "frequency_penalty"]
    for key in refused:
        config.pop(key, None)
        passed.pop(key, None)
