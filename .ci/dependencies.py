"""Fails if a crate depends, however indirectly, on more than docs/architecture.md allows."""

import subprocess
import sys
from pathlib import Path

BELOW_ORCHESTRATE = "agent context edit files llm sandbox syntax tools verify"
MAY_USE = {
    "files": "",
    "syntax": "",
    "llm": "",
    "sandbox": "files",
    "edit": "files syntax",
    "context": "files syntax",
    "tools": "context edit files sandbox syntax",
    "verify": "files sandbox syntax",
    "agent": "llm tools",
    "orchestrate": BELOW_ORCHESTRATE,
    "eval": f"{BELOW_ORCHESTRATE} orchestrate",
    "review": f"{BELOW_ORCHESTRATE} orchestrate",
    "serve": f"{BELOW_ORCHESTRATE} orchestrate eval review",
}

TERMINALS = "anstream clap indicatif rustyline"
HTTP = "hyper reqwest"
NEVER = {
    "files": f"tokio tree-sitter {HTTP}",
    "syntax": f"tokio {HTTP}",
    "llm": "tree-sitter",
    "sandbox": f"tree-sitter {HTTP}",
    "edit": f"tokio {HTTP}",
    "context": f"tokio {HTTP}",
    "verify": HTTP,
    "agent": f"tree-sitter {HTTP}",
}

# What a user who picks these packages and features is promised not to compile.
SELECTIONS = {
    "--package jig-agent --package jig-llm --package jig-tools": "candle-core tree-sitter",
    "--package jig-edit --no-default-features": "cc tree-sitter",
}


def compiled(selection: str) -> set[str]:
    tree = "cargo tree --locked --edges normal,build --prefix none"
    listing = subprocess.check_output(f"{tree} {selection}".split(), text=True)
    return {line.split()[0] for line in listing.splitlines() if line}


def main() -> int:
    crates = sorted(manifest.parent.name for manifest in Path("crates").glob("*/Cargo.toml"))
    forbidden = dict(SELECTIONS)
    for crate in crates:
        allowed = [crate, *MAY_USE.get(crate, "").split()]
        names = [f"jig-{other}" for other in crates if other not in allowed]
        names += [TERMINALS, NEVER.get(crate, ""), "" if crate == "llm" else "candle-core"]
        forbidden[f"--package jig-{crate} --all-features"] = " ".join(names)
    faults = [
        f"{selection} brings in {name}"
        for selection, names in forbidden.items()
        for name in sorted(compiled(selection) & set(names.split()))
    ]
    print("\n".join(faults) or f"{len(crates)} crates keep within their bounds")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
