"""Measures `better_than` and `grounded` on labelled pairs, as suites in the current folder.

    python -m benchmarks.judge_accuracy better_than LLMBAR.jsonl [--skip N] [--judge MODEL]
    python -m benchmarks.judge_accuracy grounded PAIRS.jsonl [--every N] [--within TEXT]

The first takes rows of LLMBar, and the second those of Breaking NLI. With --within, each premise is
put into the middle of a longer text, which is then the source.
"""

import argparse
import json
from collections import Counter
from pathlib import Path
from typing import Any

import assay
from benchmarks import console

TUNED_ON_EVERY = 5  # The first of every five rows of Breaking NLI is left out.


def comparisons(rows: list[dict[str, Any]], options: argparse.Namespace) -> dict[str, Any]:
    return {
        "judge_model": options.judge,
        "checks": [{"better_than": {"answer": "{{ other }}", "task": "{{ task }}"}}],
        "cases": [
            {
                "answer": row["output_1"],
                "other": row["output_2"],
                "task": row["input"],
                "label": "pass" if row["label"] == 1 else "fail",
            }
            for row in rows[options.skip :]
        ],
    }


def statements(rows: list[dict[str, Any]], options: argparse.Namespace) -> dict[str, Any]:
    text = options.within.read_text() if options.within else ""
    middle = text.find(". ", len(text) // 2) + 1
    unseen = [row for number, row in enumerate(rows) if number % TUNED_ON_EVERY]
    return {
        "checks": [{"grounded": "{{ source }}"}],
        "cases": [
            {
                "answer": row["sentence2"],
                "source": f"{text[:middle]} {row['sentence1']}{text[middle:]}",
                "label": "pass" if row["gold_label"] == "entailment" else "fail",
            }
            for row in unseen[:: options.every]
        ],
    }


CHECKS = {"better_than": comparisons, "grounded": statements}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("check", choices=CHECKS)
    parser.add_argument("file", type=Path)
    parser.add_argument("--judge", default="local:HuggingFaceTB/SmolLM3-3B:Q4_0")
    parser.add_argument("--skip", type=int, default=0, help="the first rows, which were tuned on")
    parser.add_argument("--every", type=console.positive, default=1)
    parser.add_argument("--within", type=Path)
    options = parser.parse_args()
    rows = [json.loads(line) for line in options.file.read_text().splitlines()]
    keys = CHECKS[options.check](rows, options)
    suite = assay.Suite(name=options.check, target=lambda vars: vars["answer"], **keys)
    samples = assay.run(suite, yes=True).rows()
    if broken := {sample["cause"] for sample in samples} - {None, "", "judge_unsure"}:
        raise console.BenchmarkError(f"Some pairs were not judged: {', '.join(broken)}.")
    counts = Counter((sample["label"], sample["outcome"]) for sample in samples)
    console.table(f"{options.check} on {options.file.name}", "Label", "Pass", "Fail", "Unsure")
    for label in ("pass", "fail"):
        console.row(label, *(str(counts[label, said]) for said in ("pass", "fail", "error")))


if __name__ == "__main__":
    console.entry_point(main)
