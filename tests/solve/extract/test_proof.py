"""Which answers become values, and where each is said to stand."""

import pytest

from assay import InputError

BILL = """
    Harbour Cycles and Repairs
    Invoice no: HC-1042-B
    Date: 14 March 2025 09:30
    Due date: 13/04/2025
    Item  Qty  Price  Amount
    Inner tube  2  7.00  14.00
    Bell  1  14.00  14.00
    Brake service  1  32.00  32.00
    Sub-total  60.00
    Tax  12.00
    Total  EUR 72.00
    Cash  100.00
"""
AMOUNTS = {"subtotal": "number", "tax": "number", "total": "number"}
COLUMNS = {"item": {"type": "string"}, "qty": {"type": "integer"}}
COLUMNS |= {"price": {"type": "number"}, "amount": {"type": "number"}}
LIST = {"lines": {"type": "array", "items": {"type": "object", "properties": COLUMNS}}}
ITEMS = [
    dict(zip(COLUMNS, row, strict=True))
    for row in [("Inner tube", 2, 7, 14), ("Bell", 1, 14, 14), ("Brake service", 1, 32, 32)]
]


def test_values_have_their_types_and_a_label_needs_no_second_question(extractor):
    fields = {"invoice_number": "string", "date": "date", "due_date": "string", "total": "number"}
    said = ["hc-1042-b", "14 March 2025 09:30", "13/04/2025", "EUR 72.00"]
    row = extractor.row(BILL, fields | {"order": "string"}, dict(zip(fields, said, strict=False)))
    assert list(row["values"].values()) == ["HC-1042-B", "2025-03-14", "13/04/2025", 72]
    assert row["evidence"]["total"] == {
        "quote": "Total  EUR 72.00",
        "locator": "L11-L11",
        "by": ["label"],
    }
    assert (row["status"], row["review"]) == ("proven", {"order": "It is not in the document."})
    assert extractor.asked_again == []


@pytest.mark.parametrize(
    ("name", "kind", "said", "why"),
    [
        ("total", "number", 60, "has the field's label"),
        ("total", "number", 100, "has the field's label"),
        ("total", "string", "100.00", "has the field's label"),
        ("total", "number", 73, "was not found"),
        ("total", "number", 2, "has the field's label"),
        ("total", {"type": "number", "maximum": 50}, 72, "does not fit"),
        ("shop", "string", "Harbour Cycles", "only a piece"),
        ("shop", "string", "Harbour Boats", "was not found"),
        ("invoice_number", "string", "HC-1042", "only a piece"),
        ("order_number", "string", "HC-1042-B", "labelled as invoice"),
        ("date", "date", "13/04/2025", "Date: 14 March"),
        ("date", "string", "HC-1042-B", "no date"),
    ],
)
def test_a_wrong_answer_is_not_proven_by_being_sure_or_said_twice(extractor, name, kind, said, why):
    extractor.sure = 0.99
    others = {"due_date": "date"} | ({} if "invoice" in name else {"invoice": "string"})
    row = extractor.row(BILL, {name: kind} | others, {name: said})
    assert (row["status"], row["values"]) == ("review", {})
    assert why in row["review"][name]


def test_only_the_field_in_doubt_is_asked_for_again(extractor):
    first = {"subtotal": 60, "tax": 12, "total": 100}
    row = extractor.row(BILL, AMOUNTS, first, {"total": {"value": 72}})
    assert (row["values"], extractor.asked_again) == (first | {"total": 72}, ["total"])
    first_prompt, second_prompt = (c.prompt.rpartition("\n")[0] for c in extractor.server.calls)
    assert first_prompt == second_prompt


def test_a_missed_value_that_has_a_label_is_not_called_absent(extractor):
    row = extractor.row(BILL, {"tax": "number"}, {"tax": None})
    assert (row["status"], extractor.asked_again) == ("review", ["tax"])
    assert "L10-L10 says" in row["review"]["tax"]


@pytest.mark.parametrize(
    ("sure", "again", "by"),
    [(0.95, None, ["probability"]), (0.5, "Acme Ltd", ["second question"]), (0.5, "Leeds", None)],
)
def test_a_value_with_no_label_needs_other_evidence(extractor, sure, again, by):
    extractor.sure = sure
    answers = {"shop": "Acme Ltd"}, {"shop": {"value": again}}
    row = extractor.row("Acme Ltd\nLeeds\n", {"shop": "string"}, *answers)
    assert row["evidence"].get("shop", {}).get("by") == by


