model: ollama:fake
judge_model: ollama:fake
prompt: "{{ text }}"
checks:
  - judge: {criteria: Offers a refund, task: Answer the complaint.}
cases:
  - {id: good, vars: {text: Here is your refund.}}
  - {id: bad, vars: {text: Sorry.}}
  - {id: asked-twice, vars: {text: Perhaps a refund.}}
