"""Run `mcp_client.py SERVER ARG...` to start an MCP server and ask it for manifests."""

import json
import subprocess
import sys

SUBJECTS = ("session token", "payment retry", "invoice queue", "schema migration")
VERBS = ("Change", "Test", "Log", "Cache", "Deploy")


def send(server, **message):
    print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
    return json.loads(server.stdout.readline())["result"] if "id" in message else None


def greet(server):
    client = {"name": "benchmark", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    send(server, id=0, method="initialize", params=hello)
    send(server, method="notifications/initialized")


def ask(server, task):
    params = {"name": "context", "arguments": {"task": task}}
    return send(server, id=task, method="tools/call", params=params)


def main() -> None:
    pipe = subprocess.PIPE
    with subprocess.Popen(sys.argv[1:], stdin=pipe, stdout=pipe, text=True) as server:
        greet(server)
        results = [ask(server, f"{verb} the {subject}") for verb in VERBS for subject in SUBJECTS]
    print(sum(not result.get("isError") for result in results), "manifests")
    sys.exit(server.returncode)


if __name__ == "__main__":
    main()
