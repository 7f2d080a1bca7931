import io
import json
import random

import docx

from assay.runtime.privacy.owners import Owners

from ...documents import pdf


def test_a_pdf_gives_its_page_and_line_and_a_sentence_stays_whole_over_a_page(project, ingest):
    first = "Refunds\nEvery refund is paid back within five working days.\n"
    first += "A clerk may delete an invoice in the archive tool only\n1"
    project.write("docs/a.pdf", pdf(first, "if an auditor agrees.\nParts are retried twice.", None))
    assert ingest("docs") == {
        "Every refund is paid back within five working days.": "page 1, L2-L2",
        "A clerk may delete an invoice in the archive tool only if an auditor agrees.": (
            "page 1, L3 to page 2, L1"
        ),
        "Parts are retried twice.": "page 2, L2-L2",
    }
    assert "Left out: 1 scanned page." in ingest.ran.err


def test_a_running_header_does_not_cut_into_a_sentence(project, ingest):
    pages = ["Parts are retried twice.", "Refunds are paid only", "if an auditor agrees."]
    project.write("a.pdf", pdf(*(f"Acme\n{text}" for text in pages)))
    assert (
        ingest("a.pdf")["Refunds are paid only if an auditor agrees."] == "page 2, L2 to page 3, L2"
    )


def test_a_header_with_the_pages_number_and_a_table_of_contents_are_no_facts(project, ingest):
    pages = ["How refunds are paid . . . . . . . . 8", "Refunds are paid only", "if Ana agrees."]
    project.write("a.pdf", pdf(*(f"Chapter 2: Refunds {n}\n{p}" for n, p in enumerate(pages, 7))))
    assert list(ingest("a.pdf")) == ["Refunds are paid only if Ana agrees."]


def test_a_stray_carriage_return_in_a_pdf_leaves_its_copy_sound(project, ingest, kb):
    project.write("a.pdf", pdf(r"The manual is copyright \rc of the foundation."))
    assert ingest("a.pdf")
    assert kb.run("lint").code == 0


def test_word_keeps_its_structure_and_drops_what_is_struck_out(project, ingest):
    document = docx.Document()
    document.add_heading("Billing", 1)
    paragraph = document.add_paragraph("Invoices are kept for ")
    paragraph.add_run("five ").font.strike = True
    paragraph.add_run("seven years.")
    document.add_paragraph("The ledger holds these fields:")
    document.add_paragraph("the amount in cents", style="List Bullet")
    table = document.add_table(2, 2)
    for cell, text in zip(table._cells, ["Plan", "Seats", "Team plan", "25 seats"], strict=True):
        cell.text = text
    document.save(file := io.BytesIO())
    project.write("docs/a.docx", file.getvalue())
    found = ingest("docs")
    assert found.pop("Invoices are kept for seven years.") == "paragraph 2"
    assert found.pop("The ledger holds these fields: the amount in cents") == "paragraph 4"
    [(row, place)] = found.items()
    assert row.endswith("Plan: Team plan; Seats: 25 seats") and place == "paragraph 6"


PAGE = """<html><head><title>Guide</title>
<script>var secret = "Scripts are never facts.";</script></head>
<body><nav><p>The menu lists every product.</p></nav>
<h1>Tokens</h1>
<p>Access tokens expire after <del>30</del> 15 minutes.
<!-- Old tokens lasted
a whole day. -->
Refresh tokens are sent
in the <code>X-Refresh</code> header.</p>
<table><tr><th>Plan</th><th>Seats</th></tr>
<tr><td><p>Team plan</p></td><td>25 seats</td></tr></table>
<pre>This listing is not prose.</pre>
<ul><li><p>Keys rotate every night.</p></li></ul>
"""


def test_html_gives_the_lines_of_the_file_and_follows_an_edit(project, ingest):
    project.write("docs/a.html", PAGE)
    assert ingest("docs") == {
        "Access tokens expire after 15 minutes.": "L5-L5",
        "Refresh tokens are sent in the `X-Refresh` header.": "L8-L9",
        "Plan: Team plan; Seats: 25 seats": "L11-L11",
        "Keys rotate every night.": "L13-L13",
    }
    project.write("docs/a.html", "<!doctype html>\n" + PAGE)
    assert ingest("docs")["Keys rotate every night."] == "L14-L14"


def test_every_sentence_of_a_page_is_on_the_lines_that_its_locator_names(project, ingest):
    chance, lines = random.Random(3), ["<body>"]
    noise = ["", "<!-- a\nb -->", "<script>\nx()\n</script>", "<br>", "<b\nclass='x'></b\n>"]
    for number in range(40):
        tag = chance.choice(["p", "div", "li", "blockquote"])
        gaps = [chance.choice([" ", "\n", "\n\n"]) + chance.choice(noise) for _ in range(2)]
        lines.append(f"<{tag}>{gaps[0]}Pump{number} moves cold{gaps[1]}water{number}.</{tag}>")
    source = project.write("a.html", "\n".join(lines)).read_text().split("\n")
    found = ingest("a.html")
    assert len(found) == 40
    for statement, locator in found.items():
        first, last = (int(part[1:]) for part in locator.split("-"))
        assert statement.split()[0] in source[first - 1], statement
        assert statement.split()[-1] in source[last - 1], statement


def test_a_notebook_gives_its_cell_and_neither_code_nor_output_is_a_fact(project, ingest):
    code = {"cell_type": "code", "source": ["# Rows are loaded here.\n", "load()"]}
    cells = [
        code | {"outputs": [{"text": "The run took four minutes."}]},
        {"cell_type": "markdown", "source": ["# Data\n", "\n", "Prices exclude sales tax."]},
        {"cell_type": "markdown", "source": []},
        {"cell_type": "markdown", "source": "Dates are stored in UTC."},
    ]
    project.write("a.ipynb", json.dumps({"cells": cells}))
    assert ingest(".") == {
        "Prices exclude sales tax.": "cell 2, L3-L3",
        "Dates are stored in UTC.": "cell 4, L1-L1",
    }


def test_nothing_in_a_folder_is_skipped_in_silence(project, ingest):
    project.write("docs/a.md", "Parts are retried twice.")
    for name in ("deck.pptx", "broken.docx", "broken.ipynb", "a.png", "b.png", "package.json"):
        project.write(f"docs/{name}", "{}")
    project.write("docs/scan.pdf", pdf(None))
    (project.path / "docs/link.md").symlink_to("a.md")
    assert list(ingest("docs")) == ["Parts are retried twice."]
    report = ingest.ran.json
    assert len(report["skipped"]) == 4
    assert report["other_files"] == {".png": 2, ".json": 1}
    for told in ("deck.pptx", "broken.docx", "broken.ipynb", "OCR", ".png (2)", "1 symbolic link"):
        assert told in ingest.ran.err


def test_a_private_pdf_stays_private_under_another_name(project, ingest, library):
    project.write("assay.toml", '[projects.pay]\nextract = "local"\n')
    for name in ("a.pdf", "copy.pdf"):
        project.write(name, pdf("Salaries are paid on the last Friday."))
    ingest("a.pdf", "-p", "pay")
    owners = Owners(library.base.config, library.base)
    assert [path.name for path in owners.within(project.path)] == ["a.pdf", "copy.pdf"]
    ingest("copy.pdf")
    assert {page.origins for page in library.base if not page.project} == {("pay",)}
