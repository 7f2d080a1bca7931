"""How many false statements ingest keeps, and how many true ones.

    python -m benchmarks.claims FILE [--skip N] [--among N]

FILE has JSON lines with `sentence1`, `sentence2` and `gold_label`, as Breaking NLI does. The first
sentence is the source and the quote, and the second is what a model states of it.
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


async def measure(pairs: list[dict[str, str]], among: int) -> None:
    counts = Counter[tuple[str, str]]()
    async with open_session("claims benchmark", setup_of({"yes": True})) as session:
        for number, pair in enumerate(pairs):
            quote, statement, label = pair["sentence1"], pair["sentence2"], pair["gold_label"]
            others = (pairs[number - back]["sentence1"] for back in range(1, among + 1))
            text = "\n\n".join([*others, quote])
            checker = StatementChecker(session, UNCONFINED)
            findings = Findings(Outline(text), checker, is_vetted=False)
            await findings.add(Passage(0, text, "", ""), [ProposedClaim(statement, quote)])
            found = findings.found
            counts[label, "all"] += 1
            counts[label, "kept"] += not found.rejected
            counts[label, "lost"] += not any(quote.strip() in kept.quote for kept in found.claims)
    for label in sorted({label for label, _ in counts}):
        kept, total, lost = (counts[label, what] for what in ("kept", "all", "lost"))
        print(f"{label}: {kept} of {total} statements kept; {lost} sources gave no claim")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--skip", type=int, default=0, help="Rows to leave out at the start.")
    parser.add_argument("--among", type=int, default=0, help="Other sentences before each source.")
    given = parser.parse_args()
    pairs = [json.loads(line) for line in given.file.read_text().splitlines()[given.skip :]]
    asyncio.run(measure(pairs, given.among))


if __name__ == "__main__":
    main()
