"""Fault classes, and the shapes of edit (one hunk, several, several files) they start from."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random

from .dialects import ALL
from .edits import Edit, Hunk, occurrences, old_side, positions, result
from .mining import Pool, anchored, with_context

# Both return None when their draw is unsuitable; the generator then draws again.
Shape = Callable[[Pool, Random], Edit | None]
Fault = Callable[[Edit, Random], Edit | None]


def one_hunk(pool: Pool, rng: Random) -> Edit | None:
    hunk = anchored(pool.change(rng), rng)
    return Edit((hunk,)) if hunk else None


@dataclass(frozen=True)
class FaultClass:
    name: str
    faults: tuple[Fault, ...] = ()
    dialects: tuple[str, ...] = ALL
    shape: Shape = one_hunk


def per_hunk(distort: Callable[[Hunk, Random], Hunk | None]) -> Fault:
    """Turns a distortion of one hunk into a fault that hits every hunk of an edit."""

    def fault(edit: Edit, rng: Random) -> Edit | None:
        hunks = tuple(filter(None, (distort(hunk, rng) for hunk in edit.hunks)))
        return replace(edit, hunks=hunks) if len(hunks) == len(edit.hunks) else None

    return fault


def several_hunks(pool: Pool, rng: Random) -> Edit | None:
    """Separate hunks in one file, each still unique once any other has been applied."""
    changes = rng.choice(pool.files(rng))
    picked = rng.sample(changes, min(len(changes), rng.choice((2, 3))))
    hunks = sorted(
        filter(None, (anchored(change, rng) for change in picked)), key=lambda h: h.start
    )
    if len(hunks) < 2 or any(
        a.start + len(old_side(a.truth)) >= b.start for a, b in itertools.pairwise(hunks)
    ):
        return None
    if any(
        occurrences(old_side(a.truth), result([b])) != 1 for a in hunks for b in hunks if a is not b
    ):
        return None
    return Edit(tuple(hunks))


def several_files(pool: Pool, rng: Random) -> Edit | None:
    files = pool.files(rng)
    picked = rng.sample(files, min(len(files), rng.choice((2, 3))))
    hunks = tuple(filter(None, (anchored(rng.choice(changes), rng) for changes in picked)))
    return Edit(hunks) if len(hunks) > 1 else None


def repeated_anchor(*context_sizes: int) -> Shape:
    """A hunk whose old text occurs verbatim earlier in the file, so the first match is wrong."""

    def shape(pool: Pool, rng: Random) -> Edit | None:
        hunk = with_context(pool.change(rng), rng.choice(context_sizes))
        if not hunk or len("".join(old := old_side(hunk.truth)).strip()) < 12:
            return None
        earlier = (at for at in positions(old, hunk.lines) if at + len(old) <= hunk.start)
        return (
            Edit((hunk,))
            if any(list(hunk.lines[at : at + len(old)]) == old for at in earlier)
            else None
        )

    return shape


def often(wanted: Callable[[Hunk], bool]) -> Shape:
    """One hunk, with those that satisfy a rare condition heavily favoured."""

    def shape(pool: Pool, rng: Random) -> Edit | None:
        edit = one_hunk(pool, rng)
        return edit if edit and (wanted(edit.hunks[0]) or rng.random() < 0.05) else None

    return shape
