import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from assay.knowledge.ingest import web

from ...documents import pdf

FACT = "Backups run every night at the café."


@pytest.fixture
def site():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            status, headers, body = server.pages.get(self.path.partition("?")[0], (404, {}, b""))
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body() if callable(body) else body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.asked = f"http://127.0.0.1:{server.server_port}", []
        page = f"<h1>Ops</h1>\n<img src='/logo'>\n<p>{FACT}</p>".encode("latin-1")
        server.pages = {"/ops": (200, {"Content-Type": "text/html; charset=latin-1"}, page)}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_only_the_named_page_is_fetched_and_no_credential_is_stored(site, ingest, library):
    site.pages["/old"] = (301, {"Location": "/ops"}, b"")
    url = site.url.replace("//", "//ana:hunter2@") + "/old?id=3&access_token=hunter2#top"
    assert ingest(url) == {FACT: "L3-L3"}
    assert library.pages()[FACT].source == f"{site.url}/old?id=3"
    assert site.asked == ["/old?id=3&access_token=hunter2", "/ops"]
    assert not any(b"hunter2" in content for content, _ in library.files().values())
    assert library.context("When do backups run at night?", None).selected
    assert len(site.asked) == 2


def test_a_pdf_is_known_by_its_type(site, ingest):
    site.pages["/get"] = (200, {"Content-Type": "application/pdf"}, pdf("Parts are retried twice."))
    assert ingest(f"{site.url}/get") == {"Parts are retried twice.": "page 1, L1-L1"}


def test_claims_turn_stale_when_the_page_is_gone_but_not_when_its_server_fails(
    site, ingest, project, library
):
    ingest(url := f"{site.url}/ops")
    site.pages["/ops"] = (503, {}, b"Try again in a few minutes.")
    assert project.assay("kb", "capture", url).code == 2
    assert library.pages()[FACT].status == "active"
    del site.pages["/ops"]
    assert project.assay("kb", "capture", url).code == 0
    assert library.pages()[FACT].status == "stale"


def test_a_private_page_stays_private_under_no_project(site, ingest, project, library):
    project.write("assay.toml", '[projects.pay]\nextract = "local"\n')
    ingest(url := f"{site.url}/ops", "-p", "pay")
    site.pages["/ops"] = (200, {}, b"Salaries are paid on Fridays.")
    ingest(url)
    assert library.pages()["Salaries are paid on Fridays."].origins == ("pay",)


def test_what_cannot_be_fetched_is_refused_with_its_cause(site, project, monkeypatch):
    release = threading.Event()
    site.pages |= {
        "/away": (302, {"Location": f"{site.url}/ops".replace("127.0.0.1", "localhost")}, b""),
        "/loop": (302, {"Location": "/loop"}, b""),
        "/large": (200, {}, b"a" * (8 * 2**20 + 1)),
        "/image": (200, {"Content-Type": "image/png"}, b"\x89PNG\0"),
        "/slow": (200, {}, lambda: b"" if release.wait(5) else b"late"),
    }
    causes = {
        "away": "another site",
        "loop": "limit of 5",
        "large": "limit of 8 MB",
        "image": "is not",
        "missing": "HTTP 404",
        "slow": "took longer",
    }
    for path, cause in causes.items():
        monkeypatch.setattr(web, "_SECONDS", 0.05 if path == "slow" else 60)
        ran = project.assay("kb", "capture", f"{site.url}/{path}")
        assert ran.code == 2 and cause in ran.err and f"/{path}" in ran.err
    release.set()
    assert "/ops" not in site.asked and not (project.path / "knowledge").exists()
