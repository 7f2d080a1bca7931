- type: function
  function:
    name: weather
    description: The weather in a city.
    parameters: {type: object, properties: {city: {type: string}}, required: [city]}
- type: function
  function: {name: time, description: The time., parameters: {type: object, properties: {}}}
