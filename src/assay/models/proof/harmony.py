"""gpt-oss's Harmony format, where a server passes it on as text."""

import re

_WORDS = r"(?:[\w .=/-]|<\|constrain\|>){0,200}"
_HEADER = re.compile(
    rf"(?:<\|start\|>assistant{_WORDS})?<\|channel\|>(?:{_WORDS}<\|channel\|>)?({_WORDS})"
    r"(?:<\|message\|>|\Z)"
)
_END = re.compile(r"(?:<\|(?:end|return|call)\|>\s*)+\Z")
_BEFORE_A_HEADER = re.compile(r"\s*(?:assistant)?(?: ?to=[\w.-]+ ?)?")
_RECIPIENT = re.compile(r"\bto=[\w.-]+")
# All that is left of the headers where the server drops special tokens.
_WITHOUT_TOKENS = re.compile(r"analysis(?=\S)(.*?)assistantfinal(?: ?json(?=\s*[{\[]))?(.*)", re.S)


def split_channels(text: str) -> tuple[str, str] | None:
    """The final channel and the others; None if `text` is not in this format.

    A message to a tool stays in the answer with its header, to be seen as a leaked call.
    """
    if bare := _WITHOUT_TOKENS.match(text):
        return bare[2].strip(), bare[1].strip()
    headers = list(_HEADER.finditer(text))
    if not headers:
        return None
    before = text[: headers[0].start()]
    answer: list[str] = []
    reasoning: list[str] = []
    if not _BEFORE_A_HEADER.fullmatch(before):
        # The template may have opened the analysis. Otherwise the text only speaks of the format.
        if not (_END.search(before) or headers[0][0].startswith("<|start|>")) or "```" in before:
            return None
        if before.endswith(("`", '"')):
            return None
        reasoning.append(_END.sub("", before))
    elif _RECIPIENT.search(before):
        return text, ""
    ends = [*(header.start() for header in headers[1:]), len(text)]
    for header, end in zip(headers, ends, strict=True):
        content = _END.sub("", text[header.end() : end].rstrip())
        if header[1].lstrip().startswith("final"):
            answer.append(content)
        elif _RECIPIENT.search(header[0]):
            answer.append(header[0] + content)
        else:
            reasoning.append(content)
    return "\n".join(answer).strip(), "\n".join(map(str.strip, reasoning)).strip()
