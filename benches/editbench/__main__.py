"""Entry point for `python3 benches/editbench`."""

import sys
from pathlib import Path

sys.path[0] = str(Path(__file__).resolve().parent.parent)

from editbench.cli import main
from editbench.suite import DEV

sys.exit(main(DEV, sys.argv[1:]))
