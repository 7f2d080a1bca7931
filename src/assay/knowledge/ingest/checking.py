"""Whether a model's statement may stand for the text that it was drawn from."""

from collections.abc import Mapping
from typing import NamedTuple

import regex

from assay.core.encoding import digest
from assay.core.errors import InputError
from assay.core.sentences import sentences
from assay.judge.calibration.roles import GROUNDING
from assay.judge.grounded import grounded
from assay.judge.grounding.entailment import VERSION
from assay.judge.opinion import Verdict
from assay.judge.trust import trust_in
from assay.knowledge.text.support import content_stems, exact_flaw, wording
from assay.ledger.facts import Facts
from assay.models.model import Model
from assay.models.records import Fault, Message, Request
from assay.runtime.privacy.confinement import Confinement
from assay.runtime.session import Session

# By a digest of the model and both texts, so that an unchanged source costs no call.
GROUNDED_STATEMENTS = Facts("grounded statement", bool)

_OTHER_SCRIPT = regex.compile(r"(?V1)[\p{L}--\p{Latin}]{2}")  # The model knows English.
_RULED_OUT, _LEFT_OPEN, _SUGGESTED = 0.9, 0.5, 0.3


class Support(NamedTuple):
    verdict: Verdict | None
    reason: str = ""  # In words fit for the model that wrote the statement.


UNCHECKED = Support(None, "It differs from the text, and no entailment model could check it.")
_UNSURE = Support(None, "The entailment model is unsure whether it follows from the text.")
_UNFOUNDED = Support("fail", "The statement does not follow from the text. Keep to its words.")


class StatementChecker:
    """Without the entailment model, only a text's own words pass. The user is asked once."""

    def __init__(self, session: Session, confinement: Confinement) -> None:
        self._session = session.confined(confinement)

    async def check(
        self, statement: str, cited: str, *, names: str = "", background: str = ""
    ) -> Support:
        """`background` leads up to `cited`. A name may also come from `names`."""
        own = (cited, *(cited[start:end] for start, end in sentences(cited)))
        if wording(statement) in map(wording, own):
            return Support("pass")
        if flaw := exact_flaw(statement, cited, background, names):
            return Support("fail", flaw)
        return await self.follows(statement, f"{background} {cited}".strip())

    async def follows(self, statement: str, text: str) -> Support:
        if _OTHER_SCRIPT.search(f"{statement} {text}") or not (model := await self._model()):
            return UNCHECKED
        session, key, passed = self._session, None, None
        if session.models.taping is None:  # A tape must hold every call.
            key = digest(((await model.probe()).identity, VERSION, statement, text))
            passed = GROUNDED_STATEMENTS.get(session.ledger, key)
        if passed is None:
            if not (verdict := (await grounded(session, statement, text)).verdict):
                return _UNSURE
            passed = verdict == "pass"
            if key:
                GROUNDED_STATEMENTS.put(session.ledger, key, passed)
        return Support("pass") if passed else _UNFOUNDED

    async def yes_or_no(self, question: str, text: str) -> str | None:
        """The answer that `text` leaves open while it rules out the other, if there is one.

        The model is seldom sure that a question with its answer follows, but sure when it cannot.
        """
        said = [await self._chances(f"{question} {word}.", text) for word in ("Yes", "No")]
        yes, no = (chances.get("contradiction", 0) for chances in said)
        if max(yes, no) < _RULED_OUT or min(yes, no) >= _LEFT_OPEN:
            return None
        if yes > no:
            return "no"
        # To the model, "Backups are encrypted" also rules out "Are backups compressed? No."
        is_same_matter = content_stems(question) <= content_stems(text)
        return "yes" if is_same_matter or said[0].get("entailment", 0) >= _SUGGESTED else None

    async def contradiction(self, statement: str, text: str) -> float:
        """The probability that `text` rules `statement` out. It is 0 if nothing can tell."""
        return (await self._chances(statement, text)).get("contradiction", 0)

    async def _chances(self, statement: str, text: str) -> Mapping[str, float]:
        if _OTHER_SCRIPT.search(f"{statement} {text}") or not (model := await self._model()):
            return {}
        request = Request((Message("user", text), Message("user", statement)), top_tokens=3)
        reply = await self._session.ask(model, request, "grounding")
        return {} if isinstance(reply, Fault) else reply.tokens[0].top

    async def _model(self) -> Model | None:
        return await self._session.once("entailment for knowledge", self._reach)

    async def _reach(self) -> Model | None:
        model = GROUNDING.model(self._session)
        try:
            trust = await trust_in(self._session, model, role=GROUNDING)
        except InputError as refusal:
            why = str(refusal)
        else:
            if not trust.cause:
                return model
            why = trust.detail
        self._session.observer.notice(
            f"A model's wording cannot be checked, so the sources' own words are used. {why}"
        )
        return None
