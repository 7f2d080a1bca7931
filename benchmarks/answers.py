"""How often `kb ask` answers from the right page, and how often it answers what no page does.

Run it in a project whose base was ingested as the file of tasks says. That file is the one that
benchmarks/relevance.py reads, and `unanswered` lists questions on its subject that no page answers.
"""

import argparse
import time
from collections import Counter
from pathlib import Path

import assay
from assay.core.files.yaml_reader import read_yaml
from benchmarks import console
from benchmarks.relevance import is_wanted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--project")
    parser.add_argument("--model", required=True)
    given = parser.parse_args()
    labels, knowledge = read_yaml(given.file), assay.open_knowledge()
    pages = {page.id: page for page in knowledge.pages(project=given.project)}
    outcomes: Counter[str] = Counter()
    console.table("Answers", "Question", "Outcome", "Seconds", "Answer")
    questions = labels["tasks"] | dict.fromkeys(labels.get("unanswered", ()), ())
    for question, needed in questions.items():
        started = time.perf_counter()
        found = knowledge.ask(question, project=given.project, model=given.model, yes=True)
        shown = [pages[citation.id] for citation in found.citations or found.closest]
        is_right = any(is_wanted(page, wanted) for page in shown for wanted in needed)
        kind = "no page answers" if not needed else "right page" if is_right else "no right page"
        outcome = f"{'known' if found.known else 'not known'}, {kind}"
        outcomes[outcome] += 1
        seconds = f"{time.perf_counter() - started:.0f}"
        console.row(question, outcome, seconds, " ".join(found.answer.split()))
    console.table("Outcomes", "Outcome", "Questions")
    for outcome, count in sorted(outcomes.items()):
        console.row(outcome, str(count))


if __name__ == "__main__":
    console.entry_point(main)
