"""Tells what Jig's gates did from whatever else `jig apply --json` reports."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from .engines import APPLIED
from .scoring import Outcome

_COLUMNS = ("cases", "gate refused", "other refusal", "written", "warned", "faulty")


def _facts(outcome: Outcome) -> tuple[str, set[str]]:
    """The outcome's column, and the gates that refused or warned."""
    written = outcome.status == APPLIED and outcome.files != outcome.case.files
    let_through = written and outcome.case.must_refuse
    if outcome.verdict in ("wrong", "crashed") and not let_through:
        return "faulty", set()
    answer, _ = json.JSONDecoder().raw_decode(outcome.output)  # standard error follows it
    if written:
        return "written", {w["gate"] for file in answer["files"] for w in file["warnings"]}
    if answer["error"]["code"] == "gate":
        return "gate refused", {answer["error"]["gate"]}
    return "other refusal", set()


def passed(outcome: Outcome) -> bool:
    return _facts(outcome)[0] == ("gate refused" if outcome.case.must_refuse else "written")


def table(outcomes: Sequence[Outcome]) -> Iterator[str]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    gates: dict[str, Counter[str]] = defaultdict(Counter)
    for outcome in outcomes:
        label = outcome.case.fault + (" *" if outcome.case.must_refuse else "")
        column, objections = _facts(outcome)
        counts[label].update(("cases", column))
        counts[label]["warned"] += column == "written" and bool(objections)
        gates[label].update(objections)
    yield "* marks what a gate should refuse. Warned is part of written. Faulty: wrong or crashed."
    yield f"{'':26}" + "  ".join((*_COLUMNS, "gates"))
    for label in sorted(counts):
        cells = (f"{counts[label][column]:>{len(column)}}" for column in _COLUMNS)
        named = ", ".join(f"{gate} {count}" for gate, count in sorted(gates[label].items()))
        yield f"{label:26}{'  '.join(cells)}  {named}".rstrip()
