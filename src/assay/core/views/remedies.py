"""What to do about each cause."""

from assay.core.errors import Cause

_START_THE_SERVER = "Start the server, or correct its address (OLLAMA_HOST, OPENAI_BASE_URL)."

REMEDIES = {
    Cause.CONTEXT_OVERFLOW: (
        "Shorten the prompt, or widen the window: the setting `context` for ollama:, local: "
        "and mlx: models, else the server's own option."
    ),
    Cause.OUTPUT_TRUNCATED: (
        "Raise `max_tokens` or ask for a shorter answer. To grade a cut answer on purpose, set "
        "`truncated: grade`."
    ),
    Cause.REASONING_EXHAUSTED: "Raise `max_tokens`, or lower `effort`.",
    Cause.INCOMPLETE_REPLY: (
        "The model may be repeating itself, which Ollama ends this way. If not, read the server's "
        "log."
    ),
    Cause.EMPTY_REPLY: "Check the `stop` words and the model's chat template.",
    Cause.SCHEMA_IGNORED: "Use a server that enforces schemas, or simplify the schema.",
    Cause.TOOL_CALL_LEAKED: (
        "Declare the `tools`. If the call was garbled, simplify its parameters or use a stronger "
        "model. If a separate server missed a sound call, turn on its tool-call parser."
    ),
    Cause.INVALID_DECISION: "Use a stronger model, or a server that enforces schemas.",
    Cause.TARGET_ERROR: (
        "Fix the target, or raise its limits. If it lacks OPENAI_BASE_URL, pass --model. "
        "`assay show` has the details."
    ),
    Cause.UNREACHABLE: f"{_START_THE_SERVER} `run --resume` then makes only the missing calls.",
    Cause.MODEL_MISSING: "Check the model's name, and that the server's URL is complete.",
    Cause.AUTH: (
        "Check the server's certificate, and the key: OPENAI_API_KEY, OLLAMA_API_KEY, or the "
        "variable in the alias's `key_env`."
    ),
    Cause.UNSUPPORTED: "Use a model and server that can do this, or do not ask for it.",
    Cause.TIMEOUT: "Raise the setting `timeout`, or lower `max_tokens`.",
    Cause.RATE_LIMITED: "Lower -j, or wait. `run --resume` makes only the missing calls.",
    Cause.SERVER_ERROR: "Read the server's log. `run --resume` makes only the missing calls.",
    Cause.BAD_REPLY: "Check that the URL is the model server's API, and not a proxy's page.",
    Cause.CHECK_ERROR: "Fix the check. `assay regrade` then grades the stored answers again.",
    Cause.JUDGE_UNQUALIFIED: (
        "Choose a stronger judge, or qualify this one on your own examples: "
        "`assay models qualify MODEL --role judge --examples FILE`."
    ),
    Cause.JUDGE_UNSURE: (
        "Read the answer yourself, make the check more exact, or choose a stronger judge."
    ),
    Cause.TAPE_MISSING: "Record one with --record.",
    Cause.TAPE_MISMATCH: "If the change is meant, record again with --record.",
    Cause.NO_TEST_INPUT: "Give it something to work on.",
    Cause.NOT_STORED: "Get new answers with `assay run --changed`.",
    Cause.MODEL_NOT_CALLED: (
        "Let the program take its server from OPENAI_BASE_URL or OLLAMA_HOST. If it uses no "
        "model, run it without one."
    ),
    Cause.CANCELLED: "If users did not stop it themselves, raise the client's time limit.",
}

# The others name flags and settings that only a suite has.
REMEDIES_OUTSIDE_SUITES = {Cause.UNREACHABLE: _START_THE_SERVER} | {
    cause: REMEDIES[cause]
    for cause in (
        Cause.CONTEXT_OVERFLOW,
        Cause.INVALID_DECISION,
        Cause.MODEL_MISSING,
        Cause.AUTH,
        Cause.BAD_REPLY,
        Cause.JUDGE_UNSURE,
        Cause.TAPE_MISSING,
        Cause.TAPE_MISMATCH,
    )
}
