"""assay solve invoices.py:Invoices FOLDER --model MODEL --dir job"""

import re
from decimal import Decimal
from pathlib import Path

from assay.solve import Evidence, Rejected, Settings, find_quote, read_text

# For each field: the words that its line must have, and the form of its value.
AMOUNT = r"\d[\d,]*\.\d\d"
FIELDS = {
    "number": (r"\binvoice\b", r"[A-Z]+-[\d-]+"),
    "subtotal": (r"\b(subtotal|net)\b", AMOUNT),
    "tax": (r"\b(tax|vat)\b", AMOUNT),
    "total": (r"\b(total|due)\b", AMOUNT),
}
INSTRUCTIONS = "For each field, copy the whole line of the invoice that states it. Reply in JSON."


class Invoices:
    def __init__(self, folder):
        self.files = {
            p.name: p for p in sorted(Path(folder).iterdir()) if p.suffix.lower() == ".txt"
        }

    def inputs(self):
        return self.files.values()

    def pending(self, state):
        return self.files

    def evidence(self, step, state):
        text = f"{read_text(self.files[step])}\nCopy the lines for: {', '.join(FIELDS)}."
        return Evidence(text, INSTRUCTIONS, Settings(max_tokens=200), local_only=True)

    def schema(self, step):
        fields = {name: {"type": "string", "maxLength": 80} for name in FIELDS}
        return {"type": "object", "properties": fields, "required": list(FIELDS)}

    def verify(self, step, proposal, state):
        source, found = read_text(self.files[step]), {}
        for name, (label, form) in FIELDS.items():
            if not (span := find_quote(proposal[name], source)):
                raise Rejected(f"The quote for {name} is not in the invoice.")
            line = source[source.rfind("\n", 0, span.start) + 1 :].partition("\n")[0].strip()
            values = re.findall(form, line)
            if not (values and values[-1] in span.text and re.search(label, line, re.I)):
                raise Rejected(f"The quote for {name} does not state the {name}.")
            found[name] = {"value": values[-1].replace(",", ""), "quote": line}
        subtotal, tax, total = (Decimal(found[n]["value"]) for n in ("subtotal", "tax", "total"))
        if subtotal + tax != total:
            raise Rejected("The subtotal and the tax do not add up to the total.")
        return found

    def result(self, state):
        return {name: state[name] for name in self.files}
