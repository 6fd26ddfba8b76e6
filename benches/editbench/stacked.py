"""A suite in which every edit has two of another suite's faults."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from .generate import Suite
from .shapes import FaultClass, one_hunk

# A pair takes its classes from two stages, in this order, so that the second fault finds what it
# needs and leaves the first in place. Those of one stage would undo or hide each other. Classes
# about a repeated anchor are left out, since a second fault can change which copy fits best.
_STAGES = (
    "multi_file out_of_order",
    "near_miss breaks_syntax placeholder",
    "comment_drift",
    "trailing_space typographic",
    "dedented over_indented tabs_vs_spaces indent_unit",
    "blank_line",  # from here on, the reply's rows no longer line up with the true ones
    "first_indent_lost",
    "gutters",
    "double_escaped",
    "stale_numbers",
    "wrong_counts",
    "no_final_newline",
    "crlf",
    "bom",
    "prose",
)


def stacked(suite: Suite) -> Suite:
    classes = tuple(_pairs(suite.classes))
    return replace(suite, name=f"{suite.name}-stacked", edits_per_class=3, classes=classes)


def _pairs(classes: Sequence[FaultClass]) -> Iterator[FaultClass]:
    """Every pair that shares a dialect, and needs no more than one special shape of edit."""
    named = {fault_class.name: fault_class for fault_class in classes}
    stages = [[named[name] for name in stage.split()] for stage in _STAGES]
    for earlier, later in itertools.combinations(stages, 2):
        for a, b in itertools.product(earlier, later):
            dialects = tuple(dialect for dialect in a.dialects if dialect in b.dialects)
            if dialects and one_hunk in (a.shape, b.shape):
                shape = b.shape if a.shape is one_hunk else a.shape
                yield FaultClass(f"{a.name}+{b.name}", a.faults + b.faults, dialects, shape)
