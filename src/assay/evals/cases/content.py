"""What a case is, apart from the row that it stands in."""

from assay.core.encoding import digest, to_json_text
from assay.evals.cases.case import Case

_LENGTH = 16  # As in the ledger's third migration.


def short(value: object) -> str:
    return digest(value)[:_LENGTH]


def own_digest(case: Case, defaults: Case) -> str:
    """Of what the case adds to its suite, so that it outlasts an edit of the suite's prompt."""
    shared = defaults.variables
    variables = sorted(
        item
        for item in case.variables.items()
        if item[0] not in shared or shared[item[0]] != item[1]
    )
    prompts = () if case.prompts is defaults.prompts else (case.prompts or {}).values()
    turns = () if case.turns is defaults.turns else case.turns
    texts = [*(part.text for parts in prompts for part in parts), *(t.line.text for t in turns)]
    return short((variables, texts))


def digest_without_id(json_text: str, case_id: str) -> str:
    """A target is given the case's id among its variables, in JSON or in JSON within JSON."""
    entry = to_json_text({"id": case_id})[1:-1]
    return short(json_text.replace(entry, "").replace(to_json_text(entry)[1:-1], ""))
