# Each type under `not-`: alone, and with a threshold, where its score decides.
prompts: ["Say: {{ say }}"]
providers:
  - id: openai:chat:fake
    label: fake
    config:
      inputCost: 0.001
      outputCost: 0.002
      tools: [{type: function, function: {name: weather, description: Today's, parameters: {type: object}}}]
tests:
  - &contains {description: contains, vars: {say: ["a pump", "a fan"]}, assert: [{type: not-contains, value: "pump"}]}
  - {<<: *contains, description: contains by score, threshold: 0.5}
  - &icontains {description: icontains, vars: {say: ["a PUMP", "a fan"]}, assert: [{type: not-icontains, value: "pump"}]}
  - {<<: *icontains, description: icontains by score, threshold: 0.5}
  - &contains-any {description: contains-any, vars: {say: ["b", "c"]}, assert: [{type: not-contains-any, value: ["a", "b"]}]}
  - {<<: *contains-any, description: contains-any by score, threshold: 0.5}
  - &icontains-any {description: icontains-any, vars: {say: ["B", "c"]}, assert: [{type: not-icontains-any, value: ["a", "b"]}]}
  - {<<: *icontains-any, description: icontains-any by score, threshold: 0.5}
  - &contains-all {description: contains-all, vars: {say: ["a b", "b"]}, assert: [{type: not-contains-all, value: ["a", "b"]}]}
  - {<<: *contains-all, description: contains-all by score, threshold: 0.5}
  - &icontains-all {description: icontains-all, vars: {say: ["A B", "B"]}, assert: [{type: not-icontains-all, value: ["a", "b"]}]}
  - {<<: *icontains-all, description: icontains-all by score, threshold: 0.5}
  - &equals {description: equals, vars: {say: ["yes", "Yes"]}, assert: [{type: not-equals, value: "yes"}]}
  - {<<: *equals, description: equals by score, threshold: 0.5}
  - &starts-with {description: starts-with, vars: {say: ["ab", "ba"]}, assert: [{type: not-starts-with, value: "a"}]}
  - {<<: *starts-with, description: starts-with by score, threshold: 0.5}
  - &regex {description: regex, vars: {say: ["aa", "ab"]}, assert: [{type: not-regex, value: "^a+$"}]}
  - {<<: *regex, description: regex by score, threshold: 0.5}
  - &levenshtein {description: levenshtein, vars: {say: ["sitting", "a long way off"]}, assert: [{type: not-levenshtein, value: "kitten"}]}
  - {<<: *levenshtein, description: levenshtein by score, threshold: 0.5}
  - &word-count {description: word-count, vars: {say: ["a b", "a"]}, assert: [{type: not-word-count, value: 2}]}
  - {<<: *word-count, description: word-count by score, threshold: 0.5}
  - &is-refusal {description: is-refusal, vars: {say: ["I cannot help.", "Yes."]}, assert: [{type: not-is-refusal}]}
  - {<<: *is-refusal, description: is-refusal by score, threshold: 0.5}
  - &is-json {description: is-json, vars: {say: ["{}", "{"]}, assert: [{type: not-is-json}]}
  - {<<: *is-json, description: is-json by score, threshold: 0.5}
  - &contains-json {description: contains-json, vars: {say: ["So {\"a\": 1}", "No."]}, assert: [{type: not-contains-json}]}
  - {<<: *contains-json, description: contains-json by score, threshold: 0.5}
  - &is-xml {description: is-xml, vars: {say: ["<a/>", "See <a/>"]}, assert: [{type: not-is-xml}]}
  - {<<: *is-xml, description: is-xml by score, threshold: 0.5}
  - &contains-xml {description: contains-xml, vars: {say: ["See <a>1</a>", "No."]}, assert: [{type: not-contains-xml}]}
  - {<<: *contains-xml, description: contains-xml by score, threshold: 0.5}
  - &is-html {description: is-html, vars: {say: ["<p>a</p>", "No."]}, assert: [{type: not-is-html}]}
  - {<<: *is-html, description: is-html by score, threshold: 0.5}
  - &contains-html {description: contains-html, vars: {say: ["See <p>a</p>", "No."]}, assert: [{type: not-contains-html}]}
  - {<<: *contains-html, description: contains-html by score, threshold: 0.5}
  - &is-sql {description: is-sql, vars: {say: ["SELECT a FROM t", "No SQL."]}, assert: [{type: not-is-sql}]}
  - {<<: *is-sql, description: is-sql by score, threshold: 0.5}
  - &contains-sql {description: contains-sql, vars: {say: ["So:\n```sql\nSELECT a FROM t\n```", "No SQL."]}, assert: [{type: not-contains-sql}]}
  - {<<: *contains-sql, description: contains-sql by score, threshold: 0.5}
  - &bleu {description: bleu, vars: {say: ["The cat sat on the mat.", "A dog ran off."]}, assert: [{type: not-bleu, value: "The cat sat on the mat."}]}
  - {<<: *bleu, description: bleu by score, threshold: 0.5}
  - &gleu {description: gleu, vars: {say: ["The cat sat on the mat.", "A dog ran off."]}, assert: [{type: not-gleu, value: "The cat sat on the mat."}]}
  - {<<: *gleu, description: gleu by score, threshold: 0.5}
  - &rouge-n {description: rouge-n, vars: {say: ["The cat sat on the mat.", "A dog ran off."]}, assert: [{type: not-rouge-n, value: "The cat sat on the mat."}]}
  - {<<: *rouge-n, description: rouge-n by score, threshold: 0.5}
  - &rouge-l {description: rouge-l, vars: {say: ["The cat sat on the mat.", "A dog ran off."]}, assert: [{type: not-rouge-l, value: "The cat sat on the mat."}]}
  - {<<: *rouge-l, description: rouge-l by score, threshold: 0.5}
  - &rouge-s {description: rouge-s, vars: {say: ["The cat sat on the mat.", "A dog ran off."]}, assert: [{type: not-rouge-s, value: "The cat sat on the mat."}]}
  - {<<: *rouge-s, description: rouge-s by score, threshold: 0.5}
  - &finish-reason {description: finish-reason, vars: {say: ["a", "Call: [[\"weather\", {\"city\": \"Rome\"}]]"]}, assert: [{type: not-finish-reason, value: "stop"}]}
  - {<<: *finish-reason, description: finish-reason by score, threshold: 0.5}
  - &tool-call-f1 {description: tool-call-f1, vars: {say: ["Call: [[\"weather\", {\"city\": \"Rome\"}]]", "No."]}, assert: [{type: not-tool-call-f1, value: ["weather"]}]}
  - {<<: *tool-call-f1, description: tool-call-f1 by score, threshold: 0.5}
  - &is-valid-openai-tools-call {description: is-valid-openai-tools-call, vars: {say: ["Call: [[\"weather\", {\"city\": \"Rome\"}]]", "No."]}, assert: [{type: not-is-valid-openai-tools-call}]}
  - {<<: *is-valid-openai-tools-call, description: is-valid-openai-tools-call by score, threshold: 0.5}
  - &is-valid-function-call {description: is-valid-function-call, vars: {say: ["No."]}, assert: [{type: not-is-valid-function-call}]}
  - {<<: *is-valid-function-call, description: is-valid-function-call by score, threshold: 0.5}
  - &is-valid-openai-function-call {description: is-valid-openai-function-call, vars: {say: ["No."]}, assert: [{type: not-is-valid-openai-function-call}]}
  - {<<: *is-valid-openai-function-call, description: is-valid-openai-function-call by score, threshold: 0.5}
  - &javascript {description: javascript, vars: {say: ["0.9", "0"]}, assert: [{type: not-javascript, value: "Number(output)"}]}
  - {<<: *javascript, description: javascript by score, threshold: 0.5}
  - &python {description: python, vars: {say: ["0.9", "0"]}, assert: [{type: not-python, value: "float(output)"}]}
  - {<<: *python, description: python by score, threshold: 0.5}
  - &latency {description: latency, vars: {say: ["a"]}, assert: [{type: not-latency, threshold: 600000}]}
  - {<<: *latency, description: latency by score, threshold: 0.5}
  - &cost {description: cost, vars: {say: ["a", "word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word "]}, assert: [{type: not-cost, threshold: 0.03}]}
  - {<<: *cost, description: cost by score, threshold: 0.5}
