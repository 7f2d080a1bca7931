import shutil

import pytest


@pytest.fixture(scope="module")
def chromium():
    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    from playwright.sync_api import sync_playwright

    # Playwright keeps an event loop running in this thread, so it must not outlive the module.
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture
def open_report(chromium, project):
    """Opens a run's page offline. A script error or a request for anything else fails the test."""
    context = chromium.new_context(offline=True)
    complaints = []

    def open_page(*run, at="", width=1280):
        assert project.assay("report", *run, "--out", "report.html").code == 0
        address = (project.path / "report.html").as_uri()
        page = context.new_page()
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("request", lambda sent: sent.url.startswith(address) or complaints.append(sent.url))
        page.set_viewport_size({"width": width, "height": 800})
        page.set_default_timeout(20_000)
        page.goto(address + at)
        return page

    yield open_page
    context.close()
    assert not complaints


@pytest.fixture
def save_marks(project):
    """Presses S in a review, and gives the path of the file that the browser saves."""

    def save(page):
        with page.expect_download() as started:
            page.keyboard.press("s")
        path = project.path / started.value.suggested_filename
        started.value.save_as(path)
        return path

    return save


@pytest.fixture
def out_of_reach():
    """What lies past the window's edge, or its own box's, where no scrolling leads."""
    script = """() => {
      const edge = document.documentElement.clientWidth;
      const isLost = (node) => {
        const { right, width } = node.getBoundingClientRect();
        for (let box = node.parentElement; width && box; box = box.parentElement) {
          const { overflowX, textOverflow } = getComputedStyle(box);
          if (overflowX === "auto" || textOverflow === "ellipsis") return false;
          if (overflowX !== "visible" && right > box.getBoundingClientRect().right + 1) return true;
        }
        return width && right > edge + 1;
      };
      const lost = [...document.body.querySelectorAll("*")].filter(isLost);
      return lost.map((node) => node.outerHTML.slice(0, 80));
    }"""
    return lambda page: page.evaluate(script)
