"""Where the sentences of prose or Markdown begin and end."""

import re
from itertools import pairwise

_ITEM_OR_ROW = re.compile(r"\n(?=[ \t]*(?:[-*+|]|\d+[.)]|#+) )|^#+ .*\n|^[=~^-]{3,}\n", re.M)
_DOT_IN_A_NAME = re.compile(r"(?<=[A-Za-z])\.(?=[A-Z])")  # GOV.UK, System.IO
_TAIL = re.compile(r"[)\]]*\s*")


def sentences(text: str) -> list[tuple[int, int]]:
    """Ranges that cover `text`. A list item or table row is a sentence; a wrapped line is not."""
    from sentencex import get_sentence_boundaries

    unwrapped = re.sub(r"(?<!\n)\n(?!\n)", " ", text)
    cuts = {found["start_index"] for found in get_sentence_boundaries("en", unwrapped)}
    cuts -= {found.end() for found in _DOT_IN_A_NAME.finditer(text)}
    cuts |= {found.end() for found in _ITEM_OR_ROW.finditer(text)}
    # A closing bracket and the space after it belong to the sentence that they end.
    cuts = {tail.end() for cut in cuts if (tail := _TAIL.match(text, cut))}
    return list(pairwise(sorted(cuts | {0, len(text)})))
