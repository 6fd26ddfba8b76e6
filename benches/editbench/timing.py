"""Times an engine on a 10,000-line file when the anchor is not there."""

from collections.abc import Iterator
from statistics import median

from .cases import Case
from .dialects import RENDERERS
from .edits import Hunk, Row, unix_text
from .engines import Engine
from .scoring import run_case

REPEATS = 3


def _function(name: str, number: int) -> list[str]:
    steps = [
        f"    {name}_total += {name}_weights[{number}] * {name}_rows[{step}]" for step in range(6)
    ]
    return [
        f"def {name}_{number}():",
        f"    {name}_total = {number}",
        *steps,
        f"    return {name}_total",
        "",
    ]


def failure_times(engine: Engine) -> Iterator[str]:
    lines = tuple(line for number in range(1000) for line in _function("score", number))
    dialect = engine.dialects[0]
    for size in (8, 38):
        anchor = [line for number in range(4) for line in _function("missing", number)][:size]
        rows = (
            *(Row(" ", t) for t in anchor[:3]),
            *(Row("-", t) for t in anchor[3:-3]),
            Row("+", "    pass"),
        )
        rows += tuple(Row(" ", t) for t in anchor[-3:])
        reply = RENDERERS[dialect]([Hunk("", "big.py", "python", lines, 5000, rows, rows)])
        case = Case("timing", "", {"big.py": unix_text(lines)}, reply, "refuse", dialect=dialect)
        outcomes = [
            run_case(engine, case) for _ in range(REPEATS)
        ]  # the median drops the cold start
        milliseconds = 1000 * median(outcome.seconds for outcome in outcomes)
        yield f"{size}-line anchor: {outcomes[-1].verdict} in {milliseconds:.0f} ms"
