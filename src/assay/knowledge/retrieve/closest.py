"""Choosing, of all the pages that resemble a task, the few that are worth an agent's attention."""

from msgspec import structs

from assay.knowledge.retrieve.eligibility import RULES, Candidate

_NEAR_THE_BEST = 0.6  # Of its score.
_MANY_WORDS = 0.4  # Of the task's.


def closest(candidates: list[Candidate], places: int) -> list[Candidate]:
    """Those that need not compete, and the best of the others.

    Beyond `places`, there is room for each clearly relevant rule, and for the best rule of each
    priority, so that facts cannot crowd out a ban, nor general rules the project's.
    """
    kept = [c for c in candidates if not c.match.competes]
    # Files of code have a budget of their own, and must not push out what the documents say.
    found = [
        c for c in kept if not (c.match.triggered or c.match.symbols or c.header.type == "entity")
    ]
    best, taken = max((c.match.score for c in found), default=0.0), len(found)
    with_a_rule = {c.priority for c in found if c.header.type in RULES}
    rivals = (c for c in candidates if c.match.competes)
    for candidate in sorted(rivals, key=lambda c: (-c.match.score, c.header.size, c.header.key)):
        match, is_rule = candidate.match, candidate.header.type in RULES
        is_near = match.score >= _NEAR_THE_BEST * best or match.share >= _MANY_WORDS
        is_first_rule = is_rule and not match.is_weak and candidate.priority not in with_a_rule
        has_a_place = taken < places and (is_near or (is_rule and not match.is_weak))
        if has_a_place or is_first_rule or (is_rule and match.is_clear):
            if not (is_near or match.is_clear):
                candidate = structs.replace(candidate, match=structs.replace(match, is_weak=True))
            kept.append(candidate)
            best, taken = max(best, match.score), taken + 1
            with_a_rule |= {candidate.priority} if is_rule else set()
    return kept
