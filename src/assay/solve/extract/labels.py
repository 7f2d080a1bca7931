"""The words that a document puts before a value, to say what it is."""

import regex

Label = frozenset[str]

_WORD = regex.compile(r"\p{Lu}?\p{Ll}+|\p{L}+?(?=\p{Lu}\p{Ll})|\p{L}+")
_PREFIX = regex.compile(r"(?i)\b(sub|non|pre)[- ](?=\p{L})")
_EARLIER_VALUE = regex.compile(r"(?r)\d(?![\d.,]* ?%)")
# A document may say "Invoice no.", "Invoice #" or "Invoice" for an `invoice_number`.
_OPTIONAL = frozenset({"a", "an", "the", "of", "is", "to", "number", "no", "nr", "num", "id"})
_OPTIONAL |= {"name", "amount", "value"}
_LONGEST = 8  # Words.
_LONGEST_ABOVE = 4


def words_of(text: str, last: int = 0) -> Label:
    """A sub-total is no total, so such a prefix joins its word."""
    words = _WORD.findall(_PREFIX.sub(r"\1", text).lower())[-last:]
    return frozenset(word.removesuffix("s") if len(word) > 3 else word for word in words)


def naming_words(name: str) -> Label:
    """Those of `dueDate` or `invoice_number` that a label must have."""
    words = words_of(" ".join(_WORD.findall(name)))
    return words - _OPTIONAL or words


def label_before(text: str, start: int) -> Label:
    """From the value before it on its line; or the short line above, if it begins its own."""
    line_start = text.rfind("\n", 0, start) + 1
    before = text[max(line_start, start - 200) : start]
    if earlier := _EARLIER_VALUE.search(before):
        return words_of(before[earlier.end() :], _LONGEST)
    if (words := words_of(before, _LONGEST)) or not line_start:
        return words
    above = text[max(0, line_start - 200) : line_start].rstrip().rpartition("\n")[2]
    is_label = len(above.split()) <= _LONGEST_ABOVE and not _EARLIER_VALUE.search(above)
    return words_of(above) if is_label else words


def beyond(label: Label, known: Label = frozenset()) -> Label:
    """What a label says besides the known words. Words of two letters are mostly currencies."""
    return frozenset(word for word in label - known - _OPTIONAL if len(word) > 2)
