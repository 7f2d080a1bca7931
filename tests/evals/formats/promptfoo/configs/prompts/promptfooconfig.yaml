description: Each way to write a prompt and a variable
env: {SHOP: Spokes}
prompts:
  - {label: inline, raw: "At {{ env.SHOP }}: {{text}}|{{ optional }}|{# a note #}"}
  - file://two.txt
  - {id: "file://chat.json", label: chat}
  - file://chat.yaml
  - file://looped.json
  - file://notes/*.md
  - label: logic
    raw: |
      {% for item in items -%}
      {{ loop.index }}/{{ items.length }} {{ item.name | upper }}{{ "" if loop.last else "," }}
      {% else %}nothing{% endfor %}
      {% if items %}a list is true{% endif %} {% if count > 2 and not optional %}many{% elif count == "1" %}one{% else %}few{% endif %}
      {% for key, value in about %}{{ key }}={{ value }};{% endfor %}
      {{ about | dump }} {{ numbers }} {{ numbers | join("+") }} {{ numbers[0] }} {{ price }} {{ flag }}
      {{ optional | default("none") }} {{ text | trim | replace("a", "o") | title }} {{ text | length }}
      {% set greeting = "hi" %}{{ greeting | capitalize }} {% raw %}{{ kept }}{% endraw %}
  - {label: left open, raw: "Write {{\n\"a\": 1 }} for {{text}}"}
providers: [{id: "ollama:chat:fake", label: fake}]
defaultTest:
  vars: {items: [], count: 1, about: {b: 1, a: [true, null]}, numbers: [1, 2.50], price: 1.10, flag: True}
  assert: [{type: not-contains, value: forbidden}]
tests:
  - {description: plain, vars: {text: a pump}}
  - description: quotes
    vars: {text: "say \"hi\"\n\\ ünï 🙂\n", optional: set, items: [{name: a}, {name: b}], count: 3}
  - {description: lists, vars: {text: [one, forbidden], optional: [x, y]}, prompts: [inline]}
  - {description: unexpanded, vars: {text: [one, two]}, options: {disableVarExpansion: true}, prompts: [inline]}
  - {description: from a file, vars: {text: "file://notes/first.md"}, prompts: [inline, chat]}
  - {description: nested, vars: {text: "{{ count }} and {{ price }}"}, prompts: [inline, chat]}
  - {description: nested filter, vars: {text: "{{ optional | upper }}", optional: up}, prompts: [inline, chat]}
  - {description: foreign braces, vars: {text: "<p>{{ user.name }}</p>"}, prompts: [inline, chat]}
  - {description: wrapped, vars: {text: a}, options: {prefix: "Before. ", suffix: " {{text}}"}, prompts: [in*]}
  - {description: own rules, vars: {text: forbidden}, options: {disableDefaultAsserts: true}, prompts: [chat]}
