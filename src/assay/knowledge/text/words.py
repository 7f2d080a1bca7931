"""The terms that are indexed and searched: stems, and names in code."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from pathlib import Path

import Stemmer

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+(?:(?:\+\+|#)(?![A-Za-z0-9]))?")
_HUMP = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_LONGEST_WORD = 64

_stemmer = Stemmer.Stemmer("english", 0)  # Its cache costs more than it saves.

_NAME = re.compile(r"[\w$@]+(?:(?:::|[./\\#-])+[\w$@]+)*")
_HUMPED = re.compile(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}")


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
    # Indic vowel signs are no letters to `\w`, and would cut words apart. ASCII is quick to test.
    letters = f"[A-Za-z0-9]++|[^\\W_{_UNSPACED}]|[\u0900-\u0963]"
    pattern = f"([{_UNSPACED}]+)|((?:{letters})++(?:(?:\\+\\+|#)(?!\\w))?)"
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
    english, foreign = _lists()
    return [word for word in words(text) if word not in english and word not in foreign]


def stemmed(found: list[str]) -> list[str]:
    return list(_stemmer.stemWords(found))


def stems(text: str) -> list[str]:
    """The stems of a text in order, without function words."""
    return stemmed(content_words(text))


def weight(word: str) -> float:
    """What sharing it says, up to 1. In any language the commonest words are the shortest."""
    if not word.isascii() and re.match(f"[{_UNSPACED}]", word):
        return 0.6  # A pair of characters may be no word at all.
    if not word.isalpha() and not word.isdigit():  # Such as S3 or C++.
        return 1.0
    return 1.0 if len(word) > 4 else 0.6 if len(word) == 4 else 0.3


def seems_english(found: list[str], is_known: Callable[[str], bool]) -> bool:
    """Of a text's `words`. `is_known` says whether an English vocabulary has one."""
    english, foreign = (sum(word in listed for word in found) for listed in _lists())
    unknown = sum(word.isalpha() and not is_known(word) for word in found)
    if 2 * sum(not word.isascii() for word in found) > len(found):
        return False
    return foreign <= english or 3 * unknown < len(found)


@cache
def _lists() -> list[frozenset[str]]:
    """The function words of English, and those of other languages."""
    text = Path(__file__).with_name("function_words.txt").read_text("utf-8")
    return [frozenset(part.split()) for part in text.split("\n\n")]


def _tails(name: str, separator: str) -> list[str]:
    parts = name.split(separator)
    return [separator.join(parts[at:]) for at in range(max(0, len(parts) - 12), len(parts))]


def keys_of_symbol(symbol: str) -> list[str]:
    """A file goes by any tail of its path, and `Class.method` by its method too."""
    name = symbol.replace("::", ".")
    return _tails(name.lower(), "/") if "/" in name else _tails(name, ".")


def names_in(task: str) -> dict[str, str]:
    """The keys to look up, each with the name as the task wrote it."""
    found: dict[str, str] = {}
    for match in _NAME.finditer(task):
        written = match[0]
        name = re.sub("::|#", ".", written).replace("\\", "/")
        if "/" in name or "." in name:
            keys = [tail for tail in _tails(name.lower(), "/") if "." in tail]
            keys += _tails(name, ".")[:-1]
            keys += [part for part in re.split("[./]", name) if _is_compound(part)]
        else:
            before, after = (
                task[max(0, match.start() - 2) : match.start()],
                task[match.end() : match.end() + 1],
            )
            is_marked = before.endswith("`") or after == "("
            is_proper = name.istitle() and before[:1].isalpha() and before.endswith(" ")
            keys = [name] if is_marked or is_proper or _is_compound(name) else []
        for key in keys:
            found.setdefault(key, written)
    return found


def _is_compound(name: str) -> bool:
    return "_" in name or bool(_HUMPED.search(name))
