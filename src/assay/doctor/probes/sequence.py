"""All the probes of one model, in an order that stops when there is nothing to probe."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from msgspec import Struct, structs

from assay.core.config import Config
from assay.core.errors import CallError, Cause, LedgerError
from assay.core.observer import Observer
from assay.doctor.probes import formats, settings, window
from assay.doctor.probes.base import Diagnostic, ProbedModel, UnguardedModel, loading_settings
from assay.ledger.database import Ledger
from assay.models.availability import how_to_fetch, how_to_reach
from assay.models.backends.http import Insecure
from assay.models.effort import LEVELS, effort_control
from assay.models.model import Model
from assay.models.pool import open_backend
from assay.models.proof.silent_cuts import SILENT_CUTS, server_key
from assay.models.references import ModelSpec, is_loopback, public_url
from assay.models.serving import serving_of

_SERVER_NAMES = {
    "ollama": "Ollama",
    "ollama-v1": "Ollama",
    "embedded": "llama.cpp, embedded",
    "mlx": "mlx-lm",
    "vllm": "vLLM",
    "sglang": "SGLang",
    "lm-studio": "LM Studio",
    "openai": "A Chat Completions server",
}


class ModelDiagnosis(Struct, kw_only=True):
    model: str
    roles: list[str] = []
    identity: str | None = None
    server: str | None = None
    server_version: str | None = None
    window: int | None = None
    on_this_machine: bool | None = None
    findings: list[Diagnostic] = []


async def probe_model(
    spec: ModelSpec,
    config: Config,
    observer: Observer,
    journaled: Callable[[Model], Model],
    *,
    yes: bool,
    thorough: bool,
) -> ModelDiagnosis:
    """Raises InputError if the model cannot be opened: no URL, no extra or no consent."""
    backend = open_backend(spec, observer, yes)
    bare = structs.replace(spec, settings=loading_settings(spec.settings))
    model = journaled(UnguardedModel(bare, lambda: backend, observer, config.state_dir))
    result = ModelDiagnosis(model=spec.reference)
    try:
        info = await model.probe()
        result.identity, result.server = info.identity, info.server
        result.server_version, result.on_this_machine = info.server_version, info.on_this_machine
        serving = await serving_of(backend, info)
        subject = ProbedModel(spec=spec, model=model, info=info, serving=serving, thorough=thorough)
        result.findings.append(_server(subject))
        if serving.forwarded_to:
            result.findings.append(_forwarded(serving.forwarded_to))
            return result
        if info.server == "entailment":  # It takes no chat, which is what the probes try.
            result.findings += [_present(subject), _location(subject)]
            return result
        await subject.reply_to(subject.request("Hello."))
        subject = replace(
            subject, serving=await serving_of(backend, info)
        )  # Now that it is loaded.
        result.window = subject.serving.window
        result.findings += [_present(subject), _location(subject), window.live_window(subject)]
        result.findings += await _experiments(subject, config, observer)
    except CallError as error:
        result.findings.append(_absent(spec, error))
    finally:
        await model.close()
    return result


async def _experiments(
    subject: ProbedModel, config: Config, observer: Observer
) -> list[Diagnostic]:
    experiments: dict[str, Callable[[ProbedModel], Awaitable[Diagnostic | list[Diagnostic]]]] = {
        "overflow": lambda subject: _overflow(subject, config),
        "schema": formats.schema_enforced,
        "template": formats.chat_template,
        "tools": formats.tool_intent,
        "effort": _effort,
        "defaults": settings.call_defaults,
        "sampling": settings.drift_and_sampling,
    }
    findings = []
    with observer.progress(f"Probing {subject.spec.reference}", len(experiments)) as advance:
        for check, experiment in experiments.items():
            try:
                found = await experiment(subject)
            except CallError as error:
                fix = "Read the server's log, and run `assay doctor` again."
                found = Diagnostic(check, "error", f"{error.cause}: {error.detail}", fix)
            findings += found if isinstance(found, list) else [found]
            advance(1)
    return findings


def _server(subject: ProbedModel) -> Diagnostic:
    info, url = subject.info, subject.spec.url
    parts = (_SERVER_NAMES.get(info.server, info.server), info.server_version)
    where = f" at {public_url(url)}" if url else ""
    return Diagnostic("server", "ok", f"{' '.join(filter(None, parts))}{where}.")


def _present(subject: ProbedModel) -> Diagnostic:
    if subject.info.verified:
        return Diagnostic("model", "ok", f"It answers. Its digest is {subject.info.identity[:19]}.")
    return Diagnostic("model", "ok", "It answers. The server gives no digest of the weights.")


def _absent(spec: ModelSpec, error: CallError) -> Diagnostic:
    if error.cause is Cause.UNREACHABLE and spec.url:
        return Diagnostic("server", "problem", error.detail, how_to_reach(spec))
    if isinstance(error, Insecure):
        return Diagnostic("server", "problem", error.detail)
    if error.cause is Cause.AUTH and spec.url:
        key = spec.key_env or "a variable, and name it as `key_env` of an alias in assay.toml"
        return Diagnostic("server", "problem", error.detail, f"Put the server's key in {key}.")
    fix = "Read the server's log, and check its URL." if spec.url else None
    if error.cause is Cause.MODEL_MISSING and spec.url:
        fix = how_to_fetch(spec)
    elif error.cause is Cause.UNSUPPORTED and spec.url:
        fix = "Use a chat model, and check the settings of its alias and profile."
    return Diagnostic("model", "problem", error.detail, fix)


def _forwarded(host: str) -> Diagnostic:
    return Diagnostic(
        "location",
        "problem",
        f"This is a cloud model: the server forwards every prompt to {host}. None was sent.",
        "Pull a model without a cloud tag, and start Ollama with OLLAMA_NO_CLOUD=1.",
    )


def _location(subject: ProbedModel) -> Diagnostic:
    spec = subject.spec
    if subject.info.on_this_machine:
        because = ", as its alias vouches" if spec.provider == "openai" else ""
        return Diagnostic("location", "ok", f"The model runs on this machine{because}.")
    if not is_loopback(spec.url):
        return Diagnostic("location", "ok", f"Prompts leave this machine, for {spec.machine}.")
    return Diagnostic(
        "location",
        "unknown",
        "The server listens on this machine, but may forward prompts. It gets no private text.",
        "If it forwards nothing, give it an alias with `local = true` in assay.toml.",
    )


async def _overflow(subject: ProbedModel, config: Config) -> Diagnostic:
    """Probe for silent cuts, and leave what was learned where later runs find it."""
    found, key = await window.overflow(subject), server_key(subject.spec)
    try:
        with Ledger(config.state_dir, create=found.cut is not None) as ledger:
            earlier = SILENT_CUTS.get(ledger, key)
            if found.cut:
                SILENT_CUTS.put(ledger, key, found.cut)
                sequel = "In this project, such a prompt now ends as `context_overflow`."
            elif earlier and found.disproves(earlier):
                SILENT_CUTS.forget(ledger, key)
                sequel = "The cut that an earlier probe found is forgotten."
            else:
                sequel = "Runs still guard against a cut that was found before." if earlier else ""
    except LedgerError:
        sequel = "The ledger cannot keep this for later runs." if found.cut else ""
    return structs.replace(found.finding, detail=f"{found.finding.detail} {sequel}".strip())


async def _effort(subject: ProbedModel) -> Diagnostic:
    control = await effort_control(subject.model, by_trial=True)
    if control.differs is None:
        return Diagnostic("effort", "unknown", control.detail)
    if control.differs or not (control.thinks or subject.spec.settings.effort in LEVELS):
        return Diagnostic("effort", "ok", control.detail)
    fix = "Do not compare or escalate `effort` levels on this model; vary `max_tokens` instead."
    return Diagnostic("effort", "warning", control.detail, fix)
