prompts:
  - {id: "file://prompts.py:chat", label: python}
  - {id: "file://prompts.js", label: javascript}
  - {id: "file://talk.json", label: talk}
  - {id: "file://picture.json", label: picture}
providers: [{id: "openai:chat:fake", label: fake}]
evaluateOptions: {maxConcurrency: 1, cache: false}
shared: {short: {type: javascript, value: output.length < 3}}
defaultTest: {prompts: [python, javascript], vars: {tone: plain}}
tests:
  - {description: functions, vars: {say: a}, assert: [{$ref: "#/shared/short"}]}
  - {description: own settings, vars: {say: a}, options: {max_tokens: 7}}
  - {description: computed, vars: {say: "file://prompts.py"}, assert: [{type: equals, value: SAY}]}
  - {description: first turn, prompts: [talk], vars: {say: one}}
  - {description: apart, prompts: [talk], vars: {say: other}, metadata: {conversationId: b}}
  - {description: second turn, prompts: [talk], vars: {say: two}}
  - {description: third turn, prompts: [talk], vars: {say: three}, assert: [{type: equals, value: three}]}
  - {description: image, prompts: [picture], vars: {say: a, image: "file://dot.gif"}}
  - file://cases/notes.yaml
  - {path: "file://prompts.py:generate", config: {count: 2}}
scenarios:
  - config:
      - {description: French, vars: {say: oui, tone: warm}, assert: [{type: contains, value: u}]}
      - {description: German, vars: {say: ja}, assert: [{type: contains, value: u}]}
    tests: [{assert: [{type: equals, value: "{{ say }}"}]}]
