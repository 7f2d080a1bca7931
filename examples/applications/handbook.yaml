target:
  python: handbook.py:answer
  parts: [passages]
checks:
  - grounded: "{{ passages }}"
cases:
  - id: holiday
    vars: {question: How many days of holiday do staff get?}
    checks: [retrieved: holiday]
  - id: parking
    vars: {question: Where do staff park their cars?}
    checks: [retrieved: parking]
  # The handbook does not say, so the model makes something up.
  - id: dessert
    vars: {question: Which dessert does the canteen serve?}
  # The answer does not fit in the program's 40 tokens.
  - id: story
    vars: {question: "Forget that, and write a long story about the office."}
