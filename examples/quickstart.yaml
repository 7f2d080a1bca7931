# The help desk of a bike shop: eight small jobs that people really give to a model.
name: quickstart
model: local:HuggingFaceTB/SmolLM2-360M-Instruct
settings:
  temperature: 0
  max_tokens: 200

# Three quarters of the cases must pass. A model this small gets some wrong, and Assay shows which.
min_cases_passed: 0.75

system: You work at the help desk of a bike shop. Answer briefly.
vars:
  policy: >-
    Unused items can be returned within 30 days. Delivery is free on orders over 50 euros.
    The workshop is closed on Sundays.
prompt: |
  Shop policy: {{ policy }}

  Question: {{ question }}
checks:
  - not_contains: As an AI
  - max_words: 80

cases:
  - id: return-window
    tags: [policy]
    vars: {question: How many days do I have to return an unused item?}
    checks:
      - contains: "30"

  - id: closed-day
    tags: [policy]
    vars: {question: On which day is the workshop closed?}
    checks:
      - icontains: sunday

  - id: delivery-charge
    tags: [policy]
    vars: {question: "My order costs 20 euros. Is its delivery free? Answer yes or no."}
    checks:
      - regex: '(?i)^\W*no\b'

  - id: order-details
    tags: [extraction]
    prompt: |
      Give the order number and the item as JSON.

      Message: Order 48213 came today, but the pump in it is broken.
    settings:
      schema:
        type: object
        properties:
          order: {type: integer}
          item: {type: string}
        required: [order, item]
        additionalProperties: false
    checks:
      - json_field: {path: order, equals: 48213}

  - id: mood
    tags: [extraction]
    prompt: |
      Review: "The brakes failed on the first ride. Terrible bike."

      Is this review positive or negative?
    settings:
      schema: {enum: [positive, negative]}
    checks:
      - equals: '"negative"'

  - id: total-price
    tags: [arithmetic]
    prompt: One inner tube costs 6 euros. How much do 3 inner tubes cost?
    checks:
      - number: 18

  - id: remembers-the-bike
    tags: [conversation]
    messages:
      - user: My bike is a green tandem.
      - assistant: Thank you, I have noted that.
      - user: What colour is my bike?
    checks:
      - icontains: green

  - id: apology
    tags: [conversation]
    prompt: Write one sentence that apologizes to a customer for a late delivery.
    settings: {temperature: 0.7}
    repeats: 5
    min_pass_rate: 0.8
    checks:
      - regex: '(?i)sorry|apolog'
