"""Judge a context engine on real issues: does it find the code that the fix changed?"""

from __future__ import annotations

import argparse
import json
import resource
import sys
import time
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import asdict, dataclass
from itertools import groupby
from pathlib import Path
from statistics import median

from . import instances, trees
from .engines import ENGINES
from .instances import Instance
from .scoring import BUDGET, METRICS, count_tokens, score
from .trees import BenchError


@dataclass(frozen=True)
class Result:
    id: str
    language: str
    hits: dict[str, bool]
    top_files: list[str]
    tokens: int
    first_on_tree: bool
    wall_seconds: float
    cpu_seconds: float


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def evaluate(engine_name: str, chosen: list[Instance], texts: dict[str, str]) -> Iterator[Result]:
    for tree, group in groupby(sorted(chosen, key=lambda i: i.tree), key=lambda i: i.tree):
        if not tree.path.is_dir():
            raise BenchError(f"{tree.name} {tree.version} is not in the cache: run `prepare`")
        engine = None
        for instance in group:
            first = engine is None
            wall, cpu = time.perf_counter(), cpu_seconds()
            with redirect_stdout(sys.stderr):
                engine = engine or ENGINES[engine_name](tree.path)
                answer = engine.answer(texts[instance.id])
            wall, cpu = time.perf_counter() - wall, cpu_seconds() - cpu
            yield Result(
                id=instance.id,
                language=instance.language,
                hits=score(instance, answer),
                top_files=answer.ranking[:10],
                tokens=count_tokens(answer.text),
                first_on_tree=first,
                wall_seconds=wall,
                cpu_seconds=cpu,
            )


def percent(results: list[Result], metric: str) -> float:
    return 100 * sum(result.hits[metric] for result in results) / len(results)


def report(engine_name: str, results: list[Result]) -> None:
    languages = sorted({result.language for result in results})
    rows = {name: [r for r in results if r.language == name] for name in languages}
    print(f"{'':12}{'n':>5}" + "".join(f"{metric:>9}" for metric in METRICS))
    for name, row in {**rows, "all": results}.items():
        print(f"{name:12}{len(row):5}" + "".join(f"{percent(row, m):9.1f}" for m in METRICS))
    for label, first in (("first query on a tree", True), ("later queries", False)):
        if timed := [result for result in results if result.first_on_tree == first]:
            wall = median(result.wall_seconds for result in timed)
            cpu = median(result.cpu_seconds for result in timed)
            print(f"{label}: median {wall:.3f} s wall, {cpu:.3f} s CPU (n={len(timed)})")
    print(
        f"{engine_name}: n={len(results)}",
        *(f"{metric}={percent(results, metric):.1f}" for metric in METRICS),
        f"over_budget={sum(result.tokens > BUDGET for result in results)}",
        f"cpu_s/query={sum(result.cpu_seconds for result in results) / len(results):.3f}",
    )


def parse_args() -> argparse.Namespace:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("--labels", type=Path, default=instances.LABELS)
    common.add_argument("--limit", type=int, metavar="N", help="use a fixed sample of N instances")
    parser = argparse.ArgumentParser(prog="contextbench", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("prepare", parents=[common], help="put the trees in the cache")
    run = commands.add_parser("run", parents=[common], help="score one engine")
    run.add_argument("issues", type=Path, nargs="+", help="the data sets, as JSON Lines")
    run.add_argument("--engine", choices=ENGINES, required=True)
    run.add_argument("--min-acc5", type=float, default=0, help="exit 1 below this percentage")
    run.add_argument("--details", type=Path, help="write one JSON line per instance here")
    args = parser.parse_args()
    if args.limit is not None and args.limit < 1:
        parser.error("--limit must be at least 1")
    if args.command == "run" and (0 < args.min_acc5 <= 1 or not 0 <= args.min_acc5 <= 100):
        parser.error("--min-acc5 is a percentage, such as 70")
    return args


def main(args: argparse.Namespace) -> int:
    chosen = instances.load(args.labels)[: args.limit]
    if not chosen:
        raise BenchError(f"no instances in {args.labels}")
    if args.command == "prepare":
        needed = sorted({instance.tree for instance in chosen})
        for tree in needed:
            trees.prepare(tree)
        print(f"{len(needed)} trees for {len(chosen)} instances are in {trees.CACHE}")
        return 0
    texts = instances.issue_texts(args.issues)
    present = [instance for instance in chosen if instance.id in texts]
    if not present:
        raise BenchError(f"those files hold none of the labelled issues, such as {chosen[0].id}")
    if len(present) < len(chosen):
        print(
            f"only {len(present)} of the {len(chosen)} issues are in those files", file=sys.stderr
        )
    results = list(evaluate(args.engine, present, texts))
    if args.details:
        args.details.write_text("".join(json.dumps(asdict(result)) + "\n" for result in results))
    report(args.engine, results)
    return int(percent(results, "acc@5") < args.min_acc5)
