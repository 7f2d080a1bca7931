"""How often `assay solve extract` is right, beside LangExtract, and how it scales.

A folder of labelled documents has `text/ID.*` and `answers.csv`. The leases are model-written and
model-labelled. The receipts are those of ICDAR 2019 SROIE, and are not in this repository.
"""

import argparse
import csv
import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from rapidfuzz import fuzz

from assay.solve.extract.values import dates_in, numbers_in
from assay.testing import Call, FakeServer
from benchmarks import console
from benchmarks.install import LANGEXTRACT
from benchmarks.process import Command, Cost, run, scratch
from benchmarks.tools.assay import assay_command
from benchmarks.tools.base import DRIVERS

HERE = Path(__file__).parent / "documents"
PARTS = ("receipts", "peer", "leases", "scale")
MODEL = "local:ibm-granite/granite-3.3-2b-instruct:Q4_0"
TUNED_ON = 30  # The first receipts are never measured.
ALIKE = 90  # Percent. The published names and addresses are not always spelt as the text is.
SCHEMA = {"properties": {"invoice": {"type": "string"}, "total": {"type": "number"}}}


def is_right(field: dict[str, Any], value: Any, answer: str) -> bool:
    if field.get("format") == "date" or field["type"] == "number":
        find = numbers_in if field["type"] == "number" else dates_in
        conventions = frozenset({"day-first", "point"})
        given, meant = ([w.value(conventions) for w in find(str(v))][:1] for v in (value, answer))
        return bool(meant) and given == meant
    return fuzz.ratio(*(re.sub(r"\W", "", text).upper() for text in (value, answer))) >= ALIKE


def report(tool: str, data: Path, schema: Path, result: dict[str, Any], cost: Cost) -> None:
    """A value for a field whose answer is empty counts as wrong."""
    fields, count = json.loads(schema.read_text())["properties"], Counter[str]()
    with (data / "answers.csv").open(encoding="utf-8") as file:
        answers = {row["id"]: row for row in csv.DictReader(file)}
    for row in result["rows"]:
        for name, field in fields.items():
            answer, value = answers[Path(row["source"]).stem][name], row["values"].get(name)
            right = value is not None and is_right(field, value, answer)
            count.update(fields=bool(answer), accepted=value is not None, right=right)
            if value is not None and not right:
                console.note(f"{tool}, {Path(row['source']).name}: {value!r}, not {answer!r}")
    console.row(
        tool,
        *(f"{each:,}" for each in (len(result["rows"]), count["fields"])),
        f"{count['accepted']} ({count['accepted'] / count['fields']:.1%})",
        f"{count['right']} ({count['right'] / max(1, count['accepted']):.1%})",
        *(f"{result[key]:,}" for key in ("calls", "prompt_tokens", "generated_tokens")),
        f"{cost.seconds:.0f} s",
    )


def extraction(folder: Path, *arguments: object) -> Command:
    return assay_command(folder, "solve", "extract", *map(str, arguments), "--dir", "job", "--json")


def with_assay(files: list[Path], schema: Path, model: str, folder: Path) -> tuple[Any, Cost]:
    command = extraction(folder, *files, "--schema", schema, "--model", model, "--yes")
    # With the user's own environment, which says where the server and the weights are.
    cost = run(replace(command, env={**os.environ, **command.env}, exit_codes=(0, 1)), folder)
    rows = list(map(json.loads, (folder / "job/results.jsonl").read_text().splitlines()))
    return json.loads((folder / "stdout").read_text()) | {"rows": rows}, cost


def with_peer(files: list[Path], schema: Path, model: str, folder: Path) -> tuple[Any, Cost]:
    if not (model.startswith("openai:") and (url := os.environ.get("OPENAI_BASE_URL"))):
        raise console.BenchmarkError("The peer needs --model openai:NAME and OPENAI_BASE_URL.")
    driver = [LANGEXTRACT.program("python"), DRIVERS / "with_langextract.py"]
    argv = [*driver, schema, model.removeprefix("openai:"), *files]
    cost = run(Command(argv=argv, env={"OPENAI_BASE_URL": url}), folder)
    return json.loads((folder / "stdout").read_text()), cost


@contextmanager
def kept(folder: Path) -> Iterator[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    yield folder.absolute()


def copy_fields(call: Call) -> str:
    found = dict(re.findall(r"(?m)^(Invoice|Total): (.*)", call.prompt))
    return json.dumps({"invoice": found["Invoice"], "total": found["Total"]})


def scale(sizes: list[int]) -> None:
    columns = ("Time", "CPU per document", "Peak memory", "Again, with one file edited")
    console.table("On a scripted model that answers at once", "Documents", *columns)
    for size in sizes:
        with scratch() as folder, FakeServer(copy_fields) as server:
            (folder / "in").mkdir()
            (folder / "schema.json").write_text(json.dumps(SCHEMA))
            for n in range(size):
                items = "".join(f"Part {n + i}  {i}.50\n" for i in range(30))
                (folder / f"in/{n}.txt").write_text(f"Invoice: A-{n}\n{items}Total: {n}.25\n")
            plain = extraction(folder, "in", "--schema", "schema.json", "--model", "openai:fake")
            command = replace(plain, env={**plain.env, **server.environment})
            cost = run(command, folder)
            (folder / "in/0.txt").write_text("Invoice: B-1\nTotal: 5.00\n")
            again = run(command, folder)
            done = json.loads((folder / "stdout").read_text())
            if (done["fields"]["proven"], done["this_run"]["calls"]) != (2 * size, 1):
                raise console.BenchmarkError(f"The job went wrong: {done}")
            console.row(
                f"{size:,}",
                f"{cost.seconds:.1f} s",
                f"{cost.cpu_seconds / size * 1000:.1f} ms",
                f"{cost.megabytes:.0f} MB",
                f"{again.seconds:.1f} s",
            )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.extraction", description=__doc__)
    console.add_selection(parser, "--parts", PARTS)
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--receipts", type=Path, default=Path("../shared/data/receipts"))
    parser.add_argument("--count", type=console.positive, default=50, help="of receipts")
    parser.add_argument("--sizes", type=console.positives, default=[1000, 10_000])
    parser.add_argument("--keep", type=Path, help="a folder for the jobs, which then resume")
    options = parser.parse_args()
    print(console.hardware())
    if real := [part for part in options.parts if part != "scale"]:
        counts = ("Documents", "Fields", "Accepted", "Right", "Calls", "Prompt tokens")
        console.table(options.model, "Tool", *counts, "Generated tokens", "Time")
    for part in real:
        kind = "leases" if part == "leases" else "receipts"
        data = HERE / kind if kind == "leases" else options.receipts.absolute()
        files = sorted((data / "text").glob("*"))
        if not (files := files if kind == "leases" else files[TUNED_ON:][: options.count]):
            raise console.BenchmarkError(f"{data} holds no documents. Name them with --receipts.")
        tool, work = ("LangExtract", with_peer) if part == "peer" else ("Assay", with_assay)
        with kept(options.keep / part) if options.keep else scratch() as folder:
            schema = HERE / f"{kind}.json"
            report(f"{tool}, {kind}", data, schema, *work(files, schema, options.model, folder))
    if "scale" in options.parts:
        scale(options.sizes)


if __name__ == "__main__":
    console.entry_point(main)
