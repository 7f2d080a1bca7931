name: starter
model: MODEL
settings:
  temperature: 0
  max_tokens: 1024

# Each case fills in this prompt with its own `vars`.
prompt: |
  {{ text }}

  {{ question }} Answer in one short sentence.

# These checks apply to every case.
checks:
  - max_words: 60

cases:
  - id: opening-time
    vars:
      text: The workshop opens at 9:30 on weekdays and is closed on Sundays.
      question: When does the workshop open on weekdays?
    checks:
      - contains: "9:30"

  - id: order-number
    vars:
      text: Hello, my order 48213 has not arrived yet.
      question: What is the order number?
    checks:
      - number: 48213

  - id: colour
    vars:
      text: The customer bought a red helmet and a pump.
      question: What colour is the helmet?
    checks:
      - regex: '(?i)\bred\b'
