"""Totals outcomes and formats them."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from difflib import unified_diff

from .scoring import Outcome


@dataclass(frozen=True)
class Tally:
    recoverable: int
    correct: int
    safely_refused: int
    must_refuse: int
    refused: int
    wrong: int
    cosmetic: int
    crashed: int

    @classmethod
    def of(cls, outcomes: Sequence[Outcome]) -> "Tally":
        recoverable = [o.verdict for o in outcomes if not o.case.must_refuse]
        must_refuse = [o.verdict for o in outcomes if o.case.must_refuse]
        return cls(
            recoverable=len(recoverable),
            correct=recoverable.count("correct"),
            safely_refused=recoverable.count("refused"),
            must_refuse=len(must_refuse),
            refused=must_refuse.count("refused"),
            wrong=(recoverable + must_refuse).count("wrong"),
            cosmetic=sum(o.cosmetic for o in outcomes),
            crashed=(recoverable + must_refuse).count("crashed"),
        )

    @property
    def percent_correct(self) -> float:
        return 100 * self.correct / self.recoverable if self.recoverable else 100.0

    def __str__(self) -> str:
        return (
            f"recoverable correct {self.correct}/{self.recoverable} ({self.percent_correct:.1f}%), "
            f"safely refused {self.safely_refused}, "
            f"must-refuse refused {self.refused}/{self.must_refuse}, "
            f"WRONG {self.wrong} ({self.cosmetic} cosmetic), crashed {self.crashed}"
        )


def _grouped(outcomes: Sequence[Outcome], field: str) -> dict[str, list[Outcome]]:
    groups: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        groups.setdefault(getattr(outcome.case, field), []).append(outcome)
    return groups


def table(outcomes: Sequence[Outcome]) -> Iterator[str]:
    dialects = sorted(_grouped(outcomes, "dialect"))
    yield "Cells are correct/refused/WRONG, with crashes under WRONG. * marks must-refuse classes."
    yield f"{'':36}" + "".join(f"{dialect:>16}" for dialect in dialects)
    for name, group in {**_grouped(outcomes, "fault"), "all": outcomes}.items():
        tallies = {dialect: Tally.of(part) for dialect, part in _grouped(group, "dialect").items()}
        cells = {
            d: f"{t.correct}/{t.safely_refused + t.refused}/{t.wrong + t.crashed}"
            for d, t in tallies.items()
        }
        label = name + (" *" if all(o.case.must_refuse for o in group) else "")
        yield f"{label:36}" + "".join(f"{cells.get(dialect, '-'):>16}" for dialect in dialects)


def as_json(outcomes: Sequence[Outcome]) -> dict[str, object]:
    def by_dialect(group: Sequence[Outcome]) -> dict[str, object]:
        return {
            dialect: asdict(Tally.of(part)) for dialect, part in _grouped(group, "dialect").items()
        }

    return {
        "total": asdict(Tally.of(outcomes)),
        "dialects": by_dialect(outcomes),
        "classes": {name: by_dialect(group) for name, group in _grouped(outcomes, "fault").items()},
        "failures": {o.case.name: o.verdict for o in outcomes if not o.passed},
    }


def failure(outcome: Outcome) -> Iterator[str]:
    case = outcome.case
    yield f"##### {case.name}: {outcome.verdict}, exit {outcome.status} ({case.source})"
    yield case.reply.rstrip("\n")
    yield f"----- engine said: {outcome.output.strip()[:400]}"
    wanted = case.files if case.expect == "refuse" else case.expect
    for path in sorted(wanted.keys() | outcome.files.keys()) if outcome.verdict == "wrong" else ():
        want, got = (
            [ascii(x)[1:-1] for x in f.get(path, "").split("\n")] for f in (wanted, outcome.files)
        )
        yield from list(unified_diff(want, got, f"expected {path}", "actual", n=1, lineterm=""))[
            :30
        ]
