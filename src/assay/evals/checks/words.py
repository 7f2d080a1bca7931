"""Words and sentences in any script, with or without spaces."""

import math
import re

from assay.core.equivalence import plain

BULLET = re.compile(
    r"^[ \t]*(?:(?:[-*+•]|[0-9]{1,3}[.)])[ \t]+|(?:・|\d{1,3}[、\uff0e\uff09](?!\d)) ?)(?=\S)",
    re.MULTILINE,
)
# Each of these counts as a word, as in word processors: Chinese characters and kana.
_SYLLABIC = (
    "\u3005\u3041-\u3096\u30a1-\u30fa\u3400-\u9fff\uf900-\ufaff\uff66-\uff9d\U00020000-\U000323af"
)
# Thai, Lao, Burmese and Khmer, whose words only a dictionary could tell apart.
_RUN_ON = "\u0e01-\u0e4e\u0e81-\u0ecd\u1000-\u103f\u1780-\u17d3"
_LETTERS_A_WORD = 3
_UNSPACED = f"[{_SYLLABIC}{_RUN_ON}\u30fc\u0f0b]"  # With kana's long vowel, and Tibetan's dot.
# The marks that end a sentence in Khmer and Tibetan; Thai and Lao have only a space.
_SENTENCE_END = (
    "[\u17d4\u17d5\u0f0d]|(?<=[\u0e01-\u0e45\u0e47-\u0ecd]) (?=[\u0e01-\u0e45\u0e81-\u0ecd])"
)


def count_words(text: str) -> int:
    return len(text.split()) if text.isascii() else sum(map(_words_in, text.split()))


def _words_in(piece: str) -> int:
    others = re.split(f"{_UNSPACED}+", piece)
    if len(others) == 1:
        return 1
    letters = sum(map(str.isalpha, re.findall(f"[{_RUN_ON}]", piece)))
    words = len(re.findall(f"[{_SYLLABIC}]", piece)) + math.ceil(letters / _LETTERS_A_WORD)
    return words + sum(map(says_something, others))


def says_something(text: str) -> bool:
    return any(map(str.isalnum, text))


def count_sentences(text: str) -> int:
    from sentencex import segment

    # A Japanese quotation, even of a whole sentence, is part of the sentence that goes on with と.
    pieces = segment("en", BULLET.sub("\n", plain(text).replace("。」と", "」と")))
    return sum(says_something(part) for piece in pieces for part in re.split(_SENTENCE_END, piece))


def count_whole(word: str, text: str) -> int:
    """Where a script has no spaces, its letters neither bound a word nor need a bound."""
    import regex

    letter = rf"(?:(?!{_UNSPACED})[\p{{L}}\p{{M}}\p{{N}}])"
    before = "" if re.match(_UNSPACED, word[0]) or not says_something(word) else f"(?<!{letter})"
    after = "" if re.match(_UNSPACED, word[-1]) or not says_something(word) else f"(?!{letter})"
    return len(regex.findall(before + regex.escape(word) + after, text))
