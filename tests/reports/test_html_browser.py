"""The page in a real Chromium."""

import pytest

from assay.testing import Scripted

pytestmark = pytest.mark.live

BOTH = ("-m", "ollama:fake", "-m", "ollama:other")
MARKUP = "</script><!--<script>document.title='ran'</script><img src=x.png><b>bold</b> $data &amp;"


def mixed(call, number):
    if call.model == "fake":
        return "ok"
    return {3: "a wrong needle (1+1)", 5: Scripted("cut", finish="length")}.get(number, "ok")


def listed(page):
    return page.locator("button.case").all_text_contents()


def focused(page):
    return page.locator(":focus").text_content()


def test_the_grid_is_filtered_and_searched(graded, open_report):
    graded(mixed, *BOTH, count=7)
    page = open_report()
    assert page.locator("#grid thead th").all_text_contents() == ["Case", *BOTH[1::2]]
    assert listed(page) == ["c3", "c5", "c0", "c1", "c2", "c4", "c6"]
    page.get_by_label("Outcome").select_option("Columns disagree")
    assert listed(page) == ["c3", "c5"]
    page.get_by_role("searchbox").fill("NEEDLE (1+")
    page.reload()
    assert listed(page) == ["c3"]
    assert page.locator("mark").all_text_contents() == ["needle (1+"]
    page.get_by_role("button", name="output_truncated").click()
    assert listed(page) == ["c5"]
    page.get_by_label("Model and prompt").select_option("ollama:fake")
    assert listed(page) == []
    page.get_by_role("button", name="Clear").click()
    assert page.locator("#matches").text_content() == "7 cases"


def test_the_keyboard_reaches_answers_side_by_side(graded, open_report):
    graded(mixed, *BOTH, count=105)
    page = open_report()
    for key in ("Tab", "Enter", "Enter"):
        page.keyboard.press(key)
    answers = page.locator(".answer")
    assert answers.all_text_contents() == ["ok", "a wrong needle (1+1)"]
    left, right = (answer.bounding_box() for answer in answers.all())
    assert left["y"] == right["y"]
    assert left["x"] + left["width"] < right["x"]
    assert page.locator(".checks > .fail").count() == 1
    assert page.locator(".conversation").text_content() == "userCase 3"
    page.keyboard.press("Escape")
    assert answers.count() == 0
    for key, case in (("ArrowDown", "c5"), ("End", "c104"), ("Home", "c3")):
        page.keyboard.press(key)
        assert focused(page) == case
    page.keyboard.type("/c104\n")
    assert focused(page) == "c104"


def test_each_repeat_can_be_read(project, server, open_report):
    server.script = ["ok", "no", Scripted("ok", reasoning="Let me think.")]
    project.run("-j", 1, repeats=3, checks=[{"equals": "ok"}])
    page = open_report()
    page.locator("button.case").click()
    assert page.locator(".answer").text_content() == "no"
    page.get_by_label("Repeat on").select_option("Repeat 3: pass")
    assert "Let me think." in page.locator(".sample").text_content()


def test_text_stays_text(project, server, open_report):
    server.script = MARKUP + "\u202e"
    case = {"id": MARKUP, "tags": [MARKUP], "checks": [{"not_contains": MARKUP}]}
    project.run(name=MARKUP, prompt=None, prompts={MARKUP: MARKUP}, cases=[case])
    page = open_report()
    page.locator("button.case").click()
    assert listed(page) == [MARKUP]
    assert page.locator(".answer").text_content() == MARKUP + "\\u202e"
    assert page.title().startswith("Failed")
    assert (page.locator("img, b").count(), page.locator("script").count()) == (0, 2)
    policy = page.locator("meta[http-equiv]").get_attribute("content")
    assert policy.startswith("default-src 'none'; script-src 'sha256-")
    assert "unsafe" not in policy


def test_charts_mark_a_changed_model_and_the_baseline_is_shown(server, graded, open_report):
    graded(mixed, model="ollama:other", count=4)
    server.digests["other"] = "f" * 64
    graded(lambda call, number: "ok", "--baseline", "latest", model="ollama:other", count=4)
    page = open_report()
    assert page.locator("svg text.model-change").count() == 2
    assert "1 case flipped" in page.locator("#baseline").text_content()
    assert "4 of 4" in page.locator("#readout").text_content()
    page.get_by_role("slider", name="Cases passing").press("ArrowLeft")
    assert "3 of 4" in page.locator("#readout").text_content()
    page.get_by_label("Outcome").select_option("Flipped since the baseline")
    assert listed(page) == ["c3"]


def test_the_theme_follows_the_system_and_the_button(project, server, open_report):
    project.run("-k", "nothing-has-this")
    page = open_report()
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    button = page.get_by_role("button", name="Light theme")
    button.wait_for()
    assert page.evaluate(background) != light
    button.click()
    assert page.evaluate(background) == light
