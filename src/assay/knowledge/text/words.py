"""Text as the stems that are indexed and searched, and how much each says about a subject."""

import re
import unicodedata
from functools import cache
from pathlib import Path

import Stemmer

# What a word is worth as a sign that two texts share a subject. The lists are fixed, because a
# base of three pages cannot tell by counting that "service" is a common word.
GENERIC = 0.15  # Fits any task: add, system, data.
EVERYDAY = 0.6  # Has a meaning in many fields: session, key, order.
SPECIFIC = 1.0

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+(?:(?:\+\+|#)(?![A-Za-z0-9]))?")
_HUMP = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_LONGEST_WORD = 64

_stemmer = Stemmer.Stemmer("english", 0)  # Its cache costs more than it saves.


def words(text: str) -> list[str]:
    """In lower case and without accents. A script without spaces gives pairs of characters."""
    found: list[str] = []
    for word in _ASCII_WORD.findall(text) if text.isascii() else _words_of_any_script(text):
        if len(word) > _LONGEST_WORD:
            continue
        if not word.islower() and not word.istitle() and not word.isupper():
            found += _humps(word)
        found.append(word.casefold())
    return found


def _words_of_any_script(text: str) -> list[str]:
    bare = re.sub("[\u0300-\u036f\u00ad]", "", unicodedata.normalize("NFKD", text))
    # Indic vowel signs are no letters to `\w`, and would cut words apart.
    pattern = f"([{_UNSPACED}]+)|((?:[^\\W_{_UNSPACED}]|[\u0900-\u0963])+(?:(?:\\+\\+|#)(?!\\w))?)"
    found = []
    for run, word in re.findall(pattern, unicodedata.normalize("NFC", bare)):
        if word:
            found.append(word)
        else:
            pairs = (run[at : at + 2] for at in range(len(run) - 1 or 1))
            found += [pair for pair in pairs if not _is_hiragana(pair)]
    return found


def _is_hiragana(pair: str) -> bool:
    """Japanese writes its grammar in it."""
    return all("\u3040" <= character <= "\u309f" for character in pair)


def _humps(word: str) -> list[str]:
    """The words in `refreshToken` or `TokenCache`, but not in a name such as `GitHub`."""
    parts = _HUMP.findall(word) if word.isascii() else []
    if len(parts) < 2:
        return []
    is_compound = len(parts) > 2 or min(map(len, parts)) > 3 or word[:2].islower()
    return [part.lower() for part in parts] if is_compound else []


def content_words(text: str) -> list[str]:
    function_words = _listed("function")
    return [word for word in words(text) if word not in function_words]


def stemmed(found: list[str]) -> list[str]:
    return list(_stemmer.stemWords(found))


def stems(text: str) -> list[str]:
    """The stems of a text in order, without function words."""
    return stemmed(content_words(text))


def weight(word: str) -> float:
    if word.isdigit():
        return EVERYDAY if len(word) > 2 else GENERIC
    if not word.isascii() and re.match(f"[{_UNSPACED}]", word):
        return EVERYDAY  # A pair of characters may be no word at all.
    return _weights().get(_stemmer.stemWord(word), SPECIFIC)


@cache
def _listed(name: str) -> frozenset[str]:
    return frozenset(
        (Path(__file__).with_name("vocabulary") / f"{name}.txt").read_text("utf-8").split()
    )


@cache
def _weights() -> dict[str, float]:
    generic, everyday = (stemmed(list(_listed(name))) for name in ("generic", "everyday"))
    return dict.fromkeys(everyday, EVERYDAY) | dict.fromkeys(generic, GENERIC)
