"""How private a text or a request is."""

from typing import TYPE_CHECKING

from msgspec import Struct, structs

from assay.core.config import Outlet

if TYPE_CHECKING:  # Every manifest imports this module, and needs nothing of models.
    from assay.models.records import Request


class Confinement(Struct, frozen=True, kw_only=True):
    """Where a text may not go. `|` gives that of two texts together."""

    local_only: bool = False
    barred: frozenset[Outlet] = frozenset()
    projects: frozenset[str] = frozenset()  # The private ones whose text it is, where known.

    def __or__(self, other: "Confinement") -> "Confinement":
        return Confinement(
            local_only=self.local_only or other.local_only,
            barred=self.barred | other.barred,
            projects=self.projects | other.projects,
        )

    @property
    def may_be_taped(self) -> bool:
        """It is private, and each of its projects allows tapes."""
        return self.local_only and "tapes" not in self.barred

    @classmethod
    def of(cls, request: "Request") -> "Confinement":
        """A request tells only of tapes, so a private one is barred from MCP."""
        if not request.local_only:
            return UNCONFINED
        barred: set[Outlet] = {"mcp"} if request.may_be_taped else {"mcp", "tapes"}
        return cls(local_only=True, barred=frozenset(barred))

    def applied_to(self, request: "Request") -> "Request":
        if not self.local_only:
            return request
        may_be_taped = (self | Confinement.of(request)).may_be_taped
        return structs.replace(request, local_only=True, may_be_taped=may_be_taped)


UNCONFINED = Confinement()
