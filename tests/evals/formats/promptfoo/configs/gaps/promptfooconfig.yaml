# Likely slips that promptfoo runs.
prompts:
  - {label: plain, raw: "{{ absent }}Say: {{ say }}{{ absent.name }}"}
  - {label: computed, raw: "{% for n in [1, 2] %}{{ absent[n] }}{% endfor %}Say: {{ say | trim }}{{ absent }}"}
  - {label: chat, raw: '[{"role": "system", "content": "{{ absent }}"}, {"role": "user", "content": "Say: {{ say }}{{ absent }}"}]'}
  - {label: bare, raw: "{{ absent }}{{ sometimes }}"}
providers: [{id: "openai:chat:fake", label: fake}]
tests:
  - {description: plain pass, prompts: [plain], vars: {say: a}, assert: [{type: equals, value: a}]}
  - {description: plain fail, prompts: [plain], vars: {say: a}, assert: [{type: equals, value: b}]}
  - {description: computed, prompts: [computed], vars: {say: a}, assert: [{type: equals, value: a}]}
  - {description: chat, prompts: [chat], vars: {say: a}, assert: [{type: equals, value: a}]}
  - {description: broken ban, prompts: [plain], vars: {say: a}, assert: [{type: not-contains, value: a}]}
  - {description: unused expectation, prompts: [plain], vars: {say: a, expected: b}, assert: [{type: equals, value: a}]}
  - {description: filled, prompts: [bare], vars: {sometimes: a}, assert: [{type: equals, value: a}]}
  - {description: empty pass, prompts: [bare], vars: {say: a}, assert: [{type: equals, value: nothing}]}
  - {description: empty fail, prompts: [bare], vars: {say: a}, assert: [{type: equals, value: a}]}
