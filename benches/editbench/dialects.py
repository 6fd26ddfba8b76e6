"""Writes a logical edit the way a model would in each reply format."""

import json
from collections.abc import Callable, Sequence

from .edits import Hunk, new_side, old_side, unix_text


def by_file(hunks: Sequence[Hunk]) -> dict[str, list[Hunk]]:
    return {
        path: [h for h in hunks if h.path == path] for path in dict.fromkeys(h.path for h in hunks)
    }


def _search_replace(hunks: Sequence[Hunk]) -> str:
    return "\n".join(
        unix_text(
            [
                h.path,
                "<<<<<<< SEARCH",
                *old_side(h.said),
                "=======",
                *new_side(h.said),
                ">>>>>>> REPLACE",
            ]
        )
        for h in hunks
    )


def _apply_patch(hunks: Sequence[Hunk]) -> str:
    out = ["*** Begin Patch"]
    for path, group in by_file(hunks).items():
        out.append(f"*** Update File: {path}")
        for hunk in group:
            out += ["@@", *(tag + text for tag, text in hunk.said)]
    return unix_text([*out, "*** End Patch"])


def _udiff(hunks: Sequence[Hunk]) -> str:
    out: list[str] = []
    for path, group in by_file(hunks).items():
        out += [f"--- a/{path}", f"+++ b/{path}"]
        for hunk in group:
            out += [_hunk_header(hunk, group), *(tag + text for tag, text in hunk.said)]
    return unix_text(out)


def _hunk_header(hunk: Hunk, group: Sequence[Hunk]) -> str:
    if hunk.line_error is None:
        return "@@ ... @@"
    start = hunk.start + 1 + hunk.line_error
    growth = sum(
        len(new_side(h.truth)) - len(old_side(h.truth)) for h in group if h.start < hunk.start
    )
    old = len(old_side(hunk.said)) + hunk.count_error[0]
    new = len(new_side(hunk.said)) + hunk.count_error[1]
    return f"@@ -{start},{old} +{start + growth},{new} @@"


def _json(hunks: Sequence[Hunk]) -> str:
    calls = [
        {
            "path": h.path,
            "old_string": "\n".join(old_side(h.said)),
            "new_string": "\n".join(new_side(h.said)),
        }
        for h in hunks
    ]
    return json.dumps(calls if len(calls) > 1 else calls[0], ensure_ascii=False) + "\n"


RENDERERS: dict[str, Callable[[Sequence[Hunk]], str]] = {
    "search_replace": _search_replace,
    "apply_patch": _apply_patch,
    "udiff": _udiff,
    "json": _json,
}
ALL = tuple(RENDERERS)
TWO_SIDED = ("search_replace", "json")  # the dialects that quote old and new text separately
