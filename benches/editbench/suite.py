"""The development suite: which releases, which fault classes."""

from . import faults, refusals
from .dialects import TWO_SIDED
from .edits import old_side
from .generate import Suite
from .releases import Pair
from .shapes import FaultClass, often, repeated_anchor, several_files, several_hunks

PAIRS = (
    Pair("pip", "click==8.0.4", "click==8.1.8", "python"),
    Pair("pip", "requests==2.28.0", "requests==2.32.3", "python"),
    Pair("pip", "rich==12.6.0", "rich==13.9.4", "python"),
    Pair("pip", "flask==2.2.0", "flask==3.0.3", "python"),
    Pair("pip", "ansible-core==2.15.0", "ansible-core==2.17.0", "yaml"),
    Pair("cargo", "serde_json@1.0.90", "serde_json@1.0.133", "rust markdown"),
    Pair("cargo", "anyhow@1.0.60", "anyhow@1.0.95", "rust yaml"),
    Pair("cargo", "clap_builder@4.3.0", "clap_builder@4.5.20", "rust"),
    Pair("cargo", "bytes@1.2.0", "bytes@1.9.0", "rust yaml"),
    Pair("cargo", "libgit2-sys@0.15.2+1.6.4", "libgit2-sys@0.17.0+1.8.1", "c"),
    Pair("cargo", "lz4-sys@1.9.2", "lz4-sys@1.9.4", "c make"),
    Pair("npm", "express@4.17.1", "express@4.21.2", "js"),
    Pair("npm", "fastify@4.10.0", "fastify@4.28.0", "js markdown"),
    Pair("npm", "rxjs@7.0.0", "rxjs@7.8.1", "ts"),
    Pair("npm", "immer@9.0.0", "immer@9.0.21", "ts"),
    # Debian 12 ships two major versions of these Go modules side by side.
    Pair("apt", "golang-gopkg-yaml.v2-dev=2.4.0-4", "golang-gopkg-yaml.v3-dev=3.0.1-3", "go"),
    Pair(
        "apt",
        "golang-github-urfave-cli-dev=1.22.9-2",
        "golang-github-urfave-cli-v2-dev=2.3.0-2",
        "go",
    ),
)
EXCLUDED = frozenset({"src/types/types-external.ts"})

AT_TOP = often(lambda hunk: hunk.start == 0)
AT_BOTTOM = often(lambda hunk: hunk.start + len(old_side(hunk.truth)) == len(hunk.lines))

CLASSES = (
    FaultClass("clean"),
    FaultClass("multi_file", shape=several_files),
    FaultClass("dedented", (faults.dedented,)),
    FaultClass("over_indented", (faults.over_indented,)),
    FaultClass("first_indent_lost", (faults.first_indent_lost,), TWO_SIDED),
    FaultClass("tabs_vs_spaces", (faults.tabs_vs_spaces,)),
    FaultClass("indent_unit", (faults.indent_unit,)),
    FaultClass("trailing_space", (faults.trailing_space,)),
    FaultClass("crlf", (faults.crlf,)),
    FaultClass("bom", (faults.bom,), shape=AT_TOP),
    FaultClass("no_final_newline", (faults.no_final_newline,), shape=AT_BOTTOM),
    FaultClass("typographic", (faults.typographic,)),
    FaultClass("gutters", (faults.gutters,), TWO_SIDED),
    FaultClass("blank_line", (faults.blank_line,)),
    FaultClass("comment_drift", (faults.comment_drift,)),
    FaultClass("stale_numbers", (faults.stale_numbers,), ("udiff",)),
    FaultClass("wrong_counts", (faults.wrong_counts,), ("udiff",)),
    FaultClass("hinted_duplicate", (), ("udiff",), repeated_anchor(1, 2, 3)),
    FaultClass("out_of_order", (faults.out_of_order,), shape=several_hunks),
    FaultClass("double_escaped", (faults.double_escaped,), ("json",)),
    FaultClass("prose", (faults.prose,)),
    FaultClass("ambiguous", (refusals.no_hint, refusals.refuse), shape=repeated_anchor(0, 1, 2)),
    FaultClass("near_miss", (refusals.near_miss, refusals.refuse)),
    FaultClass("breaks_syntax", (refusals.breaks_syntax, refusals.refuse)),
    FaultClass("placeholder", shape=refusals.placeholder),
    FaultClass("last_part_fails", shape=refusals.last_part_fails),
)

DEV = Suite("dev", seed=1, edits_per_class=17, pairs=PAIRS, classes=CLASSES, excluded=EXCLUDED)
