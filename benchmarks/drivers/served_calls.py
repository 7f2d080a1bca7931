"""Run `served_calls.py SERVER ARG...` to start `assay serve`, call it and stop it."""

import sys

from chat_client import main

if __name__ == "__main__":
    sys.argv[1:1] = ["any", "200", "whole"]
    main()
