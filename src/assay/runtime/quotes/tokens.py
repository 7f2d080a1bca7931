"""Text as the words, numbers and operators that carry its meaning, without its layout."""

import html
import unicodedata
from typing import NamedTuple

import regex

# Scripts that are written without spaces. Each of their characters is a token.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"
LETTER = rf"[[\p{{L}}\p{{M}}]--[{UNSPACED}]]"

_TOKEN = regex.compile(
    rf"""(?V1x)
      (?P<entity>&(?:[a-z]{{2,6}}|\#\d{{2,5}});)
    | (?P<number>(?:(?<![\w)%\-])[\-\u2212\u2013])?(?:(?<![\w.)])\.)?\d+(?:[.,:]\d+)*)
    | (?P<flag>(?<![\w\-])--?{LETTER}[\w\-]*)
    | (?P<word>{LETTER}+(?:(?:['\u2019\u00ad\u200c\u200d]|(?:\\?_)+){LETTER}+)*)
    | [{UNSPACED}]\p{{M}}*
    | [!<>=]= | !(?=[\w(]) | ~(?=\d) | (?<=\w\ )\*(?=\ \w) | (?<=\d)\*(?=\d) | (?<=\w)\#
    | [[\p{{S}}\p{{N}}%‰/&@]--[`|~]]
    """
)
# What a reader of the rendered page does not see, or does not take for part of the sentence.
_MARKUP = regex.compile(
    r"""(?mx)
      (?P<address>(?<=\])\((?:[^()\n]|\([^()\n]*\))*+\) | \[\^[^\[\]\n]++\])
    | (?=\[)(?<=\[[^\[\]\n]*+\ [^\[\]\n\ ]*+\])\[[^\[\]\n]*+\]
    | \ <https?://[^<>\s]++>(?=`_) | :[a-z:]{2,20}:(?=`)
    | </?(?:a|b|i|u|p|br|em|strong|code|kbd|span|abbr|sub|sup|tt|li|td|th|tr)\b[^<>\n]*+>
    | ^[ \t]*+(?:(?:>|//+|\+(?=\ )|\d{1,3}[.)](?=\ ))[ \t]*+)++
    | ^[ \t]*+[=^+]{3,}+[ \t]*+\r?$
    """
)
_SPELLING = str.maketrans(
    {"\u2019": "'", "\u2212": "-", "\u2013": "-", "\u00ad": None, "\\": None}
    | {
        chr(code): unicodedata.normalize("NFKC", chr(code))
        for code in (*range(0xFB00, 0xFB07), *range(0xFF01, 0xFF5F))  # ligatures, full width
    }
)
_OPERATORS = {"≤": "<=", "≥": ">=", "≠": "!="}


class TextToken(NamedTuple):
    text: str
    folded: str
    start: int
    end: int
    # Letter case tells `-v` from `-V`, and 5 MB from 5 Mb.
    cased: bool
    in_markup: bool
    in_address: bool

    def matches(self, other: "TextToken") -> bool:
        return self.text == other.text if self.cased else self.folded == other.folded


def tokenise(text: str) -> list[TextToken]:
    markup = _MARKUP.finditer(text)
    mark = next(markup, None)
    tokens: list[TextToken] = []
    after_number = False
    for found in _TOKEN.finditer(text):
        start, end = found.span()
        while mark and mark.end() <= start:
            mark = next(markup, None)
        kind, spelled = found.lastgroup, found[0]
        if kind == "entity" and not _TOKEN.match(spelled := html.unescape(spelled)):
            continue
        if not spelled.isascii() or "\\" in spelled:
            spelled = unicodedata.normalize("NFC", spelled).translate(_SPELLING)
            spelled = _OPERATORS.get(spelled, spelled)
        is_unit = after_number and len(spelled) <= 4 and text[tokens[-1].end : start] in ("", " ")
        around = mark if mark and mark.start() <= start else None
        in_address = bool(around and around["address"])
        cased = is_unit or kind == "flag"
        tokens.append(
            TextToken(spelled, spelled.casefold(), start, end, cased, bool(around), in_address)
        )
        after_number = kind == "number"
    return tokens
