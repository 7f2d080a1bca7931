"""Starting one of Assay's modules in another Python process."""

import sys

# A notebook may have put Assay on its path by hand. Added last, those folders shadow nothing.
_START = (
    "import runpy, sys; _, module, *folders = sys.argv; del sys.argv[1:]; "
    "sys.path += [folder for folder in folders if folder not in sys.path]; "
    "runpy.run_module(module, run_name='__main__', alter_sys=True)"
)


def argv_for(module: str) -> list[str]:
    # -P keeps a user's `yaml.py` from being imported.
    return [sys.executable, "-P", "-c", _START, module, *filter(None, map(str, sys.path))]
