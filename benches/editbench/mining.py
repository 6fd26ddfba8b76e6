"""Diffs pairs of releases and draws real hunks from the differences."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from random import Random
from typing import NamedTuple

from .edits import Hunk, Lines, Row, occurrences, old_side
from .releases import Pair, read_release
from .syntax import language_of

MAX_FILE_BYTES = 50_000
MAX_ROWS = 24
JOIN_GAP = 3  # changes this close together form one hunk
_ODD_BYTES = re.compile("[\x00-\x08\x0b-\x1f\x85\u2028\u2029\ufeff]")
_LOOKS_LIKE_MARKUP = re.compile(r"\s*(```|[<=>]{5}|\*\*\* |@@)")
# How often each language is drawn.
_WEIGHTS = {
    "python": 5,
    "rust": 5,
    "js": 3,
    "ts": 2,
    "go": 3,
    "c": 2,
    "yaml": 1,
    "markdown": 1,
    "make": 1,
}


class Pool:
    """Real changes without context, grouped so that no big package or file dominates."""

    def __init__(self, pairs: Iterable[Pair]) -> None:
        self._files: dict[str, dict[str, list[list[Hunk]]]] = defaultdict(lambda: defaultdict(list))
        for pair in pairs:
            old, new = read_release(pair.client, pair.old), read_release(pair.client, pair.new)
            for path in sorted(old.keys() & new.keys()):
                language = language_of(path)
                if language not in pair.languages.split() or old[path] == new[path]:
                    continue
                if _is_generated(path) or not (before := _lines(old[path])):
                    continue
                empty = Hunk(pair.old, path, language, before, 0, (), ())
                if (after := _lines(new[path])) and (changes := list(_changes(empty, after))):
                    self._files[language][pair.old].append(changes)

    def files(self, rng: Random, languages: Collection[str] = _WEIGHTS) -> list[list[Hunk]]:
        """The changed files of one package in one language."""
        names = sorted(name for name in self._files if name in languages)
        language = rng.choices(names, [_WEIGHTS[name] for name in names])[0]
        return rng.choice(list(self._files[language].values()))

    def change(self, rng: Random) -> Hunk:
        return rng.choice(rng.choice(self.files(rng)))


class File(NamedTuple):
    package: str
    path: str
    lines: Lines


def whole_files(pairs: Iterable[Pair]) -> dict[str, list[File]]:
    """The files of the newer releases, by language."""
    files: dict[str, list[File]] = defaultdict(list)
    for pair in pairs:
        for path, data in sorted(read_release(pair.client, pair.new).items()):
            language = language_of(path)
            if language and not _is_generated(path) and (lines := _lines(data)):
                files[language].append(File(pair.new, path, lines))
    return files


def with_context(change: Hunk, size: int) -> Hunk | None:
    """Adds `size` lines on both sides, unless that makes an unnatural or unquotable hunk."""
    start, end = max(change.start - size, 0), change.start + len(old_side(change.truth))
    above, below = change.lines[start : change.start], change.lines[end : end + size]
    rows = (*(Row(" ", t) for t in above), *change.truth, *(Row(" ", t) for t in below))
    old = old_side(rows)
    if not old or not old[0].strip() or not old[-1].strip():
        return None
    if any(_LOOKS_LIKE_MARKUP.match(text) or text != text.rstrip() for _, text in rows):
        return None
    return replace(change, start=start, truth=rows, said=rows)


def anchored(change: Hunk, rng: Random) -> Hunk | None:
    """Adds enough context for the hunk to fit in one place only."""
    for size in range(rng.choice((1, 2, 3, 3)), 6):
        hunk = with_context(change, size)
        if hunk and occurrences(old := old_side(hunk.truth), hunk.lines) == 1 and len(old) > 1:
            return hunk
    return None


def _is_generated(path: str) -> bool:
    return bool({"dist", "umd"} & set(path.split("/"))) or ".min." in path


def _lines(data: bytes) -> Lines:
    """Splits a plain UTF-8, LF-terminated file; anything else gives no lines."""
    text = data.decode(errors="replace")
    if len(data) > MAX_FILE_BYTES or "\ufffd" in text or _ODD_BYTES.search(text):
        return ()
    return tuple(text[:-1].split("\n")) if text.endswith("\n") else ()


def _changes(empty: Hunk, after: Lines) -> Iterator[Hunk]:
    before = empty.lines
    spans: list[list[tuple[str, int, int, int, int]]] = [[]]
    for op in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        start, end = op[1:3]
        if op[0] == "equal" and (end - start > JOIN_GAP or start == 0 or end == len(before)):
            spans.append([])
        else:
            spans[-1].append(op)
    for span in filter(None, spans):
        rows: list[Row] = []
        for kind, start, end, new_start, new_end in span:
            rows += [Row(" " if kind == "equal" else "-", text) for text in before[start:end]]
            if kind != "equal":
                rows += [Row("+", text) for text in after[new_start:new_end]]
        removed, added = ("".join(r.text.strip() for r in rows if r.tag == tag) for tag in "-+")
        if len(rows) <= MAX_ROWS and removed != added and max(len(r.text) for r in rows) <= 160:
            yield replace(empty, start=span[0][1], truth=tuple(rows), said=tuple(rows))
