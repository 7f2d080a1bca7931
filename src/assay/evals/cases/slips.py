"""Prompts that are valid as written, but probably not what was meant."""

import re
from collections.abc import Collection, Iterator

from assay.evals.cases.case import Case
from assay.evals.cases.prompts import MessageTemplate

_IN_SINGLE_BRACES = re.compile(r"(?<!\{)\{\s*(\w+)\s*\}(?!\})")
_FILE_NAME = re.compile(r"[\w./-]{1,200}\.\w{1,8}")


def slips_in(case: Case, variables: Collection[str]) -> Iterator[str]:
    parts = [case.system, *(part for prompt in (case.prompts or {}).values() for part in prompt)]
    for part in parts:
        if not isinstance(part, MessageTemplate):
            continue
        text = part.text.strip()
        if _FILE_NAME.fullmatch(text) and (part.place.path.parent / text).is_file():
            yield (
                f"{part.place}: The model gets the name {text}, and not that file's text. "
                f"For the text, write {{file: {text}}}."
            )
        for name in dict.fromkeys(_IN_SINGLE_BRACES.findall(text)):
            if name in variables:
                yield (
                    f"{part.place}: The model gets {{{name}}} as it stands. "
                    f"To fill in that variable, write {{{{ {name} }}}}."
                )
