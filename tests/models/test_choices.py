import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.models.choices import confidence_of, label_in, stems_of
from assay.models.records import Token

LABELS = (
    "card_arrival",
    "card_lost_abroad",
    "card_lost_at_home",
    "refund_request",
    "top",
    "top_up",
)


def tokens(*places):
    """The first candidate of each place is the one that was written."""
    return [Token(next(iter(top)), next(iter(top.values())), top) for top in places]


def test_a_label_is_cut_at_the_end_of_the_word_that_decides_it():
    assert list(stems_of(LABELS)) == [*LABELS[:2], "card_lost_at", "refund", "top", "top_up"]


@given(st.sets(st.text("ab_ ", min_size=1, max_size=6), min_size=2))
def test_a_stem_stands_for_one_label(labels):
    stems = stems_of(tuple(labels))
    assert set(stems.values()) == labels
    for stem, label in stems.items():
        assert stem == label or [other for other in labels if other.startswith(stem)] == [label]


@pytest.mark.parametrize(
    ("text", "label"),
    [
        *[
            (text, "top_up")
            for text in ("top_up\n", '"top_up"', "**Top_up**.", '{"label":"top_up"}')
        ],
        *[
            (text, None)
            for text in ("not top", "top, top_up", "refund", "", ".", '["top"]', "top?")
        ],
    ],
)
def test_only_a_label_by_itself_is_one(text, label):
    assert label_in(text, LABELS) == label


def test_labels_that_look_alike_are_kept_apart():
    assert label_in("Spam", ("spam", "Spam")) == "Spam"
    assert label_in("SPAM", ("spam", "Spam")) is None
    assert label_in(".5", ("5", "6")) is None
    assert label_in('{"label": 5}', ("5", "6")) == "5"


def test_confidence_weighs_every_place_where_the_labels_part():
    written = tokens(
        {"card": 0.4, "Sure": 0.5, "ref": 0.1},  # "Sure" is no label.
        {"_": 0.2, " is": 0.8},  # There is no choice here.
        {"lost": 0.75, "arrival": 0.25},
        {"_abroad": 0.5, "_at": 0.5},
    )
    assert confidence_of("card_lost_abroad", LABELS, written) == pytest.approx(0.8 * 0.75 * 0.5)


def test_other_spellings_of_the_label_count_for_it():
    written = tokens({"refund": 0.3, "Ref": 0.3, " refund": 0.2, "top": 0.2})
    assert confidence_of("refund_request", LABELS, written) == pytest.approx(0.8)


def test_a_token_that_could_begin_either_label_counts_half():
    written = tokens({"refund": 0.6, "re": 0.4})
    assert confidence_of("refund", ("refund", "repair"), written) == pytest.approx(0.8)


def test_a_label_that_begins_another_is_decided_where_it_ends():
    written = tokens({'"': 0.01, "top": 0.99}, {"top": 1.0}, {'"': 0.3, "_up": 0.7})
    assert confidence_of("top", LABELS, written) == pytest.approx(0.3)


def test_thought_and_json_before_the_label_do_not_count():
    opening = [{text: 0.1, "top": 0.9} for text in ("<think>", "card", "</think>", '{"', "label")]
    written = tokens(*opening, {'":"': 1.0}, {"refund": 0.9, "top": 0.1}, {"_request": 0.01})
    assert confidence_of("refund_request", LABELS, written) == pytest.approx(0.9)


def test_a_label_that_the_model_was_forced_into_is_not_called_certain():
    forced = [Token("refund", 1.0, {"I": 0.9, "Sorry": 0.01})]
    assert confidence_of("refund_request", LABELS, forced) < 0.5


def test_no_confidence_is_made_up():
    assert confidence_of("top", LABELS, []) is None
    assert confidence_of("top", LABELS, [Token("top", None)]) is None
    assert confidence_of("top", LABELS, tokens({"We need to think": 1.0}, {"top": 1.0})) is None
