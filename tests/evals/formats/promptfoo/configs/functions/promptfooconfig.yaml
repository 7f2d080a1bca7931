# The older `functions`, whose call a transform puts in the place of the answer.
prompts: [a]
providers:
  - id: openai:chat:fake
    label: fake
    config:
      functions:
        - {name: weather, parameters: {type: object, required: [city], properties: {city: {type: string}}}}
defaultTest: {options: {transform: context.vars.call}}
tests:
  - {description: is-valid-function-call good, providerOutput: a, vars: {call: {"name": "weather", "arguments": "{\"city\": \"Rome\"}"}}, assert: [{type: is-valid-function-call}]}
  - {description: is-valid-function-call unfit, providerOutput: a, vars: {call: {"name": "weather", "arguments": "{}"}}, assert: [{type: is-valid-function-call}]}
  - {description: is-valid-function-call unknown, providerOutput: a, vars: {call: {"name": "time", "arguments": "{}"}}, assert: [{type: is-valid-function-call}]}
  - {description: is-valid-function-call nested, providerOutput: a, vars: {call: {"function_call": {"name": "weather", "arguments": "{\"city\": \"Rome\"}"}}}, assert: [{type: is-valid-function-call}]}
  - {description: is-valid-openai-function-call good, providerOutput: a, vars: {call: {"name": "weather", "arguments": "{\"city\": \"Rome\"}"}}, assert: [{type: is-valid-openai-function-call}]}
  - {description: is-valid-openai-function-call unfit, providerOutput: a, vars: {call: {"name": "weather", "arguments": "{}"}}, assert: [{type: is-valid-openai-function-call}]}
  - {description: is-valid-openai-function-call unknown, providerOutput: a, vars: {call: {"name": "time", "arguments": "{}"}}, assert: [{type: is-valid-openai-function-call}]}
  - {description: is-valid-openai-function-call nested, providerOutput: a, vars: {call: {"function_call": {"name": "weather", "arguments": "{\"city\": \"Rome\"}"}}}, assert: [{type: is-valid-openai-function-call}]}
  - {description: not-is-valid-function-call good, providerOutput: a, vars: {call: {"name": "weather", "arguments": "{\"city\": \"Rome\"}"}}, assert: [{type: not-is-valid-function-call}]}
  - {description: not-is-valid-function-call unfit, providerOutput: a, vars: {call: {"name": "weather", "arguments": "{}"}}, assert: [{type: not-is-valid-function-call}]}
  - {description: not-is-valid-function-call unknown, providerOutput: a, vars: {call: {"name": "time", "arguments": "{}"}}, assert: [{type: not-is-valid-function-call}]}
  - {description: not-is-valid-function-call nested, providerOutput: a, vars: {call: {"function_call": {"name": "weather", "arguments": "{\"city\": \"Rome\"}"}}}, assert: [{type: not-is-valid-function-call}]}
  - {description: given call, providerOutput: {"name": "weather", "arguments": "{\"city\": \"Rome\"}"}, options: {transform: output}, assert: [{type: is-valid-function-call}]}
  - {description: given unfit call, providerOutput: {"name": "weather", "arguments": "{}"}, options: {transform: output}, assert: [{type: is-valid-function-call}]}
  - {description: given call as text, providerOutput: "weather(city='Rome')", options: {transform: output}, assert: [{type: contains, value: Rome}]}
