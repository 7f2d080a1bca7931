"""How sure a model was of each value in the JSON object that it wrote."""

import json
import re
from itertools import accumulate

from assay.models.records import Reply, Token

_KEY = re.compile(r'\s*[{,]\s*("(?:[^"\\]|\\.)*")\s*:\s*')
_LAYOUT = re.compile(r'[^\w"]')


def key_probabilities(reply: Reply) -> dict[str, float] | None:
    """For each key, that of the least likely token of its value."""
    written, text = "".join(token.text for token in reply.tokens), reply.text.strip()
    if (at := written.rfind(text)) < 0:
        return None
    ends = list(accumulate(len(token.text) for token in reply.tokens))
    found = {}
    while key := _KEY.match(written, at):
        try:
            name, at = json.loads(key[1]), json.JSONDecoder().raw_decode(written, key.end())[1]
        except ValueError:
            return None
        # A token that the server guessed ahead, and so did not measure, goes on copying.
        within = [
            token
            for token, end in zip(reply.tokens, ends, strict=True)
            if end > key.end() and end - len(token.text) < at and token.probability is not None
        ]
        if within:
            found[name] = round(min(map(_of_its_meaning, within)), 3)
    return found


def _of_its_meaning(token: Token) -> float:
    """Other punctuation, or the same word cut elsewhere, is no other answer."""
    own = _LAYOUT.sub("", token.text)
    rivals = 0.0
    for text, probability in token.top.items():
        other = _LAYOUT.sub("", text)
        ends_alike = ('"' in own) == ('"' in other)
        if not (ends_alike and (own.startswith(other) or other.startswith(own))):
            rivals += probability
    return 1 - rivals
