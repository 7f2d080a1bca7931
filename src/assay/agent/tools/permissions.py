"""Who says yes to a tool call."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Protocol, get_args

from assay.agent.tools.base import Denied, Grant
from assay.core.errors import InputError, likely_meant
from assay.core.observer import Observer
from assay.core.threads import in_background

GRANTS: tuple[Grant, ...] = get_args(Grant)


@dataclass(frozen=True, slots=True)
class User:
    """Whoever may be at the terminal. Their time to think is spent within `waiting`."""

    observer: Observer
    waiting: Callable[[], AbstractContextManager[None]] = nullcontext

    async def confirm(self, question: str) -> bool | None:
        with self.waiting():
            return await in_background(lambda: self.observer.confirm(question))


@dataclass(frozen=True, slots=True)
class PermissionRequest:
    """A call that stays inside the workspace. Reading needs no grant."""

    grant: Grant | None
    what: str
    preview: Callable[[], Sequence[str]] = tuple


class Permissions(Protocol):
    async def require(self, request: PermissionRequest) -> None:
        """Raises Denied, unless the call may go ahead."""

    def has_granted(self, grant: Grant) -> bool: ...


@dataclass(frozen=True, slots=True)
class Grants:
    """Allows reading, what was granted, and each single call that the user agrees to."""

    granted: frozenset[Grant]
    user: User

    def has_granted(self, grant: Grant) -> bool:
        return grant in self.granted

    async def require(self, request: PermissionRequest) -> None:
        if request.grant is None or self.has_granted(request.grant):
            return
        for line in request.preview():
            self.user.observer.notice(line)
        agreed = await self.user.confirm(f"Let the agent {request.what}?")
        if agreed is None:
            raise Denied(f"`{request.grant}` has not been granted")
        if not agreed:
            raise Denied("the user said no")


def read_grants(words: Iterable[str]) -> frozenset[Grant]:
    """Names of grants, perhaps with commas between. `read` is always granted."""
    names = {name.strip().lower() for word in words for name in word.split(",")} - {"", "read"}
    if unknown := min(names - {*GRANTS}, default=None):
        raise InputError(f"There is no grant {unknown!r}. {likely_meant(unknown, GRANTS)}")
    return frozenset(grant for grant in GRANTS if grant in names)
