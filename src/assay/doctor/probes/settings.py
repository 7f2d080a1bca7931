"""What a call gets unasked, which settings are ignored, and whether replies repeat."""

import re
from typing import Any

from msgspec import structs

from assay.core.encoding import shorten
from assay.core.errors import CallError, Cause
from assay.doctor.probes.base import Diagnostic, ProbedModel
from assay.models.records import Message, Request

_SET_BY_OLLAMA_V1 = {"temperature": "1", "top_p": "1"}

# Open-ended, so that two replies drawn freely are all but sure to differ.
_PROMPT = "Write a strange sentence with rare words. Reply with the sentence alone."
_TOKENS = 12
_TOKENS_PAST_AN_OPENING = 64
# Some servers apply top_p before the temperature.
_HOT: dict[str, Any] = {"temperature": 2.0, "top_p": 1.0}
_TRIES = 3
# Each of these leaves only the likeliest token, whatever the temperature.
_NARROWINGS: dict[str, Any] = {"top_k": 1, "top_p": 0.001, "min_p": 1.0}
_DRIFT_FIXES = {
    "llama-server": "Set `extra: {cache_prompt: false}`, and start llama-server with -np 1.",
    "ollama": "Start Ollama with OLLAMA_NUM_PARALLEL=1 and OLLAMA_FLASH_ATTENTION=0.",
}


async def call_defaults(subject: ProbedModel) -> Diagnostic:
    return await _refused_setting(subject) or _overridden_by_v1(subject) or _baked_in(subject)


async def _refused_setting(subject: ProbedModel) -> Diagnostic | None:
    spec = subject.spec
    if spec.settings == subject.model.spec.settings:
        return None
    settings = structs.replace(spec.settings, max_tokens=1)
    try:
        await subject.reply_to(Request((Message("user", "Hello."),), settings))
    except CallError as error:
        if error.cause is not Cause.UNSUPPORTED:
            raise
        fix = f"Remove it from the alias in assay.toml, or from the profile {spec.profile.name}."
        return Diagnostic("defaults", "problem", f"Every call would fail. {error.detail}", fix)
    return None


def _overridden_by_v1(subject: ProbedModel) -> Diagnostic | None:
    baked, spec = subject.serving.defaults, subject.spec
    lost = {
        name: baked[name]
        for name, value in _SET_BY_OLLAMA_V1.items()
        if baked.get(name, value) != value and getattr(spec.settings, name) is None
    }
    if not lost or subject.info.server != "ollama-v1":
        return None
    return Diagnostic(
        "defaults",
        "warning",
        f"The model has {_listed(lost)} baked in, but Ollama's /v1 uses 1 when a call sets none.",
        f"Set {' and '.join(lost)} in `settings`, or use ollama:{spec.name}.",
    )


def _baked_in(subject: ProbedModel) -> Diagnostic:
    serving, server = subject.serving, subject.info.server
    defaults = serving.defaults | (_SET_BY_OLLAMA_V1 if server == "ollama-v1" else {})
    if defaults:
        source = "Baked into the model" if server == "ollama" else "The server's defaults"
        detail = f"{source}, for calls that do not set them: {_listed(defaults)}."
    elif server == "ollama":
        detail = "No sampling setting is baked into the model, so Ollama's own apply."
    else:
        return Diagnostic("defaults", "unknown", "The server does not tell its sampling defaults.")
    if serving.system:
        detail += f" A call with no system message gets {shorten(serving.system, 80)!r}."
    return Diagnostic("defaults", "ok", detail)


def _listed(settings: dict[str, str]) -> str:
    return ", ".join(f"{name} {value}" for name, value in sorted(settings.items()))


async def drift_and_sampling(subject: ProbedModel) -> list[Diagnostic]:
    try:
        greedy = [await _draw(subject, temperature=0, seed=seed) for seed in range(1, _TRIES + 1)]
    except CallError as error:
        if error.cause is not Cause.UNSUPPORTED:
            raise
        detail = f"The server takes no temperature. {error.detail}"
        return [
            Diagnostic("sampling", "warning", detail, "Leave `temperature` unset for this model.")
        ]
    if not any(greedy):
        return [Diagnostic("sampling", "unknown", "The model wrote nothing that can be compared.")]
    if len(set(greedy)) == 1:
        drift = Diagnostic("drift", "ok", f"{_TRIES} replies at temperature 0 are the same.")
    else:
        fix = _DRIFT_FIXES.get(subject.info.server.removesuffix("-v1"), "")
        drift = Diagnostic(
            "drift",
            "warning",
            f"{_TRIES} replies at temperature 0 came in {len(set(greedy))} versions.",
            f"{fix} Use `repeats` and `min_pass_rate`: one sample proves little here.".strip(),
        )
    return [_report(await _honoured(subject, greedy)), drift]


async def _draw(subject: ProbedModel, max_tokens: int = _TOKENS, **settings: Any) -> str:
    reply = await subject.reply_to(subject.request(_PROMPT, max_tokens=max_tokens, **settings))
    return reply.reasoning + reply.text


async def _honoured(subject: ProbedModel, greedy: list[str]) -> dict[str, bool]:
    """For each setting that can be tried here, whether it changes what it should."""
    reply = await subject.reply_to(subject.request(_PROMPT, temperature=0, max_tokens=2))
    honoured = {}
    if (spent := reply.usage.output_tokens or 0) >= 2:
        honoured["max_tokens"] = spent <= 4  # Some count a closing token or two.
    words = re.findall(r" [^\W\d]{3,}", greedy[-1])
    if words and not reply.reasoning:
        honoured["stop"] = words[0] not in await _draw(subject, temperature=0, stop=(words[0],))
    if len(set(greedy[1:])) > 1:
        return honoured  # Where replies drift, a difference between two shows nothing.
    for seed in range(1, _TRIES + 1):
        hot = await _draw(subject, **_HOT, seed=seed)
        if hot not in greedy:
            return honoured | {"temperature": True} | await _at_heat(subject, seed, hot, greedy)
    # A model may be certain of its opening words, above all when it thinks.
    cold = await _draw(subject, temperature=0, max_tokens=_TOKENS_PAST_AN_OPENING)
    hot = await _draw(subject, **_HOT, max_tokens=_TOKENS_PAST_AN_OPENING)
    return honoured | {"temperature": hot != cold}


async def _at_heat(subject: ProbedModel, seed: int, hot: str, greedy: list[str]) -> dict[str, bool]:
    honoured = {"seed": await _draw(subject, **_HOT, seed=seed) == hot}
    for name, value in _NARROWINGS.items():
        try:
            narrowed = await _draw(subject, **_HOT | {name: value}, seed=seed)
        except CallError as error:
            if error.cause is not Cause.UNSUPPORTED:  # A refusal is aloud, and misleads nobody.
                raise
        else:
            # Rounding can break a tie either way, so with a seed that holds, any change counts.
            honoured[name] = narrowed != hot if honoured["seed"] else narrowed in greedy
    return honoured


def _report(honoured: dict[str, bool]) -> Diagnostic:
    ignored = ", ".join(name for name, works in honoured.items() if not works)
    working = ", ".join(name for name, works in honoured.items() if works)
    if not honoured:
        return Diagnostic("sampling", "unknown", "Replies vary too much to try the settings.")
    if not ignored:
        return Diagnostic("sampling", "ok", f"These settings take effect: {working}.")
    return Diagnostic(
        "sampling",
        "warning",
        f"These settings are accepted and seem to be ignored: {ignored}.",
        "Do not rely on them in suites. Set them where the server starts, or check that no proxy "
        "drops them.",
    )
