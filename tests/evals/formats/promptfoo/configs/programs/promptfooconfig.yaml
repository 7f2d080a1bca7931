prompts: ["Say: {{ say }}"]
providers:
  - {id: "file://provider.py", label: python, config: {end: "!"}}
  - {id: "python:provider.py:as_data", label: data, transform: output.text}
  - {id: "file://provider.js", label: javascript, config: {end: "!"}}
  - {id: "exec:sh provider.sh", label: exec}
  - {id: echo, label: echo}
  - id: http
    label: http
    config:
      url: "{{ env.APP_URL }}/app"
      method: POST
      body: {question: "{{ prompt }}", n: 1, words: "{{ [say] | dump }}"}
      transformResponse: "{output: json.reply.text + '!', metadata: {sources: json.sources}}"
  - id: http
    label: whole
    transform: output.reply.text
    config: {url: "{{ env.APP_URL }}/app", method: POST, body: {question: "{{ say }}"}}
  - id: groq:fake
    label: groq
    config: {apiBaseUrl: "{{ env.APP_URL }}/v1", inputCost: 0.001, outputCost: 0.002}
tests:
  - {description: exact, vars: {say: 'a "b"'}, assert: [{type: equals, value: 'a "b"!'}]}
  - {description: trimmed, vars: {say: a}, assert: [{type: regex, value: a$}]}
  - {description: broken, vars: {say: error}, assert: [{type: contains, value: error}]}
  - {description: cheap, vars: {say: a}, assert: [{type: cost, threshold: 0.2}]}
  - description: metadata
    vars: {say: a}
    assert: [{type: javascript, value: context.metadata.sources.length === 2}]
