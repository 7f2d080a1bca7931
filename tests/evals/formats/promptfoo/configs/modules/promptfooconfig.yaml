prompts: ["Say: {{ say }}"]
providers: [{id: "openai:chat:fake", label: fake}]
tests:
  - description: reads a file
    vars: {say: [Paris, Oslo]}
    assert: [{type: javascript, value: "file://listed.cjs"}]
  - description: uses a global of Node's
    vars: {say: ["https://example.com", no address]}
    assert: [{type: javascript, value: "file://address.js"}]
  - description: imports
    vars: {say: a/b.txt}
    options: {transform: "file://name.mjs"}
    assert: [{type: equals, value: b.txt}]
