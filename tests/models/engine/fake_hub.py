"""As much of the Hugging Face hub as listing and downloading a model needs."""

import hashlib
import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REPOSITORY = "acme/tiny"
COMMIT = "c0ffee00" * 5


class FakeHub(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files: dict[str, bytes] = {}
        self.requests: list[tuple[str, str]] = []  # path and user agent
        self.downloaded: list[str] = []
        self.refusal: tuple[str, int, str] | None = None  # part of the path, status, error code


class _Handler(BaseHTTPRequestHandler):
    server: FakeHub

    def do_GET(self):
        hub, path = self.server, self.path.partition("?")[0]
        hub.requests.append((path, self.headers["User-Agent"]))
        file = re.fullmatch(f"/{REPOSITORY}/resolve/{COMMIT}/(.+)", path)
        if hub.refusal and hub.refusal[0] in path:
            self._refuse(*hub.refusal[1:])
        elif path == f"/api/models/{REPOSITORY}":
            self._send(json.dumps({"id": REPOSITORY, "sha": COMMIT}).encode())
        elif path == f"/api/models/{REPOSITORY}/tree/{COMMIT}":
            tree = [
                {"type": "file", "path": name, "size": len(content), "oid": COMMIT}
                for name, content in hub.files.items()
            ]
            self._send(json.dumps(tree).encode())
        elif file and file[1] in hub.files:
            content = hub.files[file[1]]
            if self.command == "GET":
                hub.downloaded.append(file[1])
            etag = hashlib.sha256(path.encode() + content).hexdigest()
            self._send(content, headers={"X-Repo-Commit": COMMIT, "ETag": f'"{etag}"'})
        else:
            self._refuse(401, "RepoNotFound")

    do_HEAD = do_GET

    def _refuse(self, status, code):
        # Quotes the token, as a careless proxy might.
        message = f"Refused {self.headers['Authorization']}"
        headers = {"X-Error-Code": code, "X-Error-Message": message}
        self._send(json.dumps({"error": message}).encode(), status, headers)

    def _send(self, content, status=200, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": str(len(content)), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content)

    def log_message(self, format, *args):
        pass
