"""Edits whose place is certain, so that only a gate has a reason to refuse them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from .cases import Case
from .edits import unix_text
from .generate import Suite, generate
from .mining import File, whole_files
from .mutations import JUDGES, mutations

HUNKS = {"clean": 800, "breaks_syntax": 400, "placeholder": 400}  # by the suite's classes
NEW_FILES = 100  # at most, in each language
MUTATIONS = 500  # in each language that has a judge


def gate_cases(suite: Suite) -> Iterator[Case]:
    for fault_class in suite.classes:
        if count := HUNKS.get(fault_class.name):
            classes = (replace(fault_class, name=f"hunk/{fault_class.name}", dialects=("udiff",)),)
            # The files that the suite leaves out for tripping a parser count here.
            yield from generate(Suite(suite.name, suite.seed, count, suite.pairs, classes))
    for language, files in sorted(whole_files(suite.pairs).items()):
        rng = Random(f"{suite.seed}/{language}")
        yield from _new_files(language, rng.sample(files, min(len(files), NEW_FILES)))
        if language in JUDGES:
            yield from mutations(language, files, MUTATIONS, rng)


def _new_files(language: str, files: Sequence[File]) -> Iterator[Case]:
    for number, file in enumerate(files):
        text = unix_text(file.lines)
        yield Case(
            name=f"new_file/{language}/{number}",
            source=f"{file.package} {file.path}",
            files={},
            reply=json.dumps({"path": file.path, "content": text}),
            expect={file.path: text},
            fault=f"new_file/{language}",
        )
