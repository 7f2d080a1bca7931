"""Whether a schema binds the reply, or is only passed over."""

from assay.core.encoding import shorten
from assay.core.errors import CallError, Cause
from assay.doctor.probes.findings import Diagnostic
from assay.doctor.probes.subject import Subject
from assay.models.records import Reply, received

# The prompt asks for something else, so only a grammar can produce this.
_PROMPT = "Greet me in one plain sentence."
_SCHEMA = {
    "type": "object",
    "properties": {"mineral": {"type": "string", "enum": ["feldspar", "olivine"]}},
    "required": ["mineral"],
    "additionalProperties": False,
}
_FIXES = {
    "ollama": "Upgrade Ollama (schemas came in 0.5), and check that no proxy drops the schema.",
    "llama-server": "Upgrade llama-server, and look in its log for a grammar that failed to parse.",
}
_USUAL_FIX = (
    "Serve the model with Ollama, llama-server, vLLM or local:, which enforce schemas. Until "
    "then, describe the JSON in the prompt: a reply that breaks the schema is `schema_ignored`."
)


async def schema_enforced(subject: Subject) -> Diagnostic:
    if subject.info.server == "mlx":
        return Diagnostic(
            "schema",
            "warning",
            "mlx-lm enforces no schema, so Assay puts it in the prompt and checks the reply.",
            "To have schemas enforced, use a GGUF of this model with local:.",
        )
    fix = _FIXES.get(subject.info.server.removesuffix("-v1"), _USUAL_FIX)
    result = await subject.answer_to(_PROMPT, schema=_SCHEMA)
    if isinstance(result, Reply):
        if result.finish != "length":
            return Diagnostic("schema", "ok", "Enforced, against a prompt that asks for prose.")
        if result.text.lstrip().startswith("{"):
            return Diagnostic("schema", "unknown", "The reply began as JSON, but did not end.")
    elif result.cause is Cause.UNSUPPORTED:
        return Diagnostic("schema", "problem", f"Schemas are refused. {result.detail}", fix)
    elif result.cause is not Cause.SCHEMA_IGNORED:
        raise CallError(result.cause, result.detail)
    text = received(result).text
    detail = f"Schemas are accepted but not enforced. The reply was {shorten(text, 60)!r}."
    return Diagnostic("schema", "problem", detail, fix)
