# Whether Gemma has tool calls depends on the generation and on the server's template, so ask.
# Prompted for JSON, it tends to wrap it in a code fence, which needs no second call to remove.
match: ["*gemma*"]
tool_calling: {intent: auto}
repair: {strategy: heuristic-only}
