target:
  command: [python, orders.py, "{{ question }}"]
checks:
  - tool_called: {name: order_status, arguments: {order: "{{ order }}"}}
  - icontains: "{{ day }}"
cases:
  - id: shipped
    vars: {question: What is the status of order A17?, order: A17, day: Monday}
  - id: delayed
    vars: {question: What is the status of order B42?, order: B42, day: Friday}
