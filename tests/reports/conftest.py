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

    def open_page(*run):
        assert project.assay("report", *run, "--out", "report.html").code == 0
        address = (project.path / "report.html").as_uri()
        page = context.new_page()
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("request", lambda sent: sent.url.startswith(address) or complaints.append(sent.url))
        page.goto(address)
        return page

    yield open_page
    context.close()
    assert not complaints
