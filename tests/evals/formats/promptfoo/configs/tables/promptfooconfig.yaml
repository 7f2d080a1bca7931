description: Tests in files
prompts: ["For {{ userName }}. Say: {{reply}}"]
providers: [{id: "openai:chat:fake", label: fake}]
defaultTest: file://default.yaml
tests:
  - file://tests.csv
  - file://more.yaml
  - file://more.jsonl
  - description: python
    vars: {userName: Cy, reply: abc, Other Column: abc}
    assert: [{type: python, value: "output == context['vars']['Other Column']"}]
  - description: python fails
    vars: {userName: Cy, reply: abc}
    assert: [{type: python, value: len(output) > 3}]
