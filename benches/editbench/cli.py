"""The command line."""

import argparse
import hashlib
import json
import os
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import cases, peers, report
from .engines import ENGINES
from .generate import Suite, generate
from .releases import cache_dir
from .scoring import run_case
from .timing import failure_times


def main(suite: Suite, argv: Sequence[str]) -> int:
    args = _parser().parse_args(argv)
    sources = sorted(Path(__file__).parent.glob("*.py"))
    version = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]
    cached = cache_dir() / f"{suite.name}-{version}.jsonl"
    if args.command == "setup-peers":
        peers.install()
    elif args.command == "time-failure":
        print(f"{args.engine}:", "; ".join(failure_times(ENGINES[args.engine]())))
    elif args.command == "generate":
        _generate(suite, args.out / f"{suite.name}.jsonl" if args.out else cached)
    else:
        if not args.cases and not cached.exists():
            _generate(suite, cached)
        return _run(args, args.cases or cached, args.cases.stem if args.cases else suite.name)
    return 0


def _generate(suite: Suite, path: Path) -> None:
    made = list(generate(suite))
    cases.save(made, path)
    digest = hashlib.sha256(path.read_bytes()).hexdigest()[:12]
    print(f"{len(made)} cases, sha256 {digest}, in {path}", file=sys.stderr)


def _run(args: argparse.Namespace, path: Path, label: str) -> int:
    engine = ENGINES[args.engine]()
    chosen = [case for case in cases.load(path) if engine.accepts(case) and args.only in case.name]
    if not chosen:
        raise SystemExit(f"no case to run with {args.engine}")
    started = time.perf_counter()
    with ThreadPoolExecutor(args.jobs) as pool:
        outcomes = list(pool.map(lambda case: run_case(engine, case), chosen))
    tally = report.Tally.of(outcomes)
    summary = f"{args.engine} on {label}: {tally}, {time.perf_counter() - started:.1f} s"
    if args.json:
        print(json.dumps({"summary": summary, **report.as_json(outcomes)}))
    else:
        for outcome in outcomes:
            if args.show_failures and not outcome.passed:
                print(*report.failure(outcome), "", sep="\n")
        print(*report.table(outcomes), summary, sep="\n")
    too_wrong = args.max_wrong is not None and tally.wrong + tally.crashed > args.max_wrong
    return int(too_wrong or tally.percent_correct < args.min_correct)


def _percent(text: str) -> float:
    value = float(text)
    return value * 100 if value <= 1 else value


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="editbench", description="Scores engines that apply model-written edits."
    )
    add = parser.add_subparsers(dest="command", required=True).add_parser
    add("generate", help="build the cases").add_argument(
        "--out", type=Path, help="folder (default: the cache)"
    )
    add("setup-peers", help="install the peer engines into the cache")
    add("time-failure", help="time a miss in a large file").add_argument(
        "--engine", choices=ENGINES, required=True
    )
    option = add("run", help="score an engine, generating the cases if needed").add_argument
    option("--engine", choices=ENGINES, required=True)
    option(
        "--cases", type=Path, metavar="FILE", help="run these cases instead of the generated ones"
    )
    option("--only", default="", metavar="TEXT", help="run the cases whose name contains TEXT")
    option("--jobs", type=int, default=os.cpu_count())
    option("--json", action="store_true", help="print the results as one JSON object")
    option("--show-failures", action="store_true", help="print each miss with its reply and a diff")
    option(
        "--min-correct",
        type=_percent,
        default=0,
        metavar="X",
        help="least share recovered: 95 or 0.95",
    )
    option("--max-wrong", type=int, metavar="N", help="most wrong or crashed cases allowed")
    return parser
