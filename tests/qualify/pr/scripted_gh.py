"""Stands in for `gh`. $SCRIPTED_GH names a JSON file of `name`, `clone_from` and `requests`."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

script = json.loads(Path(os.environ["SCRIPTED_GH"]).read_text("utf-8"))
requests = {str(request["number"]): request for request in script["requests"]}
name = script["name"]


def fail(message, code=1):
    print(message, file=sys.stderr)
    sys.exit(code)


def exported(request, fields):
    if unknown := [field for field in fields.split(",") if field not in request]:
        fail(f'Unknown JSON field: "{unknown[0]}"')
    return {field: request[field] for field in fields.split(",")}


if script.get("logged_out"):
    fail("To get started with GitHub CLI, please run:  gh auth login", 4)
if not any(name in argument for argument in sys.argv):
    fail("GraphQL: Could not resolve to a Repository with that name. (repository)")

match sys.argv[1:]:
    case ["pr", "list", "--repo", _, "--state", "merged", "--limit", limit, "--json", fields]:
        merged = [each for each in script["requests"] if each["state"] == "MERGED"]
        merged.sort(key=lambda each: -each["number"])
        print(json.dumps([exported(each, fields) for each in merged[: int(limit)]]))
    case ["pr", "view", number, "--repo", _, "--json", fields]:
        if number not in requests:
            fail(f"GraphQL: Could not resolve to a PullRequest with the number of {number}.")
        print(json.dumps(exported(requests[number], fields)))
    case ["api", path] if found := re.fullmatch(rf"repos/{name}/pulls/(\d+)/comments\?.*", path):
        print(json.dumps(requests[found[1]].get("on_lines", [])))
    case ["repo", "clone", _, folder, "--", *flags]:
        sys.exit(subprocess.call(["git", "clone", *flags, script["clone_from"], folder]))
    case _:
        fail(f"unknown command {sys.argv[1:]}")
