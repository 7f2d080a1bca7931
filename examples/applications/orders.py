"""A shop's assistant on the official `openai` package. It knows nothing of Assay."""

import json
import sys

from openai import OpenAI

client = OpenAI()

ORDERS = {"A17": "shipped on Monday", "B42": "delayed until Friday"}
TOOLS = [
    {
        "type": "function",
        "function": {
            "name": "order_status",
            "description": "Look up an order.",
            "parameters": {
                "type": "object",
                "properties": {"order": {"type": "string"}},
                "required": ["order"],
            },
        },
    }
]


def order_status(order):
    return ORDERS.get(order, "unknown")


def reply_to(messages):
    """Print the reply as it is written, and return its tool calls."""
    calls = {}
    stream = client.chat.completions.create(
        model="gpt-4o-mini",
        messages=messages,
        tools=TOOLS,
        temperature=0,
        max_tokens=80,
        stream=True,
    )
    for chunk in stream:
        delta = chunk.choices[0].delta
        print(delta.content or "", end="", flush=True)
        for piece in delta.tool_calls or []:
            function = {"name": piece.function.name, "arguments": ""}
            call = calls.setdefault(piece.index, {"id": piece.id, "function": function})
            call["function"]["arguments"] += piece.function.arguments or ""
    return [call | {"type": "function"} for call in calls.values()]


def main(question):
    messages = [{"role": "user", "content": question}]
    for _ in range(4):
        if not (calls := reply_to(messages)):
            break
        messages.append({"role": "assistant", "tool_calls": calls})
        for call in calls:
            status = order_status(**json.loads(call["function"]["arguments"]))
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": status})
    print()


if __name__ == "__main__":
    main(sys.argv[1])
