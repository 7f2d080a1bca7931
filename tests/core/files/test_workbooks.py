import io
import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.core.errors import InputError, InputWarning
from assay.core.files.formats.cell_formats import shown

HEADER = ["question", "answer"]
ACCOUNTING = r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)'
FORMATS = [
    (0.15, "0%", "15%"),
    (-0.155, "0.00%", "-15.50%"),
    (0.07, "0%", "7%"),
    (2134, "00000", "02134"),
    (21341234, "00000-0000", "02134-1234"),
    (123456, "000", "123456"),
    (5551234567, "[<=9999999]###-####;(###) ###-####", "(555) 123-4567"),
    (1234567, "[<=9999999]###-####;(###) ###-####", "123-4567"),
    (2.675, "0.00", "2.68"),
    (-0.001, "0.00", "0.00"),
    (0.5, "#.##", ".5"),
    (12.5, ".00", "12.50"),
    (0, "#,##0", "0"),
    (1234567.5, "#,##0", "1,234,568"),
    (1234567, '#,##0,"K"', "1,235K"),
    (1250000, '0.0,, "M"', "1.3 M"),
    (-1234.5, '"$"#,##0.00', "-$1,234.50"),
    (1234.5, r"#,##0.00\ [$€-407]", "1,234.50 €"),
    (-1234, "#,##0;[Red](#,##0)", "(1,234)"),
    (5, ACCOUNTING, "$5.00"),
    (-5, ACCOUNTING, "$(5.00)"),
    (0, ACCOUNTING, "$-"),
    (15, '0"%"', "15%"),
    (7.5, 'General" kg"', "7.5 kg"),
    (7, "@", "7"),
    (7, ";;;", "7"),
    (1, '"Yes";;"No"', "Yes"),
    (12345, "0.00E+00", "1.23E+04"),
    (0.09999, "0.0E+00", "1.0E-01"),
    (12345, "##0.0E+0", "12.3E+3"),
    (1.5, "# ?/?", "1 1/2"),
    (0.75, "?/8", "6/8"),
    (1234567890123456, "General", "1234567890123456"),
    ("007", "0.00", "007"),
    (True, "0.00", "TRUE"),
    (date(2024, 1, 31), "dd/mm/yyyy", "31/01/2024"),
    (date(2024, 1, 31), "DD.MM.YYYY", "31.01.2024"),
    (date(2024, 1, 31), "mm-dd-yy", "2024-01-31"),  # The short date of the reader's locale.
    (date(2024, 1, 31), "mmm-yy", "Jan-24"),
    (date(2024, 1, 31), r"[$-409]dddd\,\ mmmm\ d;@", "Wednesday, January 31"),
    (datetime(2024, 1, 31, 15, 4), "m/d/yyyy h:mm", "1/31/2024 15:04"),
    (time(15, 4), "h:mm AM/PM", "3:04 PM"),
    (time(0, 4, 5), "mm:ss", "04:05"),
    (time(0, 4, 5, 480_000), "mm:ss.0", "04:05.5"),
    (datetime(2024, 1, 31, 15, 4, 5, 680_000), "yyyy-mm-dd hh:mm:ss", "2024-01-31 15:04:06"),
    (timedelta(hours=30, minutes=5), "[h]:mm:ss", "30:05:00"),
]


def book(**sheets):
    made = openpyxl.Workbook()
    made.remove(made.active)
    for name, lines in sheets.items():
        sheet = made.create_sheet(name)
        for line in lines:
            sheet.append(line)
    return made


def saved(made, old=b"", new=b""):
    """With `old` replaced in its sheets, for what only other programs write."""
    made.save(first := io.BytesIO())
    with zipfile.ZipFile(first) as source, zipfile.ZipFile(second := io.BytesIO(), "w") as target:
        for name in source.namelist():
            content = source.read(name).replace(b"<v />", b"<v></v>").replace(b"<v/>", b"<v></v>")
            target.writestr(name, content.replace(old, new) if "sheets/" in name else content)
    return second.getvalue()


