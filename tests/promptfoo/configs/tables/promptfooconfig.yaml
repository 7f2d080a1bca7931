description: Tests in files
prompts: ["For {{ userName }}. Say: {{reply}}"]
providers: [{id: "openai:chat:fake", label: fake}]
defaultTest: file://default.yaml
tests:
  - file://tests.csv
  - file://more.yaml
  - file://more.jsonl
