"""The check that `classify` adds to each case."""

from assay.evals.checks.base import Answer, Check, quoted
from assay.ledger.records import CheckResult
from assay.models.choices import Labels, label_in


class RightLabel(Check, frozen=True, tag="classify"):
    truth: str
    labels: Labels

    def expected(self) -> str:
        return f"the label {quoted(self.truth)}"

    async def grade(self, answer: Answer) -> CheckResult:
        label = label_in(answer.text, self.labels)
        result = self.verdict(label == self.truth, "" if label else "it is none of the labels")
        result.label = label
        return result