def test_cells_read_as_they_are_shown(rows):
    made = book(Notes=[["Nothing here"]], Cases=[[], [None, *HEADER]])
    for row, (value, code, _) in enumerate(FORMATS, 3):
        made["Cases"].cell(row, 2, f"in {code}")
        made["Cases"].cell(row, 3, value).number_format = code
    read = [tuple(row.values()) for row in rows("c.xlsx", saved(made))]
    assert read == [(f"in {code}", text) for _, code, text in FORMATS]


@given(
    st.floats(allow_nan=False) | st.dates(max_value=date(9999, 1, 1)) | st.times(),
    st.text('0#?,.%;"\\_*[]<=1$-/ E+ymdhs@', max_size=12),
)
def test_no_format_loses_a_value(value, code):
    assert shown(value, code)


@given(st.integers(-(10**12), 10**12))
def test_common_formats_agree_with_python(cents):
    assert shown(cents / 100, "#,##0.00") == f"{cents / 100:,.2f}"
    assert shown(abs(cents), "00000") == f"{abs(cents):05}"


def test_a_merged_cell_holds_for_all_that_it_covers(rows):
    lines = [["March"], [*HEADER, "note"], ["a", "yes", "x"], ["b"], [], ["c", "both"]]
    made = book(Cases=lines)
    for span in ("A1:C1", "B3:B5", "A4:A5", "B6:C6"):
        made.active.merge_cells(span)
    read = [list(row.values()) for row in rows("c.xlsx", saved(made))]
    assert read == [["a", "yes", "x"], ["b", "yes", ""], ["c", "both", "both"]]


def test_cells_that_are_merged_for_width_are_one_column(rows):
    made = book(Cases=[["question", None, "answer"], ["a", None, "b"]])
    made.active.merge_cells("A1:B1")
    made.active.merge_cells("A2:B2")
    assert rows("c.xlsx", saved(made)) == [{"question": "a", "answer": "b"}]


@pytest.mark.parametrize("stored", [b"<v></v>", b"", b"<v>0</v>"])
def test_a_formula_that_was_never_calculated_is_refused(rows, stored):
    content = saved(book(Cases=[HEADER, ["a", "=1+1"]]), b"<v></v>", stored)
    with pytest.raises(InputError, match="Cases!B2 has no stored value"):
        rows("c.xlsx", content)


@pytest.mark.parametrize(
    ("cell", "text"),
    [(b"><f>1+1</f><v>2</v>", "2"), (b' t="str"><f>""</f><v></v>', ""), (b"><f/><v>0</v>", "0")],
)
def test_a_formula_gives_its_stored_value(rows, cell, text):
    made = book(Cases=[HEADER, ["a", "=1+1"]], Notes=[["=2+2"]])
    made.calculation.fullCalcOnLoad = False
    assert rows("c.xlsx", saved(made, b"><f>1+1</f><v></v>", cell))[0]["answer"] == text


def test_a_second_sheet_of_cases_is_never_dropped(rows):
    content = saved(book(A=[["id", *HEADER], ["1", "a", "b"]], B=[["Question", "x"], ["c", "d"]]))
    for wanted in (["id"], ["id", *HEADER]):
        with pytest.raises(InputError, match=r"sheet: \['A', 'B'\]"):
            rows("c.xlsx", content, wanted)
    assert [row["question"] for row in rows("c.xlsx", content, sheet=["B", "A"])] == ["c", "a"]
    assert [row["question"] for row in rows("c.xlsx", content, sheet="B")] == ["c"]
    with pytest.raises(InputError, match=r"no sheet 'b'\. Did you mean 'B'"):
        rows("c.xlsx", content, sheet="b")


def test_notes_about_the_columns_are_no_second_sheet(rows):
    notes = [["Column", "Meaning"], ["question", "What is asked"], ["answer", "What is right"]]
    content = saved(book(Notes=notes, Cases=[HEADER, ["a", "b"]]))
    with pytest.warns(InputWarning, match="Only the sheet 'Cases' is read, and not 'Notes'"):
        assert len(rows("c.xlsx", content)) == 1
    assert len(rows("c.xlsx", content, sheet="Cases")) == 1
