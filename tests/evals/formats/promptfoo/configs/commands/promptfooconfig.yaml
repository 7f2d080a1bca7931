prompts:
  - {raw: "exec:./prompt.sh", label: command}
  - {id: "file://prompt.py", label: script}
  - {id: "file://prompt.py:Prompts.short", label: method}
providers: [{id: "openai:chat:fake", label: fake}]
tests:
  - {description: printed, vars: {say: 'a "é"'}, assert: [{type: equals, value: "{{ say }}"}]}
