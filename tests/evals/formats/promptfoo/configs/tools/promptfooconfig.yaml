prompts: ["Say: {{ say }}"]
providers:
  - {id: "openai:chat:fake", label: openai, config: {tools: "file://tools.yaml", tool_choice: auto}}
  - {id: "ollama:chat:fake", label: ollama, config: {tools: "file://tools.yaml"}}
tests:
  - {description: valid, vars: {say: ['Call: [["weather", {"city": "Rome"}]]', 'Call: [["weather", {"city": 1}]]', 'Call: [["other", {}]]', 'Look. Call: [["weather", {"city": "Rome"}], ["time", {}]]', "No call."]}, assert: [{type: is-valid-openai-tools-call}]}
  - {description: not valid, vars: {say: ['Call: [["weather", {"city": "Rome"}]]', 'Call: [["weather", {"city": 1}]]']}, assert: [{type: not-is-valid-openai-tools-call}]}
  - {description: f1, vars: {say: ['Call: [["weather", {"city": "Rome"}]]', 'Call: [["weather", {"city": 1}]]', 'Call: [["other", {}]]', 'Look. Call: [["weather", {"city": "Rome"}], ["time", {}]]', "No call."]}, assert: [{type: tool-call-f1, value: [weather]}]}
  - {description: f1 in part, vars: {say: ['Call: [["weather", {"city": "Rome"}]]', 'Call: [["weather", {"city": 1}]]', 'Call: [["other", {}]]', 'Look. Call: [["weather", {"city": "Rome"}], ["time", {}]]', "No call."]}, assert: [{type: tool-call-f1, value: "weather, time", threshold: 0.6}]}
  - {description: as data, vars: {say: ['Call: [["weather", {"city": "Rome"}]]', 'Call: [["weather", {"city": 1}]]', 'Call: [["other", {}]]', 'Look. Call: [["weather", {"city": "Rome"}], ["time", {}]]', "No call."]}, assert: [{type: javascript, value: "JSON.parse(output[0].function.arguments).city === 'Rome'"}]}
  - {description: with text, vars: {say: 'Look. Call: [["weather", {"city": "Rome"}], ["time", {}]]'}, assert: [{type: javascript, value: "output.tool_calls.length === 2 && output.content === 'Look. '"}]}
  - {description: as text, vars: {say: ['Call: [["weather", {"city": "Rome"}]]', 'Call: [["weather", {"city": 1}]]', 'Call: [["other", {}]]', 'Look. Call: [["weather", {"city": "Rome"}], ["time", {}]]', "No call."]}, assert: [{type: is-json}, {type: contains, value: weather}, {type: not-contains, value: other}]}
  - {description: transformed, vars: {say: 'Call: [["weather", {"city": "Rome"}]]'}, options: {transform: "JSON.parse(output[0].function.arguments)"}, assert: [{type: equals, value: {city: "Rome"}}]}
