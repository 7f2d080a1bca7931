- role: user
  content: Hello
- role: assistant
  content: Hi
- role: user
  content: |
    Now {{ text }}
