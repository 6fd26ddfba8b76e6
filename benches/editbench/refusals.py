"""Edits that cannot be applied safely: an engine must refuse and change nothing."""

import re
from dataclasses import replace
from random import Random

from .edits import Edit, Hunk, Row, indent, occurrences, old_side, result
from .mining import Pool, anchored
from .shapes import per_hunk, several_files
from .syntax import CODE, code_only, comment_marker, well_formed

_PLACEHOLDERS = (
    "... rest unchanged", "... existing code ...", "rest of the function stays the same",
    "(remaining code unchanged)", "... (keep the existing implementation)", "rest of code ...",
)  # fmt: skip
_NAME = r"(?<!\w)(?:[a-z]+_[a-z_]+|[a-z]+[A-Z]\w+)(?!\w)"  # compound, so never a keyword
_NUMBER = r"(?<![\w.])\d+(?![\w.])"


def refuse(edit: Edit, rng: Random) -> Edit | None:
    return replace(edit, must_refuse=True)


@per_hunk
def no_hint(hunk: Hunk, rng: Random) -> Hunk | None:
    return replace(hunk, line_error=None)


@per_hunk
def near_miss(hunk: Hunk, rng: Random) -> Hunk | None:
    """The model believes a line it replaces holds another name or constant than it does."""
    if hunk.language not in CODE:
        return None
    code = code_only(hunk.lines, hunk.language)
    quoted = [row for row in hunk.truth if row.tag != "+"]
    removed = " ".join(code[hunk.start + i] for i, row in enumerate(quoted) if row.tag == "-")
    if not (tokens := re.findall(f"{_NAME}|{_NUMBER}", removed)):
        return None
    token = rng.choice(tokens)
    names = sorted(set(re.findall(_NAME, " ".join(code))) - set(re.findall(_NAME, repr(hunk.said))))
    if not token.isdigit() and not names:
        return None
    other = str(int(token) + rng.randint(1, 9)) if token.isdigit() else rng.choice(names)
    rows = [
        r if r.tag == " " else Row(r.tag, re.sub(rf"\b{token}\b", other, r.text)) for r in hunk.said
    ]
    return hunk.saying(rows) if occurrences(old_side(rows), hunk.lines) == 0 else None


@per_hunk
def breaks_syntax(hunk: Hunk, rng: Random) -> Hunk | None:
    """An added line loses a closing bracket. C is left out: its preprocessor can excuse that."""
    if hunk.language not in CODE or hunk.language == "c":
        return None
    code = code_only(result([hunk]), hunk.language)
    written = [(i, row) for i, row in enumerate(hunk.truth) if row.tag != "-"]
    closers = [
        (i, row.text, match.start())
        for offset, (i, row) in enumerate(written)
        for match in re.finditer(r"[])}]", code[hunk.start + offset])
        if row.tag == "+" and len(row.text.strip()) > 1
    ]
    if not closers:
        return None
    index, text, column = rng.choice(closers)
    broken = hunk.misquoting(index, text[:column] + text[column + 1 :])
    return (
        None if well_formed(result([replace(broken, truth=broken.said)]), hunk.language) else broken
    )


def placeholder(pool: Pool, rng: Random) -> Edit | None:
    """A real change, then a comment standing in for the code below it. Brackets balance."""
    change = pool.change(rng)
    end = change.start + len(old_side(change.truth))
    skipped = change.lines[end : end + rng.randint(5, 12)]
    if change.language not in CODE or not skipped or not skipped[0]:
        return None
    if (
        sum(
            bool(line.strip())
            for line in code_only(change.lines, change.language)[end:][: len(skipped)]
        )
        < 5
    ):
        return None
    note = f"{indent(skipped[0])}{comment_marker(change.language)} {rng.choice(_PLACEHOLDERS)}"
    hunk = anchored(
        replace(change, truth=(*change.truth, *(Row("-", t) for t in skipped), Row("+", note))), rng
    )
    return Edit((hunk,), must_refuse=True) if hunk else None


def last_part_fails(pool: Pool, rng: Random) -> Edit | None:
    """Sound edits to several files, except that the last quotes an unrelated project."""
    if not (edit := several_files(pool, rng)):
        return None
    *good, last = edit.hunks
    foreign = anchored(rng.choice(rng.choice(pool.files(rng, [last.language]))), rng)
    if (
        not foreign
        or foreign.package == last.package
        or not any(row.tag == "-" for row in foreign.said)
    ):
        return None
    known = {line.strip() for hunk in edit.hunks for line in hunk.lines}
    if any(len(line.strip()) > 3 and line.strip() in known for line in old_side(foreign.said)):
        return None
    return Edit((*good, last.saying(foreign.said)), must_refuse=True)
