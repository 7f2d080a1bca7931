# Qwen's chat templates have tool calls. A server that does not parse them leaks <tool_call>
# tags, which the heuristics read; a call broken beyond that is worth one restatement.
match: ["*qwen*", "*qwq*"]
tool_calling: {intent: auto}
repair: {strategy: llm, max_attempts: 1}
