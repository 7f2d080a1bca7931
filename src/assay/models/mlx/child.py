"""What runs in a process of its own: mlx-lm's server."""

import hmac
import json
import os
import sys
import threading
import time
from collections.abc import Callable
from http.server import ThreadingHTTPServer
from importlib import import_module
from typing import Any


def start_server(folder: str, key: str) -> int:
    """Load the model, and return the port at which it is served until the process ends."""
    mlx_server: Any = import_module("mlx_lm.server")
    ports: list[int] = []

    def serve(host: str, port: int, provider: Any) -> None:
        generator = mlx_server.ResponseGenerator(provider, mlx_server.LRUPromptCache())
        while provider.tokenizer is None and generator.is_healthy:
            time.sleep(0.02)
        if not generator.is_healthy:
            os._exit(1)
        handler = _private_handler(mlx_server, provider.tokenizer, key)
        server = ThreadingHTTPServer((host, port), lambda *request: handler(generator, *request))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        threading.Thread(target=_end_with, args=[generator.join], daemon=True).start()
        # The generating thread is no daemon, so an orderly end would wait for it for ever.
        threading.Thread(target=_end_with, args=[threading.main_thread().join], daemon=True).start()
        ports.append(server.server_port)

    # Its own `run` neither tells which port it got nor takes a handler.
    mlx_server.run = serve
    sys.argv[1:] = ["--model", folder, "--host", "127.0.0.1", "--port", "0"]
    sys.argv += ["--log-level", "WARNING"]
    mlx_server.main()
    return ports[0]


def _end_with(join: Callable[[], None]) -> None:
    """Without that thread the server is of no use. A parent that needs one starts another."""
    join()
    os._exit(1)


def _private_handler(mlx_server: Any, tokenizer: Any, key: str) -> Any:
    """The stock handler loads any model for any caller, and cannot count a prompt's tokens."""

    class Handler(mlx_server.APIHandler):  # type: ignore[misc]
        def parse_request(self) -> bool:
            if not super().parse_request():
                return False
            offered = self.headers.get("Authorization", "").encode()
            allowed = hmac.compare_digest(offered, f"Bearer {key}".encode())
            if not allowed:
                self.send_error(401)
            return allowed

        def do_POST(self) -> None:
            if self.path != "/apply-template":
                super().do_POST()
                return
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            try:
                status, result = 200, _render(mlx_server, tokenizer, body)
            except Exception as error:  # A template raises whatever its author chose.
                status, result = 400, {"error": f"The chat template refuses this: {error}"}
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(result).encode())

        def log_message(self, *_: object) -> None:
            pass

    return Handler


def _render(mlx_server: Any, tokenizer: Any, body: dict[str, Any]) -> dict[str, Any]:
    mlx_server.process_message_content(body["messages"])
    prompt = tokenizer.apply_chat_template(
        body["messages"],
        tools=body.get("tools"),
        add_generation_prompt=True,
        tokenize=False,
        **body.get("chat_template_kwargs", {}),
    )
    return {"prompt": prompt, "tokens": len(tokenizer.encode(prompt, add_special_tokens=False))}
