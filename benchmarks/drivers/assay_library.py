"""Run `assay_library.py SUITE CONCURRENCY` through Assay's Python API and print the counts."""

import json
import sys

import assay

if __name__ == "__main__":
    result = assay.run(sys.argv[1], concurrency=int(sys.argv[2]))
    print(json.dumps(result.counts))
