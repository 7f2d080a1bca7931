# Llama has tool calls from 3.1 on, and may write them as bare JSON or after <|python_tag|>.
# It can also write them as Python calls, which only a restatement turns into JSON.
match: ["*llama*"]
tool_calling: {intent: auto}
repair: {strategy: llm, max_attempts: 1}