def test_the_occurrence_is_the_labelled_one_or_the_one_that_the_model_names(extractor):
    text = "Pump  9.00\nTotal  9.00\nCard  9.00\n"
    second = {"paid": {"line": "Card  9.00", "value": 9}}
    row = extractor.row(
        text, {"total": "number", "paid": "number"}, {"total": 9, "paid": 9}, second
    )
    assert [each["locator"] for each in row["evidence"].values()] == ["L2-L2", "L3-L3"]


def test_the_words_of_a_sentence_are_a_weaker_label(extractor):
    extractor.sure = 0.99
    text = "The tenant pays a deposit of 900. The yearly rent is 6,000, or 500 a month."
    fields = {"tenant": "string", "bond": "number", "monthly_rent": "number"}
    first, second = {"bond": 900, "monthly_rent": 6000}, {"monthly_rent": {"value": 500}}
    row = extractor.row(text, fields, first, second)
    assert (row["values"], extractor.asked_again) == ({"bond": 900}, ["monthly_rent"])


@pytest.mark.parametrize(
    ("text", "again"),
    [
        ("| Landlord | Acme |\n| Tenant | Jo |", "Jo"),
        ("Landlord\nAcme\nTenant\nJo", "Jo"),
        ("Between Acme (the landlord) and Jo (the tenant).", None),
    ],
)
def test_one_party_is_not_taken_for_the_other(extractor, text, again):
    fields, second = {"landlord": "string", "tenant": "string"}, {"landlord": {"value": again}}
    assert extractor.row(text, fields, {"landlord": "Jo"}, second)["values"] == {}


def test_a_miscopied_value_is_kept_as_the_document_has_it(extractor):
    text = "Address:\n12 Mill Lane,Headingly\nLeeds LS2 7EY\n"
    row = extractor.row(
        text, {"address": "string"}, {"address": "12 Mill Lane, Headingley, Leeds LS2 7EY"}
    )
    assert row["values"] == {"address": "12 Mill Lane,Headingly Leeds LS2 7EY"}
    assert row["evidence"]["address"]["locator"] == "L2-L3"


@pytest.mark.parametrize(
    ("written", "kind", "value"),
    [
        ("RM9.90", "number", 9.9),
        ("1.234,50 €", "number", 1234.5),
        ("1 234,50", "number", 1234.5),
        ("CHF 1'234.50", "number", 1234.5),
        ("-$5.00", "number", -5),
        ("(5.00)", "number", -5),
        ("5.00-", "number", -5),
        ("$1.5 million", "number", 1_500_000),
        ("1,200 pieces", "integer", 1200),
        ("5m", "number", 5),
        ("20%", "number", 20),
        ("1.250", "number", None),
        ("2.5", "integer", None),
        ("March 5th, 2024", "date", "2024-03-05"),
        ("05-MAR-24 18:00", "date", "2024-03-05"),
        ("5. März 2024", "date", "2024-03-05"),
        ("05.03.2024", "date", "2024-03-05"),
        ("2024-03-05T10:00:00", "date", "2024-03-05"),
        ("03/25/2024", "date", "2024-03-25"),
        ("05/03/2024", "date", None),
        ("31/02/2024", "date", None),
        ("Yes", "boolean", True),
        ("eur", {"enum": ["EUR", "USD"]}, "EUR"),
        ("GBP", {"enum": ["EUR", "USD"]}, None),
    ],
)
def test_ways_to_write_a_value(extractor, written, kind, value):
    assert extractor.row(f"Field: {written}\n", {"field": kind})["values"].get("field") == value


def test_an_unclear_date_is_read_as_its_document_the_user_or_the_other_documents_say(extractor):
    def first_value(**options):
        return next(extractor.run({"day": "date"}, **options).rows())["values"].get("day")

    extractor.project.write("in/a.txt", "Day: 05/03/2024")
    assert first_value() is None
    for name in "bcd":
        extractor.project.write(f"in/{name}.txt", "Day: 25/03/2024")
    assert (first_value(), first_value(dates="month-first")) == ("2024-03-05", "2024-05-03")
    extractor.project.write("in/a.txt", "Day: 05/03/2024\nPrinted 05/20/2024")
    assert first_value(dates="day-first") == "2024-05-03"


def test_an_unclear_date_and_no_date_are_no_agreement(extractor):
    row = extractor.row("Day: 05/03/2024", {"day": "date"}, second={"day": {"value": None}})
    assert (row["values"], "--dates" in row["review"]["day"]) == ({}, True)


def test_each_item_of_a_list_has_its_own_line(extractor):
    row = extractor.row(
        BILL, LIST, {"lines": ITEMS}, rules="lines.qty * lines.price == lines.amount"
    )
    assert (row["values"], row["evidence"]["lines"]["by"]) == ({"lines": ITEMS}, ["label", "rule"])
    places = [item["locator"] for item in row["evidence"]["lines"]["items"]]
    assert places == ["L6-L6", "L7-L7", "L8-L8"]


