"""Joins the labels kept here with the issues' texts, which the user downloads."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .trees import BenchError, Tree

LABELS = Path(__file__).with_name("labels.jsonl")


@dataclass(frozen=True)
class Instance:
    """A real issue, and the lines of a release that its accepted fix touched."""

    id: str
    language: str
    tree: Tree
    gold_lines: dict[str, list[int]]


def load(labels: Path) -> list[Instance]:
    """In a fixed order that mixes projects, so that any prefix is a fair sample."""
    try:
        found = [
            Instance(row["id"], row["language"], Tree(**row["tree"]), row["gold_lines"])
            for row in _rows(labels)
        ]
    except (KeyError, TypeError) as error:
        raise BenchError(f"{labels} has a row that is no label: {error!r}") from error
    return sorted(found, key=lambda instance: hashlib.sha256(instance.id.encode()).hexdigest())


def issue_texts(files: Iterable[Path]) -> dict[str, str]:
    """Each issue's text by its id, from rows as SWE-bench or Multi-SWE-bench publish them."""
    texts = {}
    for file in files:
        try:
            texts.update({_id(row): _text(row) for row in _rows(file)})
        except (KeyError, TypeError) as error:
            raise BenchError(f"{file} has a row that is no issue: {error!r}") from error
    return texts


def _id(row: dict[str, Any]) -> str:
    named = row.get("instance_id") or row.get("id")
    return str(named or f"{row['org']}__{row['repo']}-{row['number']}")


def _text(row: dict[str, Any]) -> str:
    if "resolved_issues" in row:
        return "\n".join(f"{it['title']}\n{it['body'] or ''}" for it in row["resolved_issues"])
    return str(row["problem_statement"])


def _rows(path: Path) -> Iterator[dict[str, Any]]:
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                row = json.loads(line)
            except ValueError as error:
                raise BenchError(f"{path}:{number} is not JSON Lines: {error}") from error
            if not isinstance(row, dict):
                raise BenchError(f"{path}:{number} is not a JSON object")
            yield row
