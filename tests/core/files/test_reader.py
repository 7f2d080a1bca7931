import io
import zipfile

import pytest

from assay.core.errors import InputError
from assay.core.files.reader import read_document

from ...documents import pdf, word


def located(path):
    contents = read_document(path)
    lines = enumerate(contents.lines)
    return {line.text: contents.locator(at, at) for at, line in lines if line.text}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_keeps_the_lines_of_its_file(project, encoding):
    path = project.write("a.md", "# Café\r\n\r\nOpen\fdaily\r\n".encode(encoding))
    assert located(path) == {"# Café": "L1-L1", "Open\fdaily": "L3-L3"}


def test_a_pdf_has_pages_and_names_those_that_are_scans(project):
    path = project.write("a.PDF", pdf("One\nAcme-\nWidgets", None, "", "Three\nFour"))
    assert located(path) == {
        "One": "page 1, L1-L1",
        "Acme-": "page 1, L2-L2",
        "Widgets": "page 1, L3-L3",
        "Three": "page 4, L1-L1",
        "Four": "page 4, L2-L2",
    }
    assert read_document(path).scanned_pages == (2,)
    assert read_document(path).locator(2, 3) == "page 1, L3 to page 4, L1"


def test_word_is_read_in_order_with_its_header_and_tables(project):
    file = word("Dear Jo,", [["Item", "Price"], ["Pump", "9.00"]], "Total\t9.00", header="Acme")
    assert list(located(project.write("a.docx", file)).items()) == [
        ("Acme", "L1-L1"),
        ("Dear Jo,", "L2-L2"),
        ("Item  Price", "L3-L3"),
        ("Pump  9.00", "L4-L4"),
        ("Total  9.00", "L5-L5"),
    ]


def test_word_is_read_with_its_tracked_changes_made(project):
    changed = (
        b"<w:r><w:t xml:space='preserve'>Rent </w:t></w:r><w:del><w:r><w:delText>800</w:delText>"
        b"</w:r></w:del><w:ins><w:r><w:t>900</w:t></w:r></w:ins>"
    )
    with zipfile.ZipFile(io.BytesIO(word("X"))) as old, zipfile.ZipFile("a.docx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"<w:r><w:t>X</w:t></w:r>", changed))
    assert list(located(project.path / "a.docx")) == ["Rent 900"]


def test_html_is_read_as_shown_and_located_in_its_file(project):
    page = """
        <html><head><title>Tab</title><style>p {}</style></head>
        <body><h1>Café &amp; <b>Bar</b></h1><script>let total = 1</script>
        <p>Mill
           Lane<br>
           Leeds<!-- no --></p><p hidden>Draft</p>
        <table><tr>
          <td><p>Total</p></td>
          <td>9.00</td></tr></table><pre>a
        b</pre>
    """
    assert located(project.write("a.html", page)) == {
        "Café & Bar": "L2-L2",
        "Mill Lane": "L3-L3",
        "Leeds": "L5-L5",
        "Total  9.00": "L7-L7",
        "a": "L8-L8",
        "b": "L9-L9",
    }


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("scan.pdf", pdf(None), "has no text. It is a scan"),
        ("cut.pdf", pdf("Text")[:60], "cannot be read as a PDF: it is damaged"),
        ("cut.docx", word("Text")[:900], "cannot be read as a Word document: it is damaged"),
        ("empty.txt", b" \n", "has no text"),
        ("blank.html", b"<script>draw()</script>", "has no text"),
        ("photo.bmp", b"BM6x\0\0\0", "is not text, PDF, Word"),
        ("photo.png", b"\x89PNG\r\n", "is not text, PDF, Word"),
        ("old.txt", b"Caf\xe9 au lait", "is not UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named(project, name, content, said):
    with pytest.raises(InputError, match=f"{name} {said}"):
        read_document(project.write(name, content))
