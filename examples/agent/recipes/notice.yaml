description: Write a notice for customers from the shop's files.
triggers: [announce, sign for customers]
limits: {steps: 12, time: 10m}
steps:
  - name: facts
    paradigm: tool_loop
    tools: [list, read]
    prompt: "Read the files and give the facts that this needs: {{ instruction }}"
  - name: wording
    paradigm: answer
    system: You write short, friendly notices for a bike shop.
    prompt: |
      Facts: {{ facts }}

      {{ instruction }}
