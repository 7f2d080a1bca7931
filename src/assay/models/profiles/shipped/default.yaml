# A model profile. Copy it into model-profiles/ beside assay.toml to make it your own.

# Patterns for the model's name, in any letter case. The longest one that matches wins.
match: ["*"]

tool_calling:
  # native: the server's own tool calls. prompt_based: tools are described in the prompt.
  # auto: native, unless the server says that the model has no tools.
  intent: auto

repair:
  # For Assay's own decisions; an answer that your checks grade is never repaired.
  # heuristic-only: remove fences and trailing commas, and read leaked tool calls.
  # llm: also ask the model to restate what is still unreadable, adding no value to it.
  strategy: heuristic-only
  max_attempts: 1

# Defaults for calls. An alias, a suite and a case each override them.
settings: {}
