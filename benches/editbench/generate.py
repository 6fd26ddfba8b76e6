"""Builds a suite's cases, the same ones every time."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from .cases import Case
from .dialects import RENDERERS, by_file
from .edits import Edit, result
from .mining import Pool
from .releases import Pair
from .shapes import FaultClass
from .syntax import well_formed

MAX_DRAWS = 200_000


@dataclass(frozen=True)
class Suite:
    name: str
    seed: int
    edits_per_class: int
    pairs: tuple[Pair, ...]
    classes: tuple[FaultClass, ...]
    # Files with a hunk that balances its brackets yet adds an error under tree-sitter.
    excluded: frozenset[str] = frozenset()


def generate(suite: Suite) -> Iterator[Case]:
    pool = Pool(suite.pairs)
    for fault_class in suite.classes:
        for number, edit in enumerate(_edits(suite, fault_class, pool)):
            files = by_file(edit.hunks)
            before = {path: edit.encode(hunks[0].lines) for path, hunks in files.items()}
            after = {path: edit.encode(result(hunks)) for path, hunks in files.items()}
            for dialect in fault_class.dialects:
                yield Case(
                    name=f"{fault_class.name}/{number}/{dialect}",
                    source=" ".join(
                        [edit.hunks[0].package, *(f"{h.path}:{h.start + 1}" for h in edit.hunks)]
                    ),
                    files=before,
                    reply=edit.deliver(dialect, RENDERERS[dialect](edit.hunks)),
                    expect="refuse" if edit.must_refuse else after,
                    fault=fault_class.name,
                    dialect=dialect,
                    noop_ok=edit.noop_ok,
                )


def _edits(suite: Suite, fault_class: FaultClass, pool: Pool) -> Iterator[Edit]:
    rng = Random(f"{suite.seed}/{fault_class.name}")
    edits: dict[tuple[str, int], Edit] = {}
    for _ in range(MAX_DRAWS):
        edit = fault_class.shape(pool, rng)
        for fault in fault_class.faults:
            edit = edit and fault(edit, rng)
        if edit and _stays_valid(edit, suite):
            hunk = edit.hunks[0]
            edits.setdefault((hunk.path, hunk.start // 10), edit)  # one edit per neighbourhood
        if len(edits) == suite.edits_per_class:
            return iter(edits.values())
    raise SystemExit(f"only {len(edits)} hunks suit the class {fault_class.name}")


def _stays_valid(edit: Edit, suite: Suite) -> bool:
    """A hunk cut out of a larger change must not trip a parse gate by accident."""
    if any(hunk.path in suite.excluded for hunk in edit.hunks):
        return False
    return all(
        well_formed(lines, hunks[0].language)
        for hunks in by_file(edit.hunks).values()
        for lines in (hunks[0].lines, result(hunks), *(result([hunk]) for hunk in hunks))
    )
