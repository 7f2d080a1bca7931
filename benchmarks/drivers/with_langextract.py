"""LangExtract with its defaults, on an OpenAI-compatible server: SCHEMA MODEL FILE..."""

import json
import os
import sys
from pathlib import Path

import langextract as lx
from langextract import factory
from openai.resources.chat.completions import Completions

# It needs an example of the fields themselves. This one is made up.
EXAMPLE = """NORTHGATE TEA AND
COFFEE HOUSE SDN BHD
(40213-C)
NO 4, JALAN MAWAR,
47300 PETALING JAYA
TEL 03-5550 0100
DATE: 14/05/2017 09:30
SUBTOTAL  80.00
TOTAL  85.00
CASH  100.00"""
ANSWERS = {
    "company": "NORTHGATE TEA AND\nCOFFEE HOUSE SDN BHD",
    "address": "NO 4, JALAN MAWAR,\n47300 PETALING JAYA",
    "date": "14/05/2017",
    "total": "85.00",
}

schema, model, *files = sys.argv[1:]
fields = json.loads(Path(schema).read_text())["properties"]
usage, create = [], Completions.create


def counted(*arguments, **options):
    # It sets no limit, and one reply that loops would decide the timing.
    reply = create(*arguments, **options, max_tokens=600)
    usage.append(reply.usage)
    return reply


Completions.create = counted
server = {"base_url": os.environ["OPENAI_BASE_URL"], "api_key": "none", "temperature": 0}
rows = []
for file in files:
    found = lx.extract(
        Path(file).read_text(),
        prompt_description="Extract these fields, exactly as written. "
        + " ".join(f"{name}: {field['description']}." for name, field in fields.items()),
        examples=[
            lx.data.ExampleData(EXAMPLE, [lx.data.Extraction(*each) for each in ANSWERS.items()])
        ],
        config=factory.ModelConfig(model, "OpenAILanguageModel", server),
        temperature=0,
        show_progress=False,
    )
    # The first of each class that it could place in the text.
    placed = [each for each in reversed(found.extractions or []) if each.char_interval]
    rows.append({"source": file, "values": {e.extraction_class: e.extraction_text for e in placed}})
read, written = sum(u.prompt_tokens for u in usage), sum(u.completion_tokens for u in usage)
print(
    json.dumps(
        {"rows": rows, "calls": len(usage), "prompt_tokens": read, "generated_tokens": written}
    )
)
