"""How private a request is."""

from typing import TYPE_CHECKING

from msgspec import Struct, structs

if TYPE_CHECKING:  # Every manifest imports this module, and needs nothing of models.
    from assay.models.records import Request


class Confinement(Struct, frozen=True):
    """The marks of a `Request`, for text that is not yet in one. `|` gives the stricter."""

    local_only: bool = False
    may_be_taped: bool = False

    def __or__(self, other: "Confinement") -> "Confinement":
        private = [each for each in (self, other) if each.local_only]
        return Confinement(bool(private), bool(private) and all(p.may_be_taped for p in private))

    @classmethod
    def of(cls, request: "Request") -> "Confinement":
        return cls(request.local_only, request.may_be_taped)

    def applied_to(self, request: "Request") -> "Request":
        if not self.local_only:
            return request
        return structs.replace(request, **structs.asdict(self | Confinement.of(request)))


UNCONFINED = Confinement()
