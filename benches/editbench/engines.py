"""How each engine is called. An engine gets a folder and a reply, and returns an exit status."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue

from .cases import Case
from .dialects import ALL
from .peers import peers_dir

APPLIED, REFUSED, TIMED_OUT = 0, 1, 124
TIMEOUT_SECONDS = 60
WORKERS = Path(__file__).parent / "workers"

Apply = Callable[[Path, str], tuple[int, str]]  # (root, reply) -> (status, output)


@dataclass(frozen=True)
class Engine:
    apply: Apply
    dialects: tuple[str, ...]
    one_file_per_call: bool = False

    def accepts(self, case: Case) -> bool:
        if self.one_file_per_call and len(case.files) > 1:
            return False
        return case.dialect in self.dialects or self.dialects == ALL


def _run(command: Sequence[str | Path], root: Path, reply: str, **env: str) -> tuple[int, str]:
    try:
        done = subprocess.run(
            command, cwd=root, input=reply.encode(), env=os.environ | env,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=TIMEOUT_SECONDS,
        )  # fmt: skip
    except subprocess.TimeoutExpired:
        return TIMED_OUT, "timed out"
    return done.returncode, done.stdout.decode(errors="replace")


def program(name: str | Path, advice: str = "run `setup-peers` first") -> str:
    if not (found := shutil.which(name)):
        raise SystemExit(f"cannot find {name}: {advice}")
    return os.path.abspath(found)


def _tool_argument(reply: str) -> str:
    """Tool-call engines never see prose, so they are spared it here."""
    fenced = re.search(r"^```(?:json|diff)\n(.*?)^```$", reply, re.M | re.S)
    return fenced[1] if fenced else reply


def _jig() -> Engine:
    jig = program(os.environ.get("JIG", "jig"), "set JIG to the binary's path")
    return Engine(
        lambda root, reply: _run([jig, "apply", "--root", root, "--json"], root, reply), ALL
    )


def _peer_command(
    command: Sequence[str], *dialects: str, tool_call: bool = False, **env: str
) -> Engine:
    """Peers use several exit codes for bad input; any orderly one counts as a refusal."""

    def apply(root: Path, reply: str) -> tuple[int, str]:
        text = _tool_argument(reply) if tool_call else reply
        status, output = _run(command, root, text, GIT_CEILING_DIRECTORIES=str(root.parent), **env)
        return (REFUSED if status in (2, 128) else status), output

    return Engine(apply, dialects)


def _peer_worker(command: Sequence[str | Path], dialect: str) -> Engine:
    """Keeps library peers loaded between cases. Workers leave when their input closes."""
    idle: SimpleQueue[subprocess.Popen[str]] = SimpleQueue()
    tool_call = dialect == "json"

    def apply(root: Path, reply: str) -> tuple[int, str]:
        try:
            worker = idle.get_nowait()
        except Empty:
            worker = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
            )
        assert worker.stdin and worker.stdout
        request = {"root": str(root), "reply": _tool_argument(reply) if tool_call else reply}
        print(json.dumps(request), file=worker.stdin, flush=True)
        if not (answer := worker.stdout.readline()):
            raise SystemExit("the peer's worker stopped; run `setup-peers` again")
        idle.put(worker)
        status, output = json.loads(answer)
        return status, output

    return Engine(apply, (dialect,), one_file_per_call=tool_call)


def _node_peer(name: str) -> Engine:
    return _peer_worker(
        [program("node"), WORKERS / "replace.mjs", name, peers_dir() / "node"], "json"
    )


def _mpatch() -> Engine:
    mpatch = program(peers_dir() / "mpatch/bin/mpatch")

    def apply(root: Path, reply: str) -> tuple[int, str]:
        status, output = _run([mpatch, "--atomic", "-", "."], root, reply)
        return (REFUSED if "No patches found" in output else status), output  # it warns but exits 0

    return Engine(apply, ("udiff", "search_replace"))


ENGINES: dict[str, Callable[[], Engine]] = {
    "jig": _jig,
    "aider": lambda: _peer_worker(
        [program(peers_dir() / "aider/bin/python"), "-B", WORKERS / "edit_block.py"],
        "search_replace",
    ),
    "codex": lambda: _peer_command(
        [program(peers_dir() / "apply_patch")],
        "apply_patch",
        tool_call=True,
        CODEX_HOME=str(peers_dir()),
    ),
    "gemini": lambda: _node_peer("gemini"),
    "pi": lambda: _node_peer("pi"),
    "mpatch": _mpatch,
    "git": lambda: _peer_command(["git", "apply", "--recount", "-"], "udiff"),
    "patch": lambda: _peer_command(
        ["patch", "-p1", "--force", "--no-backup-if-mismatch", "-r", "-"], "udiff"
    ),
}
