"""`nli:` models. A request's two messages are a text and a statement; the reply is a label."""

import asyncio
from pathlib import Path

from safetensors import SafetensorError

from assay.core.encoding import to_json
from assay.core.errors import CallError, Cause
from assay.core.observer import Observer
from assay.core.threads import in_background, once_in_background
from assay.ledger.records import Usage
from assay.models.entailment.deberta import Deberta
from assay.models.folders import obtain
from assay.models.records import ModelInfo, Reply, Request, Token
from assay.models.references import ModelSpec

# It was trained on 512, but its positions are relative. Beyond this, memory grows too fast.
_WINDOW = 1024


class Entailment:
    def __init__(self, spec: ModelSpec, observer: Observer, yes: bool) -> None:
        self._reference = spec.reference
        self._obtain = once_in_background(lambda: obtain(spec, yes=yes, observer=observer))
        self._loading = asyncio.Lock()
        self._network: Deberta | None = None

    async def probe(self) -> ModelInfo:
        return ModelInfo(
            identity=(await self._obtain()).digest,
            verified=True,
            server="entailment",
            on_this_machine=True,
            window=_WINDOW,
            capabilities=frozenset(),
        )

    async def prepare(self, request: Request, info: ModelInfo) -> bytes:
        if [message.role for message in request.messages] != ["user", "user"]:
            detail = f"{self._reference} cannot chat. It serves the role `grounding` alone."
            raise CallError(Cause.UNSUPPORTED, detail)
        await self._loaded()
        return to_json({"messages": request.messages})

    async def send(self, request: Request, body: bytes) -> Reply:
        network = await self._loaded()
        tokens = network.tokens(*(message.content for message in request.messages))
        if len(tokens) > _WINDOW:
            detail = f"A sentence and its source take {len(tokens):,} tokens, of {_WINDOW:,}."
            raise CallError(Cause.CONTEXT_OVERFLOW, detail)
        labels = await in_background(lambda: network.classify(tokens))
        label = max(labels, key=labels.__getitem__)
        return Reply(
            text=label,
            tokens=(Token(label, labels[label], labels),),
            finish="stop",
            usage=Usage(prompt_tokens=len(tokens), output_tokens=1),
        )

    async def _loaded(self) -> Deberta:
        async with self._loading:
            if self._network is None:
                folder = Path((await self._obtain()).path)
                self._network = await in_background(lambda: self._load(folder))
            return self._network

    def _load(self, folder: Path) -> Deberta:
        try:
            network = Deberta(folder)
            if "entailment" not in network.labels:
                raise ValueError("none of its labels is `entailment`")
        except (ValueError, KeyError, OSError, SafetensorError) as error:
            detail = f"{self._reference} cannot be loaded as an entailment model: {error}."
            raise CallError(Cause.UNSUPPORTED, detail) from None
        return network

    async def close(self) -> None:
        self._network = None
