"""Run `chat_client.py MODEL CALLS whole|streamed [SERVER ARG...]` to print a call's median time.

It calls OPENAI_BASE_URL, or else the `assay serve` that it is told to start.
"""

import http.client
import json
import os
import re
import statistics
import subprocess
import sys
import time
from urllib.parse import urlsplit

SYSTEM = "Answer the customer from the handbook, briefly and politely. " * 16


def measure(url: str, model: str, calls: int, streams: bool) -> None:
    address, times = urlsplit(url), []
    connection = http.client.HTTPConnection(address.netloc)
    for number in range(calls):
        asked = [("system", SYSTEM), ("user", f"Where is order {number}?")]
        messages = [{"role": role, "content": text} for role, text in asked]
        body = json.dumps({"model": model, "messages": messages, "stream": streams}).encode()
        start = time.perf_counter()
        headers = {"Content-Type": "application/json"}
        connection.request("POST", f"{address.path}/chat/completions", body, headers)
        response = connection.getresponse()
        reply = response.read()
        times.append(time.perf_counter() - start)
        if response.status != 200 or b'"stop"' not in reply:
            sys.exit(reply.decode())
    print(f"{statistics.median(times) * 1000:.3f} ms in the median of {calls} calls")


def main() -> None:
    model, calls, form, *server = sys.argv[1:]
    if not server:
        measure(os.environ["OPENAI_BASE_URL"], model, int(calls), form == "streamed")
        return
    with subprocess.Popen(server, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"http://[\d.:]+", process.stdout.readline())[0]
            measure(f"{url}/v1", model, int(calls), form == "streamed")
        finally:
            process.terminate()
            process.stdout.read()
    sys.exit(process.returncode)


if __name__ == "__main__":
    main()
