"""Mistakes that leave the model's intent clear: an engine should recover from these."""

import itertools
import re
from collections.abc import Callable
from dataclasses import replace
from random import Random

from .edits import Edit, Hunk, Row, indent, new_side, old_side, outer_context, positions
from .shapes import per_hunk
from .syntax import CODE, is_comment

_GUTTERS = ("{} | ", "{}: ", "{:>6}\t", "{:>6}→")
_REWORDINGS = {
    "the": "a",
    "a": "the",
    "if": "when",
    "is": "was",
    "this": "the",
    "and": "&",
    "to": "for",
}


def _indents(hunk: Hunk, tags: str = " -+") -> set[str]:
    return {indent(row.text) for row in hunk.said if row.text and row.tag in tags}


def _unit(hunk: Hunk) -> str | None:
    """The file's indentation step, if the hunk uses whole steps only."""
    widths = [indent(line) for line in hunk.lines if line.strip()]
    steps = [b[len(a) :] for a, b in itertools.pairwise(widths) if b.startswith(a) and a != b]
    unit = max(("\t", "    ", "  "), key=steps.count)
    return unit if unit in steps and not any(i.replace(unit, "") for i in _indents(hunk)) else None


def _reindented(hunk: Hunk, change: Callable[[str], str]) -> Hunk | None:
    """Only hunks that add indented text show whether an engine repairs indentation."""
    if not any(_indents(hunk, "+")) or hunk.language == "markdown":
        return None
    return hunk.saying(
        Row(tag, text and change(indent(text)) + text.lstrip()) for tag, text in hunk.said
    )


def _two_sides(hunk: Hunk, old: list[str], new: list[str]) -> Hunk:
    return hunk.saying([*(Row("-", text) for text in old), *(Row("+", text) for text in new)])


@per_hunk
def dedented(hunk: Hunk, rng: Random) -> Hunk | None:
    margin = min(map(len, _indents(hunk)))
    return _reindented(hunk, lambda i: i[margin:]) if margin and _unit(hunk) else None


@per_hunk
def over_indented(hunk: Hunk, rng: Random) -> Hunk | None:
    unit = _unit(hunk)
    return _reindented(hunk, lambda i: unit + i) if unit else None


@per_hunk
def first_indent_lost(hunk: Hunk, rng: Random) -> Hunk | None:
    old, new = old_side(hunk.said), new_side(hunk.said)
    # A second indented line shows that only the first one slipped.
    if hunk.said[0].tag != " " or not indent(old[0]) or not any(map(indent, old[1:])):
        return None
    return _two_sides(hunk, [old[0].lstrip(), *old[1:]], [new[0].lstrip(), *new[1:]])


@per_hunk
def tabs_vs_spaces(hunk: Hunk, rng: Random) -> Hunk | None:
    unit = _unit(hunk)
    if not unit or not any(_indents(hunk, " -")) or (unit != "\t" and rng.random() > 0.1):
        return None
    return _reindented(hunk, lambda i: i.replace(unit, "    " if unit == "\t" else "\t"))


@per_hunk
def indent_unit(hunk: Hunk, rng: Random) -> Hunk | None:
    unit = _unit(hunk)
    if (
        not unit or unit == "\t" or len(_indents(hunk, " -")) < 2
    ):  # two depths tell scale from shift
        return None
    return _reindented(hunk, lambda i: i.replace(unit, " " * (6 - len(unit))))


@per_hunk
def trailing_space(hunk: Hunk, rng: Random) -> Hunk | None:
    """Either the file or the reply has it, on a kept or a removed line."""
    rows = outer_context(hunk) + [
        i for i, row in enumerate(hunk.said[:-1]) if row.tag == "-" and row.text
    ]
    if not rows or hunk.truth[index := rng.choice(rows)].text.endswith("\\"):
        return None
    if rng.random() < 0.5:
        return hunk.with_file_line(index, hunk.truth[index].text + "  ")
    return hunk.misquoting(index, hunk.said[index].text + " ")


@per_hunk
def typographic(hunk: Hunk, rng: Random) -> Hunk | None:
    """Prose in a kept line has curly quotes or dashes in the file, or only in the reply."""

    def curl(text: str) -> str:
        text = re.sub(r'"([^"]+)"', r"“\1”", re.sub(r"(?<=\w)'(?=\w)", "’", text))
        return re.sub(r"(?<=\w) - (?=\w)", " – ", text)

    for index in outer_context(hunk):
        text = hunk.truth[index].text
        if (hunk.language == "markdown" or is_comment(text, hunk.language)) and curl(text) != text:
            if rng.random() < 0.7:
                return hunk.with_file_line(index, curl(text))
            return hunk.misquoting(index, curl(hunk.said[index].text))
    return None


