"""The assertions that count the words which an answer shares with a reference."""

import math
import re
from collections import Counter
from collections.abc import Callable
from itertools import chain, combinations

from assay.core.sentences import sentences
from assay.evals.checks.base import quoted
from assay.evals.formats.promptfoo.assertions.checks import OnText
from assay.ledger.records import CheckResult

_LONGEST = 4
_INSTEAD_OF_NONE = 1e-7
# The Penn Treebank's conventions, in the order in which they apply.
_TREEBANK = (
    (r'(?:^|(?<=[\s(\[{<]))"([^"]*)("?)', r" `` \1\2"),
    (r"\"|''", " '' "),
    (r"\.\.\.|[:,](?!\d)|[;@#$%&]", r" \g<0> "),
    (r"(?<=[^.])(?<!\b[a-z]\.[a-z])\.(?=[\])}>'\s]*$)", " . "),
    (r"[?!\[\](){}<>]|--", r" \g<0> "),
    (r"(?<=[^'])'(?=\s|$)", " ' "),
    (r"('[smd]|'ll|'re|'ve|n't)(?=\s|$)", r" \1 "),
    (r"\b(can(?=not\b)|gim(?=me\b)|lem(?=me\b)|gon(?=na\b)|wan(?=na\b)|got(?=ta\b))", r"\1 "),
)


def _grams(words: list[str], size: int) -> Counter[tuple[str, ...]]:
    return Counter(zip(*(words[start:] for start in range(size)), strict=False))


def _shared(first: list[str], second: list[str], size: int) -> int:
    return (_grams(first, size) & _grams(second, size)).total()


def _bleu(text: str, references: tuple[str, ...]) -> float:
    words = text.lower().split()
    others = [reference.lower().split() for reference in references if reference.strip()]
    if not words or not others:
        return 0
    sizes = range(1, min(_LONGEST, len(words)) + 1)
    shares = [
        max(_shared(words, other, n) for other in others) / (len(words) - n + 1) for n in sizes
    ]
    nearest = min(map(len, others), key=lambda length: (abs(length - len(words)), length))
    mean = sum(math.log(share or _INSTEAD_OF_NONE) for share in shares) / len(shares)
    return math.exp(min(0, 1 - nearest / len(words))) * math.exp(mean)


def _gleu(text: str, references: tuple[str, ...]) -> float:
    words, *others = ([w.rstrip(".") for w in each.lower().split()] for each in (text, *references))
    sizes = range(1, _LONGEST + 1)

    def score(other: list[str]) -> float:
        longer = max(words, other, key=len)
        return sum(_shared(words, other, n) for n in sizes) / sum(
            _grams(longer, n).total() for n in sizes
        )

    return max(map(score, others)) if any(words) else 0


def _treebank(text: str) -> list[str]:
    for pattern, replacement in _TREEBANK:
        text = re.sub(pattern, replacement, text)
    return text.split()


def _f_measure(shared: int, first: int, second: int) -> float:
    """In promptfoo's order of operations, since rounding decides at a threshold."""
    if not shared:
        return 0
    low, high = sorted((shared / first, shared / second))
    return low * (2 / (1 + low / high))


def _rouge(text: str, references: tuple[str, ...]) -> float:
    words, other = _treebank(text.lower()), _treebank(references[0].lower())
    return _f_measure(_shared(words, other, 1), len(words), len(other))


def _by_sentence(text: str) -> list[list[str]]:
    return [_treebank(text[start:end].lower()) for start, end in sentences(text)]


def _rouge_l(text: str, references: tuple[str, ...]) -> float:
    """By the words of each reference sentence that are in a longest common subsequence."""
    from rapidfuzz.distance.LCSseq import opcodes

    ours, theirs = _by_sentence(text), _by_sentence(references[0])
    matched = Counter[str]()
    for other in theirs:
        runs = [run for words in ours for run in opcodes(words, other) if run.tag == "equal"]
        matched.update(
            other[at] for at in {i for r in runs for i in range(r.dest_start, r.dest_end)}
        )
    return _f_measure(
        (matched & Counter(chain(*ours))).total(), *(sum(map(len, s)) for s in (ours, theirs))
    )


def _rouge_s(text: str, references: tuple[str, ...]) -> float:
    """By the pairs of words in order, however far apart."""
    ours, theirs = ([*chain(*_by_sentence(each))] for each in (text, references[0]))
    both = {*ours} & {*theirs}
    first, second = (
        Counter(combinations([w for w in words if w in both], 2)) for words in (ours, theirs)
    )
    return _f_measure((first & second).total(), math.comb(len(ours), 2), math.comb(len(theirs), 2))


# Each measure, with the score that it asks for unless the assertion has a threshold.
MEASURES: dict[str, tuple[Callable[[str, tuple[str, ...]], float], float]] = {
    "bleu": (_bleu, 0.5),
    "gleu": (_gleu, 0.5),
    "rouge-n": (_rouge, 0.75),
    "rouge-l": (_rouge_l, 0.75),
    "rouge-s": (_rouge_s, 0.75),
}


class WordOverlap(OnText, frozen=True, tag="overlap"):
    measure: str
    references: tuple[str, ...]
    threshold: float
    negated: bool

    def expected(self) -> str:
        side, others = "under" if self.negated else "at least", map(quoted, self.references)
        return f"a {self.measure} score of {side} {self.threshold:g} against {', '.join(others)}"

    def judge(self, text: str) -> CheckResult:
        score = MEASURES[self.measure][0](text, self.references)
        passed = (score >= self.threshold) != self.negated
        return self.verdict(passed, f"it scored {score:.3g}", 1 - score if self.negated else score)
