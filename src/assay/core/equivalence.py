"""Text as a reader sees it, to whom a curly quote is a quote and a no-break space a space."""

import re
import unicodedata

_READ_AS = {
    "'": "\u2018\u2019\u201a\u201b\u02bc\uff07",
    '"': "\u201c\u201d\u201e\u201f\uff02",
    " ": "\xa0\u1680\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B))),
    "\n": "\x85\u2028\u2029",
    "-": "\u2010\u2011",
    "": "\xad\u200b\u200e\u200f\u2060\ufeff",
}
_TABLE = {ord(odd): usual for usual, odd_ones in _READ_AS.items() for odd in odd_ones}
_TYPOGRAPHY = re.compile(f"[\r\u0300-\u036f{re.escape(''.join([*_READ_AS, *_READ_AS.values()]))}]+")


def plain(text: str) -> str:
    """With straight quotes, ordinary spaces, no invisible characters, and accents composed."""
    if "\r" in text:  # A search for one character is far quicker than one for two.
        text = text.replace("\r\n", "\n")
    return text if text.isascii() else unicodedata.normalize("NFC", text.translate(_TABLE))


def comparable(phrase: str, text: str) -> tuple[str, str]:
    """Both made plain, unless the phrase is only such characters, and so is about them."""
    return (phrase, text) if _TYPOGRAPHY.fullmatch(phrase) else (plain(phrase), plain(text))
