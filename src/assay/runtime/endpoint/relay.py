"""What is passed on to the model's server without being a chat: embeddings and lists of models."""

import asyncio
import base64
import struct
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import msgspec

from assay.core.encoding import to_json, to_json_text
from assay.core.errors import CallError, Cause, InputError
from assay.core.templates.rendering import strings_in
from assay.core.threads import in_background
from assay.ledger.records import Usage
from assay.models.backends.endpoint import Endpoint, Envelope, key_for
from assay.models.model import Model
from assay.models.pacing import default_deadline
from assay.models.records import Fault, Message, Reply, Request
from assay.models.references import require_url
from assay.runtime.session import Session

EMBEDDINGS = ("v1/embeddings", "api/embed", "api/embeddings")
DESCRIPTIONS = ("v1/models", "api/tags", "api/show", "api/version")


class _Passed(Envelope):
    body: Any = None


def _decode(body: bytes) -> _Passed:
    found = msgspec.json.decode(body, type=dict[str, Any])
    return _Passed(found.get("error"), found)


class Relay:
    """For one model. A server that speaks only the other dialect is translated."""

    def __init__(self, session: Session, model: Model) -> None:
        self._session, self._model, self._spec = session, model, model.spec
        self._endpoint: Endpoint | None = None

    def request_of(self, path: str, body: dict[str, Any]) -> Request:
        """What stands for it on a tape, and tells how private it is."""
        request = Request((Message("user", f"{path} {to_json_text(body)}"),))
        return self._session.private.of(strings_in(body)).applied_to(request)

    async def answer(self, path: str, body: dict[str, Any], request: Request) -> Reply | Fault:
        """The reply's text is the JSON to send."""
        try:
            if request.local_only and not (await self._model.probe()).on_this_machine:
                detail = f"This text must stay on this machine, and {self._spec.reference} may not "
                raise CallError(Cause.UNSUPPORTED, f"{detail}be on it. Nothing was sent.")
            async with asyncio.timeout(default_deadline(None, "")):
                found = await (self._embed if path in EMBEDDINGS else self._describe)(path, body)
        except CallError as error:
            return Fault(error.cause, error.detail)
        except InputError as error:
            return Fault(Cause.UNSUPPORTED, str(error))
        except TimeoutError:
            return Fault(Cause.TIMEOUT, f"The server gave no answer to {path}.")
        except (LookupError, TypeError):
            return Fault(Cause.BAD_REPLY, f"The server's answer to {path} has an unknown form.")
        return Reply(text=to_json_text(found), finish="stop", usage=Usage())

    async def _pass_on(self, path: str, body: dict[str, Any]) -> Any:
        spec = self._spec
        self._endpoint = self._endpoint or Endpoint(require_url(spec), key_for(spec))
        path = path.removeprefix("v1/") if spec.provider == "openai" else path
        return (await self._endpoint.call(path, to_json(body) if body else None, _decode)).body

    async def _embed(self, path: str, body: dict[str, Any]) -> Any:
        if self._spec.provider == "ollama":
            return await self._pass_on(path, body)
        if path == "v1/embeddings":
            return await (self._pass_on(path, body) if self._spec.url else self._embed_here(body))
        asked = {name: body[name] for name in ("model", "input", "dimensions") if name in body}
        found = await self._embed("v1/embeddings", {"input": body.get("prompt")} | asked)
        vectors = [each["embedding"] for each in found["data"]]
        if path == "api/embeddings":
            return {"embedding": vectors[0]}
        return {"model": body.get("model"), "embeddings": vectors}

    async def _embed_here(self, body: dict[str, Any]) -> Any:
        """A `local:` model has no server to ask, so Assay's own embedding model stands in."""
        texts = body.get("input")
        texts = [texts] if isinstance(texts, str) else texts
        if not (isinstance(texts, list) and all(isinstance(text, str) for text in texts)):
            raise InputError("`input` must be text, or a list of texts.")
        embedder = await self._session.embedder()
        vectors = (await in_background(lambda: embedder.embed(texts))).tolist()
        if body.get("encoding_format") == "base64":
            vectors = [base64.b64encode(struct.pack(f"<{len(v)}f", *v)).decode() for v in vectors]
        data = [{"object": "embedding", "index": i, "embedding": v} for i, v in enumerate(vectors)]
        usage = {"prompt_tokens": 0, "total_tokens": 0}
        return {"object": "list", "model": embedder.identity, "data": data, "usage": usage}

    async def _describe(self, path: str, body: dict[str, Any]) -> Any:
        spec = self._spec
        if spec.provider == "ollama":
            return await self._pass_on(path, {"model": spec.name} if path == "api/show" else {})
        if path == "api/show":
            able = (await self._model.probe()).capabilities or ()
            return {"model_info": {}, "capabilities": sorted({"completion", "tools", *able})}
        if path == "api/version":
            return {"version": "0.0.0"}
        if spec.url:
            with suppress(CallError):  # Some servers keep no list.
                found = await self._pass_on("v1/models", {})
                names = [each["id"] for each in found["data"]]
                return found if path == "v1/models" else with_models(path, {}, names)
        return with_models(path, {}, [spec.name])

    async def close(self) -> None:
        if self._endpoint:
            await self._endpoint.close()


def with_models(path: str, listed: dict[str, Any], names: Sequence[str]) -> dict[str, Any]:
    """A list of models in the form of `path`, with these added."""
    if path == "api/tags":
        added = [{"name": name, "model": name, "size": 0, "details": {}} for name in names]
        return listed | {"models": [*(listed.get("models") or ()), *added]}
    added = [{"id": name, "object": "model", "created": 0, "owned_by": "assay"} for name in names]
    return listed | {"object": "list", "data": [*(listed.get("data") or ()), *added]}
