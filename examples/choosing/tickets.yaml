# Messages to a bicycle shop. The rows were written and labelled by a model.
prompt: "{{ text }}"
classify:
  truth: "{{ team }}"
  min_accuracy: 70%
examples: {file: solved.csv, count: 4}
cases: tickets.csv
