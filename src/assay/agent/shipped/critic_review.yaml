description: Draft a text or a review, and have an independent critic judge it.
triggers: [review, critique, critic, draft, proofread, assess, evaluate, compose]
steps:
  - name: review
    paradigm: draft_and_critique
    tools: [list, read, search]
    system: >-
      You write what the user asks for. Read files only if the task is about them. Your answer
      is the finished text itself, and an independent critic will judge it.
    criteria:
      - Is the text that the task asks for.