@per_hunk
def gutters(hunk: Hunk, rng: Random) -> Hunk | None:
    style = rng.choice(_GUTTERS)

    def numbered(lines: list[str]) -> list[str]:
        return [style.format(number) + line for number, line in enumerate(lines, hunk.start + 1)]

    new = new_side(hunk.said)
    return _two_sides(
        hunk, numbered(old_side(hunk.said)), numbered(new) if rng.random() < 0.5 else new
    )


@per_hunk
def blank_line(hunk: Hunk, rng: Random) -> Hunk | None:
    """Only between two kept lines, so the place of every added line stays certain."""
    rows, context = hunk.said, outer_context(hunk)
    gap = rng.choice((1, 2, 2))
    for i in context:
        if gap == 1 and i + 1 in context and rng.random() < 0.1:
            return hunk.saying([*rows[: i + 1], Row(" ", ""), *rows[i + 1 :]])
        if gap == 2 and i + 2 in context and rows[i + 1] == Row(" ", ""):
            return hunk.saying([*rows[: i + 1], *rows[i + 2 :]])
    return None


@per_hunk
def comment_drift(hunk: Hunk, rng: Random) -> Hunk | None:
    """One small word of a kept comment is wrong; the other lines still fix the place."""
    for index in outer_context(hunk):
        text = hunk.said[index].text
        word = re.search(rf"(?<= )({'|'.join(_REWORDINGS)})(?= )", text)
        if (
            hunk.language not in CODE
            or not is_comment(text, hunk.language)
            or not word
            or len(text.split()) < 6
        ):
            continue
        rest = [
            None if i == index else row.text for i, row in enumerate(hunk.truth) if row.tag != "+"
        ]
        if (
            sum(len((line or "").strip()) > 8 for line in rest) >= 3
            and len(positions(rest, hunk.lines)) == 1
        ):
            return hunk.misquoting(
                index, text[: word.start()] + _REWORDINGS[word[0]] + text[word.end() :]
            )
    return None


@per_hunk
def stale_numbers(hunk: Hunk, rng: Random) -> Hunk | None:
    error = rng.choice((-1, 1)) * rng.randint(3, 60)
    return replace(hunk, line_error=error) if hunk.start > 0 and hunk.start + error > 0 else None


@per_hunk
def wrong_counts(hunk: Hunk, rng: Random) -> Hunk | None:
    if rng.random() < 0.25:
        return replace(hunk, line_error=None)
    return replace(hunk, count_error=(rng.choice((-1, 1, 2)), rng.choice((-1, 0, 1))))


@per_hunk
def double_escaped(hunk: Hunk, rng: Random) -> Hunk | None:
    if any("\\" in row.text for row in hunk.said):  # a real backslash would make it ambiguous
        return None
    old, new = ("\\n".join(side(hunk.said)).replace("\t", "\\t") for side in (old_side, new_side))
    return _two_sides(hunk, [old], [new])


def crlf(edit: Edit, rng: Random) -> Edit | None:
    return replace(edit, encode=lambda lines: edit.encode(lines).replace("\n", "\r\n"))


def bom(edit: Edit, rng: Random) -> Edit | None:
    if any(hunk.language == "make" or hunk.lines[0].startswith("#!") for hunk in edit.hunks):
        return None
    return replace(edit, encode=lambda lines: "\ufeff" + edit.encode(lines))


def no_final_newline(edit: Edit, rng: Random) -> Edit | None:
    if any(hunk.truth[-1].tag != " " or not hunk.lines[-1] for hunk in edit.hunks):
        return None  # a changed last line would leave the ending open to taste
    return replace(edit, encode=lambda lines: edit.encode(lines).removesuffix("\n"))


def out_of_order(edit: Edit, rng: Random) -> Edit | None:
    return replace(edit, hunks=edit.hunks[::-1])


def prose(edit: Edit, rng: Random) -> Edit | None:
    path, language = edit.hunks[0].path, edit.hunks[0].language
    opening = rng.choice(
        (f"The problem is in `{path}`. Here is the fix:", "Plan:\n- find the spot\n- patch it")
    )
    closing = rng.choice(
        ("That should do it.", "What changed:\n\n- one small update\n- nothing else")
    )

    def deliver(dialect: str, reply: str) -> str:
        if dialect == "search_replace":
            block = reply.replace("<<<<<<< SEARCH", f"```{language}\n<<<<<<< SEARCH")
            block = block.replace(">>>>>>> REPLACE", ">>>>>>> REPLACE\n```")
        else:
            block = f"```{'json' if dialect == 'json' else 'diff'}\n{reply}```\n"
        return f"{opening}\n\n{block}\n{closing}\n"

    return replace(edit, deliver=deliver)
