"""Knowledge that is handed to a model before it starts, by whoever keeps it."""

from collections.abc import Callable

from msgspec import Struct, structs

from assay.models.records import Message, Request
from assay.runtime.privacy.confinement import UNCONFINED, Confinement


class Briefing(Struct, frozen=True):
    text: str
    confinement: Confinement = UNCONFINED

    def added_to(self, request: Request) -> Request:
        """`request` with the briefing after its system prompt, and as private as the briefing."""
        messages = list(request.messages)
        lead = [messages.pop(0).content] if messages and messages[0].role == "system" else []
        system = Message("system", "\n\n".join([*lead, self.text]))
        briefed = structs.replace(request, messages=(system, *messages))
        return self.confinement.applied_to(briefed)


Briefer = Callable[[str], Briefing]  # From a task.
