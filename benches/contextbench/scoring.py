"""What counts as finding the right code."""

from __future__ import annotations

from dataclasses import dataclass

from rs_bpe.bpe import openai

from .instances import Instance
from .trees import read_lines

BUDGET = 8000
CUTOFFS = (1, 3, 5, 10)
METRICS = (*(f"acc@{k}" for k in CUTOFFS), "file@8k", "edit@8k")
MIN_SHARE_SHOWN = 0.9

_TOKENIZER = openai.o200k_base()


@dataclass(frozen=True)
class Item:
    """Lines of a file, counted from 1, both ends included."""

    path: str
    start_line: int
    end_line: int


@dataclass(frozen=True)
class Answer:
    ranking: list[str]
    items: list[Item]
    text: str


def count_tokens(text: str) -> int:
    return int(_TOKENIZER.count(text))


def within_budget(text: str) -> str:
    tokens = _TOKENIZER.encode(text)[:BUDGET]
    while (decoded := _TOKENIZER.decode(tokens)) is None:  # the cut split a character
        tokens.pop()
    return str(decoded)


def score(instance: Instance, answer: Answer) -> dict[str, bool]:
    gold = set(instance.gold_lines)
    ranking = list(dict.fromkeys(answer.ranking))
    hits = {f"acc@{k}": len(gold.intersection(ranking[:k])) == min(k, len(gold)) for k in CUTOFFS}

    text = within_budget(answer.text)
    shown = [item for item in answer.items if item.path in gold and _shown(instance, item, text)]
    edited = [
        item
        for item in shown
        if any(item.start_line <= line <= item.end_line for line in instance.gold_lines[item.path])
    ]
    hits["file@8k"] = gold == {item.path for item in shown}
    hits["edit@8k"] = gold == {item.path for item in edited}
    return hits


def _shown(instance: Instance, item: Item, text: str) -> bool:
    """An item earns credit only if its lines really are in the text."""
    lines = read_lines(instance.tree.path / item.path)[max(item.start_line - 1, 0) : item.end_line]
    present = [line.strip() in text for line in lines if line.strip()]
    return bool(present) and sum(present) >= MIN_SHARE_SHOWN * len(present)
