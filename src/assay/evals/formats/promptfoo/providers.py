"""Providers as model aliases, with the settings that promptfoo would send."""

import re
from typing import Any

from msgspec import Struct

from assay.core.config import Alias
from assay.core.errors import InputError
from assay.core.files.place import Place
from assay.core.files.scalars import as_text
from assay.evals.folder import Folder
from assay.evals.formats.promptfoo import format as written
from assay.evals.formats.promptfoo.environment import SLOT, Environment
from assay.evals.formats.promptfoo.format import unsupported
from assay.evals.formats.promptfoo.nunjucks import render, render_all
from assay.evals.formats.promptfoo.sources import (
    files_named,
    inlined,
    is_file,
    listed,
    read_data,
)
from assay.models.backends.endpoint import hold_key
from assay.models.references import checked_url, is_openai_reasoning_model
from assay.models.settings import SAMPLING, read_settings

_ID = re.compile(r"(ollama|openai):(?:(chat|completion):)?(.+)")
_OTHER_APIS = re.compile(
    r"(embeddings?|responses|assistant|agents(-api)?|image|video|moderation|realtime|live|tts"
    r"|speech|transcription|decisions|chatkit|codex[\w-]*)(:|$)"
)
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


class Provider(Struct, frozen=True):
    id: str  # As promptfoo writes it.
    label: str
    alias: Alias
    written: frozenset[str]  # The settings that the config sets, as against promptfoo's defaults.
    takes_messages: bool
    place: Place


def read_providers(value: Any, env: dict[str, str], place: Place, folder: Folder) -> list[Provider]:
    providers = []
    for item, here in listed(value, place):
        if not is_file(item):
            providers.append(read_provider(item, env, here, folder))
            continue
        for path in files_named(item, here, folder):
            items = listed(read_data(path, folder), Place(path))
            providers += [read_provider(inner, env, there, folder) for inner, there in items]
    if not providers:
        raise place.error("This config has no `providers`. Add one, like ollama:chat:llama3.2.")
    return providers


def read_provider(item: Any, env: dict[str, str], place: Place, folder: Folder) -> Provider:
    if isinstance(item, str):
        item = {"id": item}
    elif isinstance(item, dict) and len(item) == 1 and ":" in (key := next(iter(item))):
        options = (place / key).read(item[key] or {}, dict[str, Any])
        item, place = {"label": options.get("id", "")} | options | {"id": key}, place / key
    provider = written.read(item, written.WrittenProvider, place)
    env = env | {name: as_text(value) for name, value in provider.env.items()}
    name = render(provider.id, {"env": Environment(env)}, place)
    found = _ID.fullmatch(name)
    is_raw_completion = found and found.group(1, 2) == ("openai", "completion")
    if not found or is_raw_completion or (not found[2] and _OTHER_APIS.match(found[3])):
        advice = "Use ollama:chat:NAME, or openai:chat:NAME with `apiBaseUrl` under `config`."
        raise unsupported(name.rpartition("@")[2].partition("?")[0], place, advice)
    kind, api, model = found.groups()
    place_of_config = place / "config"
    config = dict(provider.config)
    key_env = _key_variable(kind, config, env, place_of_config)
    config = render_all(config, {"env": Environment(env)}, place_of_config)
    passed = _passed_through(kind, config.get("passthrough", {}), place_of_config / "passthrough")
    config["passthrough"] = passed
    model = as_text(passed.pop("model", model))
    try:
        url = _url(kind, config, Environment(env), place_of_config)
        defaults = _openai_defaults(model, config, Environment(env)) if kind == "openai" else {}
    except ValueError as error:
        raise place.error(f"{error}.") from None
    if kind == "openai" and is_openai_reasoning_model(model):
        _remove_what_a_reasoning_model_refuses(model, config, passed)
    config |= _overrides(kind, passed, {*config, *defaults})
    own = _settings(kind, config, place_of_config, folder)
    settings = {name: value for name, value in (defaults | own).items() if value is not None}
    read_settings(settings, place_of_config)
    alias = Alias(model=f"{kind}:{model}", url=url, key_env=key_env, settings=settings)
    is_chat = kind == "openai" or api == "chat"
    return Provider(name, as_text(provider.label), alias, frozenset(own), is_chat, place)


def _key_variable(kind: str, config: dict[str, Any], env: dict[str, str], place: Place) -> str:
    """The variable that holds the key. An alias names only that, so nothing can store a key."""
    variable = as_text(config.pop("apiKeyEnvar", "")) or f"{kind.upper()}_API_KEY"
    key = as_text(config.pop("apiKey", "")) or env.get(variable, "")
    for _ in range(2):  # `apiKey` may point into `env`, and that to the environment.
        if named := SLOT.fullmatch(key):
            variable, key = named[1], "" if env.get(named[1]) == key else env.get(named[1], "")
    if not key:
        return variable
    if "{{" in key or not (key.isascii() and key.isprintable()):
        raise (place / "apiKey").error("Write the key itself, or {{ env.NAME }} alone.")
    return hold_key(key)


def _url(kind: str, config: dict[str, Any], env: Environment, place: Place) -> str | None:
    """None leaves it to OLLAMA_HOST or OPENAI_BASE_URL. There is no default for the latter."""
    if kind == "ollama":
        url = env.get("OLLAMA_BASE_URL")
    else:
        host, url = config.pop("apiHost", None), config.pop("apiBaseUrl", None)
        if url == "":
            raise (place / "apiBaseUrl").error("`apiBaseUrl` is empty. Is its variable set?")
        host = host or (None if url else env.get("OPENAI_API_HOST"))
        url = f"https://{host}/v1" if host else url
        url = url or env.get("OPENAI_API_BASE_URL") or env.get("OPENAI_BASE_URL")
    try:
        return checked_url(as_text(url)) if url else None
    except InputError as error:
        raise place.error(str(error)) from None


def _openai_defaults(model: str, config: dict[str, Any], env: Environment) -> dict[str, Any]:
    omitted = config.pop("omitDefaults", False)
    if is_openai_reasoning_model(model):
        return {}
    defaults = {
        name: env.get(f"OPENAI_{name.upper()}") or (None if omitted else default)
        for name, default in _OPENAI_DEFAULTS.items()
    }
    return {name: value for name, value in defaults.items() if value is not None}


def _settings(kind: str, config: dict[str, Any], place: Place, folder: Folder) -> dict[str, Any]:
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
            value, _ = inlined(value, place / key, folder)
            match value:
                case {"type": "json_schema", "json_schema": {"schema": schema, **options}}:
                    settings["schema"], _ = inlined(schema, place / key, folder)
                    if options:
                        settings["schema_options"] = options
                case _:
                    extra[key] = value
        elif key != "apiKeyRequired" and (key, value) != ("showThinking", False):
            raise unsupported(key, place / key, _advice(kind, key))
    if settings.get("max_tokens") == -1:  # Ollama's word for no limit.
        del settings["max_tokens"]
    return settings | ({"extra": extra} if extra else {})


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


def _advice(kind: str, key: str) -> str:
    if (kind, key) == ("ollama", "max_tokens"):
        return "promptfoo does not send it to Ollama either. Write `num_predict`."
    if kind == "openai" and key in SAMPLING:
        return "promptfoo does not send it either. Put it under `passthrough`."
    return ""
