"""What a call gets unasked: from the user's alias and profile, and from the model's own file."""

from msgspec import structs

from assay.core.encoding import shorten
from assay.core.errors import CallError, Cause
from assay.doctor.probes.findings import Diagnostic
from assay.doctor.probes.subject import Subject
from assay.models.records import Message, Request

_SET_BY_OLLAMA_V1 = {"temperature": "1", "top_p": "1"}


async def call_defaults(subject: Subject) -> Diagnostic:
    return await _refused_setting(subject) or _overridden_by_v1(subject) or _baked_in(subject)


async def _refused_setting(subject: Subject) -> Diagnostic | None:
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


def _overridden_by_v1(subject: Subject) -> Diagnostic | None:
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


def _baked_in(subject: Subject) -> Diagnostic:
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
