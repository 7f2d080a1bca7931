- description: yaml
  vars: {reply: [a, b]}
  assert: [{type: equals, value: a}]
- description: yaml with a file
  vars: {reply: "file://reply.txt"}
  assert: [{type: equals, value: "{{reply}}"}]
