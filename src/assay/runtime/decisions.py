"""The one rule that decides a case from its samples, and a suite from its cases."""

from fractions import Fraction

from assay.ledger.records import Outcome


def passes_needed(share: Fraction, total: int) -> int:
    return -(-share.numerator * total // share.denominator)


def is_lost(failed: int, total: int, needed: int) -> bool:
    """Whether the passes would be too few even if everything else passed."""
    return total - failed < needed


def decide(passed: int, failed: int, total: int, needed: int) -> Outcome:
    if passed >= needed:
        return "pass"
    return "fail" if is_lost(failed, total, needed) else "error"
