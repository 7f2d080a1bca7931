"""What every target is."""

import time
from typing import Any, ClassVar, Self

from msgspec import Struct

from assay.errors import CallError
from assay.files.place import Place
from assay.ledger.records import Usage
from assay.models.proof import prove
from assay.models.records import Fault, Reply, Request
from assay.suites.bench import Bench
from assay.suites.folder import Folder
from assay.suites.templates import Variables

DEFAULT_SECONDS = 240.0


class Target(Struct, frozen=True):
    """Subclass it with `tag="name"`, the key that selects it under `target:`."""

    concurrency: ClassVar[int] = 4

    @classmethod
    def read(cls, written: dict[str, Any], inputs: Variables, place: Place, folder: Folder) -> Self:
        """Build the target for one case. `inputs` are its variables, and its `prompt` if any."""
        raise NotImplementedError

    def shown(self) -> str:
        """What is sent, for the ledger. It holds no credential."""
        raise NotImplementedError

    async def produce(self, seconds: float, bench: Bench, usage: Usage) -> str:
        """The answer's text. Raises CallError."""
        raise NotImplementedError

    def was_never_reached(self, bench: Bench) -> bool:
        return False

    async def ask(self, request: Request, bench: Bench) -> Reply | Fault:
        reply = Reply(usage=Usage(attempts=1), sent=self.shown())
        started = time.perf_counter()
        try:
            seconds = request.settings.timeout or DEFAULT_SECONDS
            reply.text = await self.produce(seconds, bench, reply.usage)
        except CallError as error:
            return Fault(error.cause, error.detail, reply)
        finally:
            reply.usage.seconds = time.perf_counter() - started
        reply.finish = "stop"
        return prove(request, reply)
