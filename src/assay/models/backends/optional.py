"""Fields that Assay adds to a request on its own, and does without where a server refuses them."""

import re

from assay.core.errors import CallError, Cause
from assay.core.observer import Observer

_REFUSES = re.compile(
    r"unknown|unrecogni[sz]ed|unexpected|support|forbidden|not (permitted|allowed)|invalid"
    r"|should be|unmarshal",
    re.IGNORECASE,
)


class RefusedFields(set[str]):
    """What one server has refused. A call whose body changes by that is sent again."""

    def __init__(self, reference: str, observer: Observer) -> None:
        self._reference = reference
        self._observer = observer

    def learn(self, error: CallError, field: str, sign: str = "", notice: str = "") -> None:
        """Add `field` if `error` refuses it by name, or else by the pattern `sign`."""
        if error.cause not in (Cause.UNSUPPORTED, Cause.AUTH) or field in self:
            return
        if sign:
            is_refused = re.search(sign, error.detail, re.IGNORECASE)
        else:
            is_refused = re.search(rf"\b{field}\b", error.detail) and _REFUSES.search(error.detail)
        if is_refused:
            self.add(field)
            if notice:
                self._observer.notice(f"{self._reference}: {notice}")
