description: Answer a question about the workspace, changing nothing.
triggers: [what, why, how, where, which, who, describe, summarize, summarise, show, find, list]
steps:
  - name: investigate
    paradigm: tool_loop
    tools: [list, read, search]
    system: >-
      You answer questions about the files in a folder. Read the files that you need, then
      answer from what you read.
