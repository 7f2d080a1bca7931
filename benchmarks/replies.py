"""Whole HTTP responses in the OpenAI and Ollama dialects, built before any request arrives."""

import hashlib
import json
from collections.abc import Sequence

SENTENCE = "Your order left the warehouse this morning. "
FRAME_CHARACTERS = 1000


def whole(document: object, status: str = "200 OK") -> bytes:
    body = json.dumps(document)
    head = f"HTTP/1.1 {status}\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    return f"{head}\r\n\r\n{body}".encode()


def _chunked(content_type: str, frames: Sequence[str]) -> bytes:
    head = f"HTTP/1.1 200 OK\r\nContent-Type: {content_type}\r\nTransfer-Encoding: chunked"
    body = "".join(f"{len(frame):x}\r\n{frame}\r\n" for frame in [*frames, ""])
    return f"{head}\r\n\r\n{body}".encode()


def _pieces(answer: str) -> list[str]:
    return [answer[at : at + FRAME_CHARACTERS] for at in range(0, len(answer), FRAME_CHARACTERS)]


def _message(content: str) -> dict[str, str]:
    return {"role": "assistant", "content": content}


def openai_chat(model: str, answer: str, stream: bool) -> bytes:
    tokens = len(answer.split())
    usage = {"prompt_tokens": 20, "completion_tokens": tokens, "total_tokens": 20 + tokens}
    kind = "chat.completion.chunk" if stream else "chat.completion"
    envelope = {"id": "chatcmpl-1", "object": kind, "created": 1_700_000_000, "model": model}
    if not stream:
        choice = {"index": 0, "message": _message(answer), "finish_reason": "stop"}
        return whole({**envelope, "choices": [choice], "usage": usage})

    def delta(content: dict[str, str], finish: str | None) -> dict[str, object]:
        return {**envelope, "choices": [{"index": 0, "delta": content, "finish_reason": finish}]}

    events = [delta(_message(piece), None) for piece in _pieces(answer)]
    events += [delta({}, "stop"), {**envelope, "choices": [], "usage": usage}]
    lines = [*map(json.dumps, events), "[DONE]"]
    return _chunked("text/event-stream", [f"data: {line}\n\n" for line in lines])


def ollama_chat(model: str, answer: str, stream: bool) -> bytes:
    envelope = {"model": model, "created_at": "2025-01-01T00:00:00Z"}
    closing = {
        **envelope,
        "done": True,
        "done_reason": "stop",
        "prompt_eval_count": 20,
        "eval_count": len(answer.split()),
        "prompt_eval_duration": 1000,
        "eval_duration": 1000,
        "total_duration": 2000,
    }
    if not stream:
        return whole({**closing, "message": _message(answer)})
    frames = [{**envelope, "message": _message(piece), "done": False} for piece in _pieces(answer)]
    frames.append({**closing, "message": _message("")})
    return _chunked("application/x-ndjson", [json.dumps(frame) + "\n" for frame in frames])


def descriptions(models: Sequence[str]) -> dict[bytes, bytes]:
    """Return, by path, what a server says about itself and its models."""
    tags = [
        {
            "name": f"{model}:latest",
            "model": f"{model}:latest",
            "digest": hashlib.sha256(model.encode()).hexdigest(),
            "size": 1,
            "details": {"family": "llama", "quantization_level": "Q8_0"},
        }
        for model in models
    ]
    listing = [{"id": model, "object": "model", "owned_by": "benchmarks"} for model in models]
    info = {"general.architecture": "llama", "llama.context_length": 131_072}
    show = {"capabilities": ["completion"], "template": "{{ .Prompt }}", "model_info": info}
    return {
        b"/v1/models": whole({"object": "list", "data": listing}),
        b"/api/tags": whole({"models": tags}),
        b"/api/show": whole(show),
        b"/api/ps": whole({"models": []}),
        b"/api/version": whole({"version": "0.24.0"}),
    }
