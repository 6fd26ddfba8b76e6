"""Shows that memory stays flat over a long suite, and that nothing but the report is left on disk.

    JIG=target/release/jig python3 benches/eval/memory.py [TASKS]

A scripted server stands in for the model, so this says nothing of any agent. Linux only.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

# Large enough that keeping the patches in memory would show.
NEW_TEXT = "rate=3\n" + "".join(f"note{number}={'x' * 90}\n" for number in range(200))


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        edit = {"path": "fees.ini", "old_string": "rate=2\n", "new_string": NEW_TEXT}
        is_done = any(message["role"] == "tool" for message in request["messages"])
        name, arguments = ("finish", {"summary": "Done."}) if is_done else ("edit_file", edit)
        call = {"id": "c", "function": {"name": name, "arguments": json.dumps(arguments)}}
        choice = {"message": {"tool_calls": [call]}, "finish_reason": "stop"}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [choice]}).encode())

    def log_message(self, *_: Any) -> None:
        pass


def main() -> None:
    count = int(sys.argv[1]) if sys.argv[1:] else 1000
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
        for folder in ("project", "home"):
            (top / folder).mkdir()
        (top / "project/fees.ini").write_text("rate=2\n")
        task = {"goal": "Raise the rate to 3", "checks": ["grep -x rate=3 fees.ini"]}
        tasks = [{"name": f"task-{number}", **task} for number in range(count)]
        (top / "suite.json").write_text(json.dumps({"name": "long", "tasks": tasks}))
        places = ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "TMPDIR")
        env = os.environ | {place: str(top / "home") for place in places}
        command = [os.environ.get("JIG", "jig"), "eval", "run", f"{top}/suite.json", "--jobs", "2"]
        command += ["--root", f"{top}/project", "--report", f"{top}/report.json"]
        command += ["--model", "custom/m", "--base-url", f"http://127.0.0.1:{server.server_port}"]
        with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as jig:
            for line in jig.stderr or []:
                ended = re.match(r"\[(\d+)/", line)
                # Just short of each fifth, so that the process is still there to be read.
                if ended and (int(ended[1]) + 5) % (count // 5) == 0:
                    status = Path(f"/proc/{jig.pid}/status").read_text()
                    sizes = re.findall(r"^(VmRSS|RssAnon):\s*(\d+) kB", status, re.MULTILINE)
                    shown = ", ".join(f"{kind} {int(size) / 1024:.1f} MiB" for kind, size in sizes)
                    handles = len(os.listdir(f"/proc/{jig.pid}/fd"))
                    print(f"after {ended[1]} tasks: {shown}, {handles} files open")
        files = sorted(str(it.relative_to(top)) for it in top.rglob("*") if not it.is_dir())
        print(f"report: {(top / 'report.json').stat().st_size / 2**20:.1f} MiB; files: {files}")


if __name__ == "__main__":
    main()
