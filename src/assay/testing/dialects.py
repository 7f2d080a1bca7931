"""The bodies that real servers send."""

import json
import math
from collections.abc import Iterator, Mapping
from operator import itemgetter
from typing import Any

from assay.models.proof.silent_cuts import fewest_tokens
from assay.testing.script import Call, Scripted


def reply_body(call: Call, reply: Scripted) -> bytes:
    if reply.raw is not None:
        return reply.raw
    if reply.error is not None or reply.status != 200:
        message = reply.error or "scripted error"
        error = message if call.dialect == "ollama" else {"message": message}
        return json.dumps({"error": error}).encode()
    # A word is a token, unless so few would look like a prompt that was cut.
    read = sum(_tokens(str(message["content"])) for message in call.body["messages"])
    written = len(f"{reply.reasoning} {reply.text}".split())
    build = _ollama if call.dialect == "ollama" else _openai
    whole: dict[str, Any] = {"model": reply.model or call.model} | build(reply, read, written)
    if reply.tokens and call.body.get("logprobs"):
        positions = [_position(token, call.body.get("top_logprobs", 0)) for token in reply.tokens]
        if call.dialect == "ollama":
            whole["logprobs"] = positions
        else:
            whole["choices"][0]["logprobs"] = {"content": positions}
    if not reply.streamed:
        return json.dumps(whole).encode()
    return "".join(_lines(whole) if call.dialect == "ollama" else _events(whole)).encode()


def _tokens(text: str) -> int:
    """A few more digits must count, even beside long words, or the prompt would look cut."""
    words = text.split()
    return max(fewest_tokens(text), sum(map(len, words)) // 8 + sum(len(w) == 1 for w in words))


def _position(candidates: Mapping[str, float], count: int) -> dict[str, Any]:
    spelled = [
        {"token": text, "logprob": math.log(probability) if probability else -9999.0}
        for text, probability in candidates.items()
    ]
    likeliest = sorted(spelled, key=itemgetter("logprob"), reverse=True)
    return spelled[0] | {"top_logprobs": likeliest[:count]}


def _pieces(message: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield {"role": "assistant", "content": ""}
    for key in ("thinking", "reasoning_content", "content"):
        text = message.get(key) or ""
        yield from ({key: text[start : start + 4]} for start in range(0, len(text), 4))
    for index, call in enumerate(message.get("tool_calls", ())):
        yield {"tool_calls": [call | {"index": index}]}


def _lines(whole: dict[str, Any]) -> Iterator[str]:
    for piece in _pieces(whole["message"]):
        yield json.dumps({"message": piece, "done": False}) + "\n"
    if whole["done"]:
        yield json.dumps(whole | {"message": {"content": ""}}) + "\n"


def _events(whole: dict[str, Any]) -> Iterator[str]:
    [choice] = whole["choices"]
    for piece in _pieces(choice["message"]):
        yield f"data: {json.dumps({'choices': [{'index': 0, 'delta': piece}]})}\n\n"
    for position in choice.get("logprobs", {}).get("content", ()):
        yield f"data: {json.dumps({'choices': [{'logprobs': {'content': [position]}}]})}\n\n"
    if finish := choice["finish_reason"]:
        yield f"data: {json.dumps({'choices': [{'delta': {}, 'finish_reason': finish}]})}\n\n"
        yield f"data: {json.dumps(whole | {'choices': []})}\n\n"
        yield "data: [DONE]\n\n"


def _ollama(reply: Scripted, read: int, written: int) -> dict[str, Any]:
    message: dict[str, Any] = {"role": "assistant", "content": reply.text}
    if reply.reasoning:
        message["thinking"] = reply.reasoning
    if reply.tool_calls:
        message["tool_calls"] = [
            {"function": {"name": name, "arguments": arguments}}
            for name, arguments in reply.tool_calls
        ]
    if reply.finish is None:
        return {"message": message, "done": False}
    counts = {"prompt_eval_count": read, "eval_count": written}
    return {"message": message, "done": True, "done_reason": reply.finish, **counts}


def _openai(reply: Scripted, read: int, written: int) -> dict[str, Any]:
    message: dict[str, Any] = {"role": "assistant", "content": reply.text or None}
    if reply.reasoning:
        message["reasoning_content"] = reply.reasoning
    if reply.tool_calls:
        message["tool_calls"] = [
            {
                "id": f"call_{index}",
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(arguments)},
            }
            for index, (name, arguments) in enumerate(reply.tool_calls)
        ]
    return {
        "choices": [{"index": 0, "message": message, "finish_reason": reply.finish}],
        "usage": {
            "prompt_tokens": read,
            "completion_tokens": written,
            "total_tokens": read + written,
        },
    }
