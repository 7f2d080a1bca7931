"""How many false statements ingest keeps, and how many true ones.

    python -m benchmarks.claims FILE

FILE has JSON lines with `sentence1`, `sentence2` and `gold_label`, as Breaking NLI does. The first
sentence is the source and the quote, and the second is what a model states of it. The rows that
`grounded` was tuned on are counted apart.
"""

import argparse
import asyncio
import json
from collections import Counter
from pathlib import Path

from assay.api.arguments import setup_of
from assay.knowledge.ingest.checking import StatementChecker
from assay.knowledge.ingest.extraction.findings import Findings
from assay.knowledge.ingest.extraction.task import ProposedClaim
from assay.knowledge.text.outline import Outline
from assay.knowledge.text.passages import Passage
from assay.runtime.privacy.confinement import UNCONFINED
from assay.runtime.session import open_session
from benchmarks.judge_accuracy import TUNED_ON_EVERY


async def measure(pairs: list[dict[str, str]]) -> None:
    counts = Counter[tuple[str, str]]()
    async with open_session("claims benchmark", setup_of({"yes": True})) as session:
        for number, pair in enumerate(pairs):
            quote, statement = pair["sentence1"], pair["sentence2"]
            label = f"{'held out' if number % TUNED_ON_EVERY else 'tuned on'}, {pair['gold_label']}"
            checker = StatementChecker(session, UNCONFINED)
            findings = Findings(Outline(quote), checker, is_vetted=False)
            await findings.add(Passage(0, quote, "", ""), [ProposedClaim(statement, quote)])
            found = findings.found
            if pair["gold_label"] == "contradiction" and not found.rejected:
                print(f"Kept: {statement} Source: {quote}")
            counts[label, "all"] += 1
            counts[label, "kept"] += not found.rejected
            counts[label, "lost"] += not any(quote.strip() in kept.quote for kept in found.claims)
    for label in sorted({label for label, _ in counts}):
        kept, total, lost = (counts[label, what] for what in ("kept", "all", "lost"))
        print(f"{label}: {kept} of {total} statements kept; {lost} sources gave no claim")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    lines = parser.parse_args().file.read_text().splitlines()
    asyncio.run(measure([json.loads(line) for line in lines]))


if __name__ == "__main__":
    main()
