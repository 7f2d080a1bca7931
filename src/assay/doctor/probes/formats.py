"""Whether a schema binds the reply, and the chat template passes on messages and tools."""

from assay.core.encoding import shorten
from assay.core.errors import MODEL_CAUSES, CallError, Cause
from assay.doctor.probes.base import Diagnostic, ProbedModel
from assay.models.records import Fault, Message, Reply, Tool, received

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

_CONVERSATION = (
    Message("system", "Speak of lichen."),
    Message("user", "Name a river."),
    Message("assistant", "The Vistula."),
    Message("user", "Name a mountain."),
)
_PARTS = ("the system message", "an earlier question", "an earlier answer", "the question")
_TOOL = Tool(
    "look_up_tide",
    "Gives the time of the next high tide in a port.",
    {"type": "object", "properties": {"port": {"type": "string"}}, "required": ["port"]},
)
_TOOL_QUESTION = "When is the next high tide in Brest? Use the tool."
_TEMPLATE_FIXES = {
    "ollama": "Put the model's own TEMPLATE in its Modelfile, and run `ollama create` again.",
    "llama-server": "Start llama-server with --jinja --chat-template-file and the model's own.",
}
_PARSER_FIXES = {
    "llama-server": "Start llama-server with --jinja. ",
    "vllm": "Start vLLM with --enable-auto-tool-choice and --tool-call-parser. ",
}


async def schema_enforced(subject: ProbedModel) -> Diagnostic:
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


async def chat_template(subject: ProbedModel) -> Diagnostic:
    prompt = await subject.rendered(_CONVERSATION)
    if prompt is None:
        return Diagnostic("template", "unknown", "The server shows no rendered conversation.")
    fix = _TEMPLATE_FIXES.get(subject.info.server, "Use weights with a complete chat template.")
    markup, lost = prompt, []
    for part, message in zip(_PARTS, _CONVERSATION, strict=True):
        markup = markup.replace(message.content, "")
        if message.content not in prompt:
            lost.append(part)
    if not markup.strip():
        detail = "There is no chat template: the model gets bare text, with no mark of who speaks."
        return Diagnostic("template", "problem", detail, fix)
    if lost:
        return Diagnostic("template", "problem", f"The template drops {' and '.join(lost)}.", fix)
    return Diagnostic("template", "ok", "The system message and earlier turns reach the model.")


async def tool_intent(subject: ProbedModel) -> Diagnostic:
    intent = subject.spec.settings.tool_calling or "auto"
    if intent == "prompt_based":
        return Diagnostic("tools", "ok", "The intent is prompt_based, so tools go in the prompt.")
    if subject.info.lacks("tools"):
        if intent == "native":
            return _unfit(subject, "the chat template has no place for tools", better="auto")
        return Diagnostic("tools", "ok", "The template has no tools, so they go in the prompt.")
    prompt = await subject.rendered((Message("user", _TOOL_QUESTION),), (_TOOL,))
    if prompt is None:
        return await _try_a_tool(subject)
    if _TOOL.name not in prompt:
        return _unfit(subject, "the chat template leaves the tools out of the prompt")
    return Diagnostic("tools", "ok", "Tool calls are native, and the template passes tools on.")


async def _try_a_tool(subject: ProbedModel) -> Diagnostic:
    result = await subject.answer_to(_TOOL_QUESTION, (_TOOL,), tool_calling="native")
    if isinstance(result, Fault):
        if result.cause is Cause.UNSUPPORTED:
            return _unfit(subject, f"tools are refused. {result.detail.rstrip('.')}")
        if result.cause is Cause.TOOL_CALL_LEAKED:
            return _unfit(subject, "the server returns a tool call as text")
        if result.cause not in MODEL_CAUSES:
            raise CallError(result.cause, result.detail)
    elif result.tool_calls:
        return Diagnostic("tools", "ok", "Tool calls are native, and one came back parsed.")
    return Diagnostic("tools", "unknown", "The server takes tools, but the model called none.")


def _unfit(subject: ProbedModel, reason: str, better: str = "prompt_based") -> Diagnostic:
    spec = subject.spec
    intent = spec.settings.tool_calling or "auto"
    if spec.settings.tool_calling != spec.profile.settings.tool_calling:
        where = f"Set `tool_calling` to {better} in the settings of [models.{spec.reference}]."
    elif spec.profile.is_shipped:
        copy = f"assay models profile {spec.reference} --copy"
        where = f"Run `{copy}`, and set `tool_calling.intent` to {better} in the copy."
    else:
        where = f"Set `tool_calling.intent` to {better} in {spec.profile.path}."
    parser = _PARSER_FIXES.get(subject.info.server, "") if better != "auto" else ""
    fix = f"{parser}Or else: {where}" if parser else where
    return Diagnostic("tools", "problem", f"The tool intent is {intent}, but {reason}.", fix)
