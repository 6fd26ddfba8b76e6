"""Has Jig and its peers make the same scripted one-line fix, and measures what the harness costs.

    python benches/agents.py [--jig PATH] [--pi PATH] [--mini PATH] [--aider PATH] [--reps N]

A server in this process plays the model: it reads the file, edits it and ends, in each agent's own
tools. Each agent runs with a home folder of its own, pointed at that server alone, with telemetry
and update checks off. Own CPU is that of the agent's process, in the kernel's ticks of 10 ms. All
CPU and peak memory include what it started and waited for, such as tests. Needs Linux, and
`pip install rs-bpe` for the o200k vocabulary.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import Path
from typing import Any

from rs_bpe.bpe import openai  # type: ignore[import-not-found, unused-ignore]

Json = dict[str, Any]

GOAL = "add() in calc.py subtracts. Make it add."
OLD, NEW = "return a - b", "return a + b"
FILES = {
    "calc.py": f"def add(a, b):\n    {OLD}\n",
    "test_calc.py": "import unittest\n\nfrom calc import add\n\n\n"
    "class Add(unittest.TestCase):\n    def test_add(self):\n"
    "        self.assertEqual(add(2, 3), 5)\n",
}
PATIENCE_SECONDS = 120


@dataclass
class Agent:
    name: str
    # Takes the server's address and the home folder; gives the command and its own variables.
    start: Callable[[str, Path], tuple[list[str], dict[str, str]]]
    script: list[Json]


@dataclass
class Sample:
    requests: list[Json]
    own_seconds: float
    all_seconds: float
    peak_megabytes: float


def call(tool: str, **arguments: Any) -> Json:
    function = {"name": tool, "arguments": json.dumps(arguments)}
    return {"tool_calls": [{"index": 0, "id": "", "type": "function", "function": function}]}


def jig(program: str, name: str, flags: list[str]) -> Agent:
    def start(url: str, _: Path) -> tuple[list[str], dict[str, str]]:
        model = ["--model", "custom/scripted", "--base-url", url]
        return [program, "run", *model, "--strategy", "direct", "--apply", *flags, GOAL], {}

    edit = call("edit_file", path="calc.py", old_string=OLD, new_string=NEW)
    script = [call("read_file", path="calc.py"), edit, call("finish", summary="Done.")]
    return Agent(name, start, script)


def pi(program: str) -> Agent:
    def start(url: str, home: Path) -> tuple[list[str], dict[str, str]]:
        models = [{"id": "scripted"}]
        provider = {"baseUrl": url, "api": "openai-completions", "apiKey": "x", "models": models}
        (home / "models.json").write_text(json.dumps({"providers": {"bench": provider}}))
        quiet = {"PI_OFFLINE": "1", "PI_TELEMETRY": "0", "PI_SKIP_VERSION_CHECK": "1"}
        command = [program, "--provider", "bench", "--model", "scripted", "--print", GOAL]
        return command, {"PI_CODING_AGENT_DIR": str(home), **quiet}

    edit = call("edit", path="calc.py", edits=[{"oldText": OLD, "newText": NEW}])
    return Agent("pi", start, [call("read", path="calc.py"), edit, {"content": "Done."}])


def litellm(url: str) -> dict[str, str]:
    return {"OPENAI_API_BASE": url, "OPENAI_API_KEY": "x", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}


def mini(program: str) -> Agent:
    def start(url: str, _: Path) -> tuple[list[str], dict[str, str]]:
        command = [program, "--model", "openai/scripted", "--yolo", "--exit-immediately"]
        own = {"MSWEA_CONFIGURED": "true", "MSWEA_COST_TRACKING": "ignore_errors"}
        return [*command, "--task", GOAL], litellm(url) | own

    end = "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"
    commands = ["cat calc.py", f"sed -i 's/{OLD}/{NEW}/' calc.py", end]
    return Agent("mini-swe-agent", start, [call("bash", command=it) for it in commands])


def aider(program: str) -> Agent:
    def start(url: str, home: Path) -> tuple[list[str], dict[str, str]]:
        # Told of the model, aider does not look it up on the web.
        known = {"max_input_tokens": 128_000, "litellm_provider": "openai", "mode": "chat"}
        (home / "models.json").write_text(json.dumps({"openai/scripted": known}))
        model = ["--model", "openai/scripted", "--model-metadata-file", str(home / "models.json")]
        quiet = ["--analytics-disable", "--no-check-update", "--no-show-release-notes"]
        plain = ["--no-show-model-warnings", "--no-auto-commits", "--no-gitignore", "--yes-always"]
        task = ["--edit-format", "diff", "--message", GOAL, "calc.py"]
        return [program, *model, *quiet, *plain, *task], litellm(url)

    block = f"calc.py\n```\n<<<<<<< SEARCH\n    {OLD}\n=======\n    {NEW}\n>>>>>>> REPLACE\n```\n"
    return Agent("aider", start, [{"content": block}])


def serve(script: list[Json], requests: list[Json]) -> ThreadingHTTPServer:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append(request)
            if len(requests) > len(script):
                self.send_error(400, "the script has ended")
                return
            message = {"role": "assistant", **script[len(requests) - 1]}
            for tool_call in message.get("tool_calls", []):
                tool_call["id"] = f"call_{len(requests)}"
            finish = "tool_calls" if "tool_calls" in message else "stop"
            usage = {"prompt_tokens": tokens(request), "completion_tokens": 20}
            is_stream = request.get("stream")
            part = "delta" if is_stream else "message"
            choice = {"index": 0, part: message, "finish_reason": finish}
            reply = json.dumps(
                {"id": "r", "model": "scripted", "choices": [choice], "usage": usage}
            )
            body = f"data: {reply}\n\ndata: [DONE]\n\n" if is_stream else reply
            self.send_response(200)
            self.send_header(
                "Content-Type", "text/event-stream" if is_stream else "application/json"
            )
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_: Any) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    return server


TOKENIZER = openai.o200k_base()


def tokens(request: Json) -> int:
    """The messages' text, and the tools as compact JSON."""
    texts = [json.dumps(request["tools"], separators=(",", ":"))] if request.get("tools") else []
    for message in request["messages"]:
        content = message.get("content") or ""
        texts += [content] if isinstance(content, str) else [it["text"] for it in content]
    return sum(TOKENIZER.count(text) for text in texts)