@pytest.mark.parametrize(
    "items",
    [
        ITEMS[:2],
        ITEMS[1:],
        ITEMS[::2],
        [*ITEMS, ITEMS[2]],
        [ITEMS[0] | {"price": 14, "amount": 7}, *ITEMS[1:]],
        [*ITEMS[:2], ITEMS[2] | {"amount": 60}],
        [*ITEMS[:2], ITEMS[2] | {"item": "Saddle"}],
    ],
)
def test_a_list_with_an_item_missing_doubled_or_mixed_up_is_not_proven(extractor, items):
    assert extractor.row(BILL, LIST, {"lines": items})["values"] == {}


def test_the_total_is_no_item(extractor):
    columns = {"properties": {name: COLUMNS[name] for name in ("item", "amount")}}
    fields = {"lines": {"type": "array", "items": columns}, "total": "number"}
    items = [{"item": "Pump", "amount": 9}, {"item": "Total", "amount": 9}]
    row = extractor.row("Pump  9.00\nTotal  9.00", fields, {"lines": items, "total": 9})
    assert (row["values"], "is no item" in row["review"]["lines"]) == ({"total": 9}, True)


def test_a_schema_as_pydantic_writes_it(extractor):
    optional = {"anyOf": [{"type": "array", "items": {"type": "string"}}, {"type": "null"}]}
    party = {"type": "object", "properties": {"name": {"type": "string"}, "cities": optional}}
    fields = {"buyer": {"$ref": "#/properties/seller"}, "seller": party}
    first = {"buyer.name": "Jo", "seller.cities": ["Leeds", "York"]}
    row = extractor.row("Buyer: Jo\nSeller cities: Leeds, York\n", fields, first)
    assert row["values"] == {"buyer": {"name": "Jo"}, "seller": {"cities": ["Leeds", "York"]}}


def test_a_rule_is_exact_and_one_that_breaks_proves_none_of_its_fields(extractor):
    rule = "subtotal + tax == total"
    row = extractor.row("Subtotal: 0.10\nTax: 0.20\nTotal: 0.30", AMOUNTS, rules=rule)
    assert row["evidence"]["total"]["by"] == ["label", "rule"]
    row = extractor.row("Subtotal: 0.10\nTax: 0.20\nTotal: 0.31", AMOUNTS, rules=rule)
    assert (row["values"], rule in row["review"]["tax"]) == ({}, True)
    assert extractor.row("Total: 0.31", AMOUNTS, rules=rule)["values"] == {"total": 0.31}


def test_a_rule_chooses_between_two_answers(extractor):
    text = "Subtotal: 60.00\nTax: 12.00\nGiven 100.00\nTo pay 72.00\n"
    first, second = {"subtotal": 60, "tax": 12, "total": 100}, {"total": {"value": 72}}
    row = extractor.row(text, AMOUNTS, first, second, rules="subtotal + tax == total")
    assert (row["values"]["total"], extractor.asked_again) == (72, ["total"])


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ("totl > 0", "Did you mean 'total'"),
        ("total", "compares nothing"),
        ("total = 1", "invalid syntax"),
        ("1 < 2", "names no field"),
        ("total ** 2 > 0", "a rule has"),
        ("open('x') == total", "a rule has"),
        ("total + day > 0", "unsupported operand"),
    ],
)
def test_a_bad_rule_is_refused_before_any_call(extractor, rule, said):
    with pytest.raises(InputError, match=said):
        extractor.row("Total: 1", {"total": "number", "day": "date"}, rules=rule)
    assert not extractor.server.calls


def test_a_long_document_is_read_in_parts(extractor):
    lines = [f"Part {n}  {n}.50" for n in range(100, 900)]

    def answer(text):
        rows = [line.split("  ") for line in text.splitlines() if line.startswith("Part")]
        items = [{"item": item, "amount": amount} for item, amount in rows]
        return {"lines": items, "total": ("Total" in text and 9.25) or None}

    columns = {"properties": {name: COLUMNS[name] for name in ("item", "amount")}}
    fields = {"lines": {"type": "array", "items": columns}, "total": "number"}
    row = extractor.row("\n".join([*lines, "Total: 9.25"]), fields, answer)
    assert [f"{item['item']}  {item['amount']:.2f}" for item in row["values"]["lines"]] == lines
    assert row["evidence"]["total"]["locator"] == "L801-L801"
    assert max(len(call.prompt) for call in extractor.server.calls) < 6000


def test_parts_that_disagree_go_to_review(extractor):
    text = "Total: 1.00\n" + "Nothing here at all.\n" * 400 + "Total: 2.00\n"
    assert "Its parts differ" in extractor.row(text, {"total": "number"})["review"]["total"]
