# The scripted server answers with whatever follows "Say: ".
description: Each assertion, passing and failing
prompts: ["Say: {{reply}}"]
providers: [{id: "openai:chat:fake", label: fake}]
assertionTemplates:
  polite: {type: icontains, value: please}
tests:
  - {description: no assertions, vars: {reply: hi}}
  - {description: contains, vars: {reply: a pump}, assert: [{type: contains, value: pump}]}
  - {description: contains case, vars: {reply: a Pump}, assert: [{type: contains, value: pump}]}
  - {description: contains number, vars: {reply: "is 1.1"}, assert: [{type: contains, value: 1.10}]}
  - {description: not-contains, vars: {reply: a pump}, assert: [{type: not-contains, value: pump}]}
  - {description: icontains, vars: {reply: ÉCOLE}, assert: [{type: icontains, value: école}]}
  - {description: icontains sharp s, vars: {reply: STRASSE}, assert: [{type: icontains, value: straße}]}
  - {description: not-icontains, vars: {reply: fine}, assert: [{type: not-icontains, value: SORRY}]}
  - {description: any, vars: {reply: b}, assert: [{type: contains-any, value: [a, b]}]}
  - {description: any text, vars: {reply: "x, y"}, assert: [{type: contains-any, value: 'q, "x, z"'}]}
  - {description: all, vars: {reply: a 2}, assert: [{type: contains-all, value: [a, 2]}]}
  - {description: all missing, vars: {reply: a}, assert: [{type: contains-all, value: [a, b]}]}
  - {description: not-all, vars: {reply: a}, assert: [{type: not-contains-all, value: [a, b]}]}
  - {description: not-any, vars: {reply: a}, assert: [{type: not-contains-any, value: [a, b]}]}
  - {description: i-all, vars: {reply: A b, x: B}, assert: [{type: icontains-all, value: [a, "{{x}}"]}]}
  - {description: i-any, vars: {reply: C}, assert: [{type: icontains-any, value: [a, b]}]}
  - {description: equals, vars: {reply: "yes"}, assert: [{type: equals, value: "yes"}]}
  - {description: equals space, vars: {reply: " yes"}, assert: [{type: equals, value: "yes"}]}
  - {description: equals newline, vars: {reply: "yes\n\n"}, assert: [{type: equals, value: "yes"}]}
  - {description: equals number, vars: {reply: "2"}, assert: [{type: equals, value: 2.0}]}
  - {description: equals bool, vars: {reply: "true"}, assert: [{type: equals, value: true}]}
  - {description: equals object, vars: {reply: '{"b": 1.0, "a": [2]}'}, assert: [{type: equals, value: {a: [2], b: 1}}]}
  - {description: equals object text, vars: {reply: '{"a": 1}'}, assert: [{type: equals, value: {a: "1"}}]}
  - {description: equals object bool, vars: {reply: '{"a": 1}'}, assert: [{type: equals, value: {a: true}}]}
  - {description: not-equals object, vars: {reply: prose}, assert: [{type: not-equals, value: {a: 1}}]}
  - {description: equals file, vars: {reply: from a file}, assert: [{type: equals, value: "file://expected.txt"}]}
  - {description: starts, vars: {reply: Dear Ann}, assert: [{type: starts-with, value: Dear}]}
  - {description: starts space, vars: {reply: " Dear Ann"}, assert: [{type: starts-with, value: Dear}]}
  - {description: not-starts, vars: {reply: Dear Ann}, assert: [{type: not-starts-with, value: Hi}]}
  - {description: regex, vars: {reply: call 555-0100}, assert: [{type: regex, value: '\d{3}-\d{4}$'}]}
  - {description: regex end, vars: {reply: "yes\n\n"}, assert: [{type: regex, value: '^yes$'}]}
  - {description: regex digit, vars: {reply: ٣}, assert: [{type: regex, value: '\d'}]}
  - {description: regex word, vars: {reply: café}, assert: [{type: regex, value: '^\w+$'}]}
  - {description: regex space, vars: {reply: "a\u00a0b"}, assert: [{type: regex, value: 'a\sb'}]}
  - {description: regex anything, vars: {reply: "a\nb"}, assert: [{type: regex, value: 'a[^]b'}]}
  - {description: regex emoji, vars: {reply: 🙂}, assert: [{type: regex, value: '^.$'}]}
  - {description: regex named, vars: {reply: no no}, assert: [{type: regex, value: '(?<w>\w+) \k<w>'}]}
  - {description: regex property, vars: {reply: abc}, assert: [{type: regex, value: '\p{L}'}]}
  - {description: regex braces, vars: {reply: aa}, assert: [{type: regex, value: '^a{,2}$'}]}
  - {description: not-regex, vars: {reply: abc}, assert: [{type: not-regex, value: '[^\D]'}]}
  - {description: json, vars: {reply: ' [1] '}, assert: [{type: is-json}]}
  - {description: json scalar, vars: {reply: "12"}, assert: [{type: is-json}]}
  - {description: json fenced, vars: {reply: "```json\n{}\n```"}, assert: [{type: is-json}]}
  - {description: json nan, vars: {reply: NaN}, assert: [{type: not-is-json}]}
  - description: json schema
    vars: {reply: ['{"n": 1}', '{"n": 1.0}', '{"n": "1"}', '{}', '{"n": 1, "mail": "nobody"}', prose]}
    assert:
      - type: is-json
        value: &schema
          type: object
          required: [n]
          properties: {n: {type: integer}, mail: {type: string, format: email}}
  - description: not json schema
    vars: {reply: ['{"n": 1}', '{}', prose]}
    assert: [{type: not-is-json, value: *schema}]
  - description: json schema file
    vars: {reply: ['{"n": 1}', '{}']}
    assert: [{type: is-json, value: "file://schema.json"}]
  - description: holds json
    vars:
      reply:
        - "Here:\n```json\n{\"a\": \"}\"}\n```"
        - "Here: [1, 2]"
        - "Here: {a: 1}"
        - "Here: {'a': 1,}"
        - 'Here: {"a": {"b": 1'
        - 'Here: {"a": "cut'
        - "Dear {name}"
        - "{\"a\": 1 // one\n}"
        - "f() { return [; }"
        - prose
    assert: [{type: contains-json}]
  - description: holds json schema
    vars: {reply: ['{"x": 1} then {"n": 2}', '{"x": {"n": 2}}', '[{"n": 2}]', "so {n: 2}"]}
    assert: [{type: contains-json, value: *schema}]
  - description: not holds json
    vars: {reply: ['{"x": 1} {"n": 2} {"x": 1}', '{"x": 1}', prose]}
    assert: [{type: not-contains-json, value: *schema}]
  - description: levenshtein
    vars: {reply: [kitten, kitten12345, kitten123456, kitten🙂🙂🙂]}
    assert: [{type: levenshtein, value: kitten}]
  - {description: not-levenshtein, vars: {reply: sitting}, assert: [{type: not-levenshtein, value: kitten, threshold: 2}]}
  - {description: words, vars: {reply: [" a  b ", a b c]}, assert: [{type: word-count, value: 2}]}
  - {description: word range, vars: {reply: [a, a b, a b c d]}, assert: [{type: word-count, value: {min: 2, max: 3}}]}
  - {description: not-words, vars: {reply: a}, assert: [{type: not-word-count, value: {max: 3}}]}
  - {description: latency, vars: {reply: a}, assert: [{type: latency, threshold: 600000}]}
  - {description: not-latency, vars: {reply: a}, assert: [{type: not-latency, threshold: 600000}]}
  - {description: finish, vars: {reply: a}, assert: [{type: finish-reason, value: stop}]}
  - {description: finish other, vars: {reply: a}, assert: [{type: finish-reason, value: length}]}
  - {description: reference, vars: {reply: [Please, now]}, assert: [{$ref: "#/assertionTemplates/polite"}]}
  - description: python
    vars: {reply: ['{"a": 1}', '{"a": 2}', prose]}
    assert: [{type: python, value: "json.loads(output)['a'] == 1"}]
  - description: python returns
    vars: {reply: ["0.2", "0", '"TRUE"', '"0.5 or so"', '"maybe"', "null", '{"pass": true}', '{"pass": true, "score": 0, "reason": ""}', '{"pass_": true, "score": 1, "reason": ""}']}
    assert: [{type: python, value: json.loads(output)}]
  - description: python threshold
    vars: {reply: ["0.4", "0.5", '{"pass": true, "score": 0.4, "reason": ""}', "true"]}
    assert: [{type: python, value: json.loads(output), threshold: 0.5}]
  - description: not-python
    vars: {reply: ["true", "0", prose]}
    assert: [{type: not-python, value: json.loads(output)}]
  - description: python context
    vars: {reply: abc, Limit: 3}
    metadata: {topic: size}
    assert:
      - type: python
        config: {extra: 1}
        value: |
          if context["prompt"] != "Say: {{reply}}" or context["test"]["metadata"]["topic"] != "size":
              return False
          return len(output) + context["config"]["extra"] == context["vars"]["Limit"] + 1
  - {description: python file, vars: {reply: [ab, abcd], most: 3}, assert: [{type: python, value: "file://grade.py"}]}
  - {description: python function, vars: {reply: [AB, ab]}, assert: [{type: python, value: "file://grade.py:shouts"}]}
  - description: weights
    vars: {reply: [a, b, a b]}
    assert: [{type: contains, value: a, weight: 3, metric: first}, {type: contains, value: b, weight: 0}]
  - description: threshold
    vars: {reply: [a, b, c]}
    threshold: 0.75
    assert: [{type: contains, value: a, weight: 3}, {type: contains, value: b}]
  - description: threshold of scores
    vars: {reply: ["0.3", "0.1"]}
    threshold: 0.6
    assert: [{type: python, value: float(output)}, {type: not-contains, value: z}]
  - {description: threshold zero, vars: {reply: a}, threshold: 0, assert: [{type: contains, value: z}]}
  - description: set
    vars: {reply: [a c, a, c]}
    assert:
      - type: assert-set
        threshold: 0.5
        assert: [{type: contains, value: a}, {type: contains, value: b}]
      - {type: contains, value: c}
  - description: set without weight
    vars: {reply: [a, b]}
    assert: [{type: assert-set, weight: 0, assert: [{type: contains, value: a}]}]
