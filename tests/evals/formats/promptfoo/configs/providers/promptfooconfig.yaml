description: Providers, with their own settings and promptfoo's defaults
prompts: "Say: {{reply}}"
providers:
  - {id: "openai:fake", label: defaults}
  - {id: "openai:chat:fake", label: bare, config: {omitDefaults: true}}
  - id: openai:chat:other
    label: tuned
    config:
      apiBaseUrl: "{{ env.OPENAI_BASE_URL }}"
      apiKey: written-in-the-config
      temperature: 0.7
      max_tokens: 50
      top_p: 0.9
      stop: [END]
      passthrough: {top_k: 5}
  - id: openai:chat:fake
    label: schema
    config:
      response_format:
        type: json_schema
        json_schema: {name: reply, strict: true, schema: {type: object}}
  - {id: "ollama:fake", label: completion, config: {temperature: 0.2}}
  - file://ollama.yaml
tests:
  - {description: spaced, vars: {reply: '{"a": 1}'}, assert: [{type: contains, value: '"a": 1'}]}
  - {description: parsed, vars: {reply: '{"a": 1}'}, assert: [{type: python, value: "output['a'] == 1"}]}
  - {description: some, vars: {reply: "{}"}, providers: [tuned, "ollama:*"]}
