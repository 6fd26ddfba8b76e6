"""Entry point for `python3 benches/contextbench`."""

import sys
from pathlib import Path

sys.path[0] = str(Path(__file__).resolve().parent.parent)

from contextbench.cli import main, parse_args
from contextbench.trees import BenchError

try:
    sys.exit(main(parse_args()))
except (BenchError, OSError) as error:
    print(f"contextbench: {error}", file=sys.stderr)
    sys.exit(2)
