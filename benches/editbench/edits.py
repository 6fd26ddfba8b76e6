"""A logical edit: what really changes in a file, and what the model says about it."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

Lines = tuple[str, ...]
_PLAIN = str.maketrans("‘’“”–—", "''\"\"--")


class Row(NamedTuple):
    tag: str  # " " kept, "-" removed, "+" added
    text: str


@dataclass(frozen=True)
class Hunk:
    package: str
    path: str
    language: str
    lines: Lines  # the whole file, before the edit
    start: int  # index in `lines` of the first row
    truth: tuple[Row, ...]  # decides the expected result
    said: tuple[Row, ...]  # goes into the reply; this is what faults distort
    line_error: int | None = 0  # added to a diff's line numbers; None leaves them out
    count_error: tuple[int, int] = (0, 0)

    def saying(self, rows: Iterable[Row]) -> "Hunk":
        return replace(self, said=tuple(rows))

    def misquoting(self, index: int, text: str) -> "Hunk":
        return self.saying(
            r._replace(text=text) if i == index else r for i, r in enumerate(self.said)
        )

    def with_file_line(self, index: int, text: str) -> "Hunk":
        """Changes, in the file only, the line that row `index` quotes."""
        at = self.start + len(old_side(self.truth[:index]))
        return replace(self, lines=(*self.lines[:at], text, *self.lines[at + 1 :]))


def unix_text(lines: Sequence[str]) -> str:
    return "".join(line + "\n" for line in lines)


@dataclass(frozen=True)
class Edit:
    hunks: tuple[Hunk, ...]
    must_refuse: bool = False
    noop_ok: bool = False  # reporting success while changing nothing also counts as refusing
    encode: Callable[[Sequence[str]], str] = unix_text  # lines -> file contents
    deliver: Callable[[str, str], str] = lambda dialect, reply: reply


def old_side(rows: Iterable[Row]) -> list[str]:
    return [row.text for row in rows if row.tag != "+"]


def new_side(rows: Iterable[Row]) -> list[str]:
    return [row.text for row in rows if row.tag != "-"]


def indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def result(hunks: Sequence[Hunk]) -> Lines:
    """Applies one file's hunks. Kept lines come from the file, never from the reply."""
    lines = list(hunks[0].lines)
    for hunk in sorted(hunks, key=lambda h: -h.start):
        at = hunk.start
        for tag, text in hunk.truth:
            if tag == "-":
                del lines[at]
                continue
            if tag == "+":
                lines.insert(at, text)
            at += 1
    return tuple(lines)


def occurrences(anchor: Iterable[str], lines: Iterable[str]) -> int:
    """Counts matches, overlapping ones too, ignoring all whitespace and typography."""
    needle, haystack = ("".join("".join(x).translate(_PLAIN).split()) for x in (anchor, lines))
    return len(re.findall(f"(?={re.escape(needle)})", haystack))


def positions(anchor: Sequence[str | None], lines: Lines) -> list[int]:
    """Finds whole-line matches ignoring indentation. None matches any line."""
    known = [(i, text.strip()) for i, text in enumerate(anchor) if text is not None]
    starts = range(len(lines) - len(anchor) + 1)
    return [at for at in starts if all(lines[at + i].strip() == text for i, text in known)]


def outer_context(hunk: Hunk) -> list[int]:
    """Indexes of rows safe to misquote: distinct, non-blank, outside the changed span."""
    changed = [i for i, row in enumerate(hunk.said) if row.tag != " "]
    texts = [row.text.strip() for row in hunk.said]
    outside = [*range(changed[0]), *range(changed[-1] + 1, len(texts))]
    return [i for i in outside if texts[i] and texts.count(texts[i]) == 1]
