"""One random change to a real file, with the language's own parser as the judge of it."""

import json
import re
import subprocess
import tomllib
import warnings
from collections.abc import Callable, Iterator, Sequence
from difflib import unified_diff
from random import Random

from .cases import Case
from .edits import Lines, unix_text
from .engines import WORKERS, program
from .mining import File

Judge = Callable[[Sequence[str]], list[bool]]  # which of these texts are valid


def _in_process(parse: Callable[[str], object]) -> Judge:
    def is_valid(text: str) -> bool:
        try:
            with warnings.catch_warnings(action="ignore"):
                parse(text)
        except (SyntaxError, tomllib.TOMLDecodeError):
            return False
        return True

    return lambda texts: [is_valid(text) for text in texts]


def _node(texts: Sequence[str]) -> list[bool]:
    command = [program("node", "it judges JavaScript"), str(WORKERS / "compile.mjs")]
    return list(json.loads(subprocess.check_output(command, input=json.dumps(texts).encode())))


JUDGES: dict[str, Judge] = {
    "python": _in_process(lambda text: compile(text, "", "exec", dont_inherit=True)),
    "js": _node,
    "toml": _in_process(tomllib.loads),
}


def mutations(language: str, files: Sequence[File], count: int, rng: Random) -> Iterator[Case]:
    """Distinct changes to files that the judge accepts, each as a diff with the right numbers."""
    judge = JUDGES[language]
    sound = judge([unix_text(file.lines) for file in files])
    files = [file for file, is_valid in zip(files, sound, strict=True) if is_valid]
    drawn: dict[tuple[File, Lines], str] = {}
    while len(drawn) < count:
        file = rng.choice(files)
        at = rng.randrange(len(file.lines))
        kind, lines = rng.choice(list(_changes(file.lines, at, rng).items()))
        if file.lines[at].strip() and lines != file.lines and "".join(lines).strip():
            drawn[file, lines] = kind
    verdicts = judge([unix_text(lines) for _, lines in drawn])
    for number, ((file, lines), kind) in enumerate(drawn.items()):
        group = f"mutation/{language}/{'valid' if verdicts[number] else 'broken'}"
        diff = unified_diff(file.lines, lines, f"a/{file.path}", f"b/{file.path}", lineterm="")
        yield Case(
            name=f"{group}/{number}/{kind}",
            source=f"{file.package} {file.path}",
            files={file.path: unix_text(file.lines)},
            reply=unix_text(list(diff)),
            expect={file.path: unix_text(lines)} if verdicts[number] else "refuse",
            fault=group,
        )


def _changes(lines: Lines, at: int, rng: Random) -> dict[str, Lines]:
    above, line, below = lines[:at], lines[at], lines[at + 1 :]

    def without(pattern: str) -> str:
        spans = [match.span() for match in re.finditer(pattern, line)]
        start, end = rng.choice(spans or [(0, 0)])
        return line[:start] + line[end:]

    return {
        "indented": (*above, " " * rng.choice((1, 2, 4)) + line, *below),
        "dropped": (*above, *below),
        "repeated": (*above, line, line, *below),
        "swapped": (*above, *below[:1], line, *below[1:]),
        "word_removed": (*above, without(r"\w+"), *below),
        "sign_removed": (*above, without(r"[^\w\s]"), *below),
    }
