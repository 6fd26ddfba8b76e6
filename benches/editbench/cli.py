"""The command line."""

import argparse
import hashlib
import json
import os
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import get_args

from . import cases, gate_report, peers, report
from .engines import ENGINES
from .gate_cases import gate_cases
from .generate import Suite, generate
from .releases import Client, cache_dir
from .scoring import Outcome, run_case
from .stacked import stacked
from .timing import failure_times


def main(suite: Suite, argv: Sequence[str]) -> int:
    args = _parser().parse_args(argv)
    for client in sorted(set(args.without)):
        pairs = tuple(pair for pair in suite.pairs if pair.client != client)
        suite = replace(suite, name=f"{suite.name}-no-{client}", pairs=pairs)
    if args.command == "stacked":
        suite = stacked(suite)
    if args.command == "setup-peers":
        peers.install()
    elif args.command == "time-failure":
        print(f"{args.engine}:", "; ".join(failure_times(ENGINES[args.engine]())))
    elif args.command == "generate":
        _save(generate(suite), args.out / f"{suite.name}.jsonl" if args.out else _cache(suite.name))
    elif args.command == "gates":
        _gates(args, _cached(f"{suite.name}-gates", gate_cases(suite)))
    elif args.cases:
        return _run(args, args.cases, args.cases.stem)
    else:
        return _run(args, _cached(suite.name, generate(suite)), suite.name)
    return 0


def _cache(name: str) -> Path:
    sources = sorted(Path(__file__).parent.glob("*.py"))
    version = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]
    return cache_dir() / f"{name}-{version}.jsonl"


def _cached(name: str, lazy: Iterator[cases.Case]) -> Path:
    if not (path := _cache(name)).exists():
        _save(lazy, path)
    return path


def _save(lazy: Iterator[cases.Case], path: Path) -> None:
    made = list(lazy)
    cases.save(made, path)
    digest = hashlib.sha256(path.read_bytes()).hexdigest()[:12]
    print(f"{len(made)} cases, sha256 {digest}, in {path}", file=sys.stderr)


def _outcomes(args: argparse.Namespace, path: Path) -> tuple[list[Outcome], float]:
    engine = ENGINES[args.engine]()
    chosen = [case for case in cases.load(path) if engine.accepts(case) and args.only in case.name]
    if not chosen:
        raise SystemExit(f"no case to run with {args.engine}")
    started = time.perf_counter()
    with ThreadPoolExecutor(args.jobs) as pool:
        outcomes = list(pool.map(lambda case: run_case(engine, case), chosen))
    return outcomes, time.perf_counter() - started


def _gates(args: argparse.Namespace, path: Path) -> None:
    outcomes, _ = _outcomes(args, path)
    for outcome in outcomes:
        if args.show_failures and not gate_report.passed(outcome):
            print(*report.failure(outcome), "", sep="\n")
    print(*gate_report.table(outcomes), sep="\n")


def _run(args: argparse.Namespace, path: Path, label: str) -> int:
    outcomes, seconds = _outcomes(args, path)
    tally = report.Tally.of(outcomes)
    summary = f"{args.engine} on {label}: {tally}, {seconds:.1f} s"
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
    run = add("run", help="score an engine, generating the cases if needed")
    run.add_argument(
        "--cases", type=Path, metavar="FILE", help="run these cases instead of the generated ones"
    )
    pairs = add("stacked", help="score an engine on edits with two faults each")
    gates = add("gates", help="count what Jig's gates refuse, of sound edits and of broken ones")
    gates.set_defaults(engine="jig")
    parser.set_defaults(cases=None, without=[])
    for command in (run, pairs):
        _scoring_options(command)
    for command in (run, pairs, gates):
        option = command.add_argument
        option("--only", default="", metavar="TEXT", help="run the cases whose name contains TEXT")
        option("--jobs", type=int, default=os.cpu_count())
        option(
            "--show-failures", action="store_true", help="print each miss with its reply and a diff"
        )
    for command in (pairs, gates):
        command.add_argument(
            "--without",
            action="append",
            default=[],
            choices=get_args(Client),
            help="leave out the releases that this client downloads",
        )
    return parser


def _scoring_options(command: argparse.ArgumentParser) -> None:
    option = command.add_argument
    option("--engine", choices=ENGINES, required=True)
    option("--json", action="store_true", help="print the results as one JSON object")
    option(
        "--min-correct",
        type=_percent,
        default=0,
        metavar="X",
        help="least share recovered: 95 or 0.95",
    )
    option("--max-wrong", type=int, metavar="N", help="most wrong or crashed cases allowed")
