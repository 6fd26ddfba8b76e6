"""Checks Jig's formats with the packages that will read them. It needs no Docker and no key.

pip install -r integrations/harbor/requirements.txt   # on Python 3.12 or later
JIG=target/debug/jig python integrations/harbor/check_formats.py
"""

import asyncio
import json
import os
import shutil
import subprocess
import tempfile
import threading
import unittest
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path, PurePosixPath
from typing import Any

# Harbor imports LiteLLM, which would otherwise download its price list.
os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"

from harbor.agents.factory import AgentFactory
from harbor.agents.installed.base import ApiError
from harbor.environments.base import ExecResult
from harbor.models.agent.context import AgentContext
from harbor.utils.trajectory_validator import TrajectoryValidator
from swebench.harness.utils import get_predictions_from_file

JIG = Path(shutil.which(os.environ.get("JIG", "jig")) or "jig").resolve()
CHECK = "grep -x rate=3 fees.ini"
GOAL = "--Raise the 'rate' to 3 $(touch oops)"


class Model(BaseHTTPRequestHandler):
    """Sends a malformed call, makes the edit, and finishes. It wants the key `right`."""

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        turn = sum(message["role"] == "assistant" for message in request["messages"])
        edit = {"path": "fees.ini", "old_string": "rate=2", "new_string": "rate=3"}
        script = [("read_file", [1]), ("edit_file", edit), ("finish", {"summary": "Done."})]
        name, arguments = script[min(turn, 2)]
        call = {"id": f"c{turn}", "function": {"name": name, "arguments": json.dumps(arguments)}}
        message = {"reasoning_content": "Hm.", "tool_calls": [call]}
        usage = {"prompt_tokens": 100, "completion_tokens": 10, "cost": 0.01}
        reply = {"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage}
        self.send_response(200 if self.headers["authorization"] == "Bearer right" else 401)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_: Any) -> None:
        pass


class Folder:
    """Stands in for a container, with the paths that the adapter writes to moved under `top`."""

    default_user = None

    def __init__(self, top: Path, env: dict[str, str]) -> None:
        self.top = top
        self.env = env | {"PATH": f"{top}/usr/local/bin{os.pathsep}{env['PATH']}"}
        (top / "usr/local/bin").mkdir(parents=True)

    def moved(self, text: str) -> str:
        for path in ("/usr/local/bin/jig", "/installed-agent"):
            text = text.replace(path, f"{self.top}{path}")
        return text

    async def upload_file(self, source_path: Path | str, target_path: str) -> None:
        shutil.copyfile(source_path, self.moved(target_path))

    async def exec(self, command: str, env: dict[str, str] | None = None, **_: Any) -> Any:
        done = subprocess.run(
            ["bash", "-c", self.moved(command)],
            cwd=self.top / "acme/fees",
            env=self.env | (env or {}),
            capture_output=True,
            text=True,
        )
        return ExecResult(stdout=done.stdout, stderr=done.stderr, return_code=done.returncode)


class Formats(unittest.TestCase):
    def setUp(self) -> None:
        self.top = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.project = self.top / "acme/fees"
        self.project.mkdir(parents=True)
        (self.project / "fees.ini").write_text("rate=2\n")
        folders = {f"XDG_{it}_HOME": str(self.top / it) for it in ("CACHE", "CONFIG", "STATE")}
        self.env = {name: it for name, it in os.environ.items() if "_KEY" not in name} | folders
        server = self.enterContext(HTTPServer(("127.0.0.1", 0), Model))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.shutdown)
        self.url = f"http://127.0.0.1:{server.server_port}"

    def jig(self, *words: str) -> None:
        env = self.env | {"JIG_API_KEY": "right"}
        subprocess.run([JIG, "eval", *words], cwd=self.top, env=env, check=True)

    def assert_valid(self, trajectory: Path) -> None:
        validator = TrajectoryValidator()
        self.assertTrue(validator.validate(trajectory), validator.get_errors())

    def trial(self, key: str) -> Any:
        logs = self.top / "logs"
        logs.mkdir()
        agent = AgentFactory.create_agent_from_import_path(
            "jig_harbor:Jig",
            logs_dir=logs,
            model_name="custom/m",
            environment_logs_dir=PurePosixPath(logs),
            extra_env={"JIG_API_KEY": key},
            binary=str(JIG),
            flags=f"--base-url {self.url} --check '{CHECK}'",
        )
        environment: Any = Folder(self.top, self.env)
        context = AgentContext()
        asyncio.run(agent.setup(environment))
        asyncio.run(agent.run(GOAL, environment, context))
        self.assertRegex(agent.version() or "", r"^\d+\.\d+")
        return context

    def test_harbor_loads_the_adapter_and_takes_its_trajectory(self) -> None:
        context = self.trial("right")

        self.assertEqual([it.read_text() for it in self.project.iterdir()], ["rate=3\n"])
        self.assertEqual((context.n_input_tokens, context.metadata["status"]), (300, "verified"))
        self.assert_valid(self.top / "logs/trajectory.json")
        steps = json.loads((self.top / "logs/trajectory.json").read_text())["steps"]
        self.assertEqual(steps[0]["message"], GOAL)

    def test_a_rejected_key_is_an_error_and_not_a_wrong_answer(self) -> None:
        with self.assertRaises(ApiError):
            self.trial("wrong")

    def test_swebench_loads_the_predictions(self) -> None:
        git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.invalid"]
        for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
            subprocess.run(git + words, cwd=self.project, check=True)
        instance = {"instance_id": "acme__fees-1", "repo": "acme/fees", "base_commit": "HEAD"}
        (self.top / "one.jsonl").write_text(json.dumps(instance | {"problem_statement": GOAL}))
        self.jig("import", "one.jsonl", "--clones", ".", "--out", "suite.json")
        model = ["--model", "custom/m", "--base-url", self.url]
        self.jig("run", "suite.json", "--report", "report.json", "--traces", "traces", *model)

        for name in ("predictions.jsonl", "predictions.json"):
            self.jig("export", "swebench", "report.json", "--out", name)
            [row] = get_predictions_from_file(str(self.top / name), "unused", "test")
            self.assertEqual(row["instance_id"], "acme__fees-1")
            self.assertEqual(row["model_name_or_path"], "jig-direct-custom_m")
            patch = row["model_patch"].encode()
            subprocess.run([*git, "apply", "--check"], cwd=self.project, input=patch, check=True)
        [trace] = (self.top / "traces").iterdir()
        self.jig("export", "atif", str(trace), "--out", "trajectory.json")
        self.assert_valid(self.top / "trajectory.json")


if __name__ == "__main__":
    unittest.main()