def extends(earlier: Json, later: Json) -> bool:
    kept = later["messages"][: len(earlier["messages"])]
    return bool(kept == earlier["messages"] and later.get("tools") == earlier.get("tools"))


def measure(agent: Agent, home: Path) -> Sample:
    requests: list[Json] = []
    with tempfile.TemporaryDirectory() as parent, serve(agent.script, requests) as server:
        project, used = Path(parent, "project"), Path(parent, "used")
        project.mkdir()
        for name, text in FILES.items():
            (project / name).write_text(text)
        author = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"]
        for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
            subprocess.run(["git", *author, *step], cwd=project, check=True)

        url = f"http://127.0.0.1:{server.server_port}"
        command, variables = agent.start(f"{url}/v1", home)
        # Whatever else a peer asks for ends at this server too, which refuses it.
        fence = {"HTTPS_PROXY": url, "HTTP_PROXY": url, "NO_PROXY": "127.0.0.1"}
        environment = {"PATH": os.environ["PATH"], "HOME": str(home), **fence, **variables}
        ended = subprocess.run(
            [sys.executable, "-S", "-c", METER, str(used), *command],
            cwd=project,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )
        server.shutdown()
        is_fixed = (project / "calc.py").read_text() == FILES["calc.py"].replace(OLD, NEW)
        if ended.returncode or not is_fixed or len(requests) != len(agent.script):
            sys.exit(f"{agent.name} did not follow the script:\n{ended.stdout}{ended.stderr}")
        own, seconds, kilobytes = map(float, used.read_text().split())
    return Sample(requests, own, seconds, kilobytes / 1024)


# A child's peak memory starts at its parent's, so a small process starts the agent, not this one.
METER = """
import os, sys
pid = os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ)
os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
ticks = open(f"/proc/{pid}/stat").read().rpartition(")")[2].split()[11:13]
own = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
_, status, used = os.wait4(pid, 0)
open(sys.argv[1], "w").write(f"{own} {used.ru_utime + used.ru_stime} {used.ru_maxrss}")
sys.exit(status != 0)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--jig", default="target/release/jig")
    for peer in ("pi", "mini", "aider"):
        parser.add_argument(f"--{peer}", help="the peer's program")
    parser.add_argument("--reps", type=int, default=5)
    given = parser.parse_args()

    program = os.path.abspath(given.jig)
    checked = ["--check", "python3 -m unittest"]
    agents = [jig(program, "Jig", ["--no-check"]), jig(program, "Jig, with its tests", checked)]
    peers = [(pi, given.pi), (mini, given.mini), (aider, given.aider)]
    agents += [make(os.path.abspath(path)) for make, path in peers if path]

    samples: dict[str, list[Sample]] = {agent.name: [] for agent in agents}
    with tempfile.TemporaryDirectory() as homes:
        # The agents take turns, so that they meet the same load. The first round warms caches.
        for is_warm in [False] + [True] * given.reps:
            for agent in agents:
                home = Path(homes, str(agents.index(agent)))
                home.mkdir(exist_ok=True)
                sample = measure(agent, home)
                samples[agent.name] += [sample] if is_warm else []

    def median(field: str) -> dict[str, float]:
        return {n: statistics.median(getattr(it, field) for it in of) for n, of in samples.items()}

    own, cpu, peak = median("own_seconds"), median("all_seconds"), median("peak_megabytes")
    base = "pi" if given.pi else "Jig"
    costs = "".join(f" {it} | ÷ {base} |" for it in ("Own CPU", "All CPU", "Peak memory"))
    print(f"| Agent | First request | Extends |{costs}\n|{' --- |' * 9}")
    for name, taken in samples.items():
        steps = [extends(*pair) for sample in taken for pair in pairwise(sample.requests)]
        grows = "one request" if not steps else "yes" if all(steps) else "no"
        first = max(tokens(sample.requests[0]) for sample in taken)
        print(
            f"| {name} | {first:,} | {grows} | {own[name]:.2f} s | {own[name] / own[base]:.3f} "
            f"| {cpu[name]:.2f} s | {cpu[name] / cpu[base]:.3f} "
            f"| {peak[name]:.0f} MB | {peak[name] / peak[base]:.2f} |"
        )


if __name__ == "__main__":
    main()
