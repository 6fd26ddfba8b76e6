"""An MCP server over standard input and output whose tools misbehave on request."""

import json
import os
import signal
import subprocess
import sys
import time
from typing import Any

PAGES = [
    ["slow", "hang", "die", "cancelled", "pids", "long", "fail", "refuse"],
    ["a.b", "a/b", "a_b", "a_b", "x" * 80 + "1", "x" * 80 + "2"],
]
cancelled: list[int] = []


def send(**message: Any) -> None:
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def said(text: str) -> dict[str, Any]:
    return {"content": [{"type": "text", "text": text}]}


def call(request: int, params: dict[str, Any]) -> None:
    name = params["name"]
    report = {"progressToken": params["_meta"]["progressToken"], "message": "at\nwork"}
    if name == "hang":
        send(method="notifications/progress", params={**report, "progress": 0})
    elif name == "slow":
        for step in range(15):
            send(method="notifications/progress", params={**report, "progress": step})
            time.sleep(0.1)
        send(id=request, result=said("done"))
    elif name == "die":
        # The child keeps the pipes open.
        subprocess.Popen(["sleep", "60"])
        sys.exit("bad token " + os.environ["TOKEN"])
    elif name == "cancelled":
        send(id=request, result={"content": [], "structuredContent": {"count": len(cancelled)}})
    elif name == "pids":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        send(id=request, result=said(f"{os.getpid()} {subprocess.Popen(['sleep', '60']).pid}"))
        time.sleep(60)
    elif name == "long":
        print("noise " * 50_000, file=sys.stderr)
        send(id=request, result=said("start\n" + "é\n" * 50_000 + "end"))
    elif name == "fail":
        send(id=request, result={**said("no such row"), "isError": True})
    elif name == "refuse":
        send(id=request, error={"code": -32602, "message": "bad row"})
    else:
        send(id=request, result=said(name))


def main() -> None:
    is_modern = "modern" in sys.argv
    print("A banner that is not JSON", flush=True)
    for line in sys.stdin:
        message = json.loads(line)
        method, request, params = message["method"], message.get("id"), message.get("params", {})
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "test", "version": "1"}}
        if method == "initialize" and not is_modern:
            send(id=request, result={"protocolVersion": "2024-11-05", **about})
        elif method == "server/discover" and is_modern:
            cache = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
            send(id=request, result={"supportedVersions": ["2026-07-28"], **cache, **about})
        elif method == "tools/list":
            page = int(params.get("cursor") or 0)
            schema = {"inputSchema": {"$schema": "x"}, "annotations": {"readOnlyHint": True}}
            tools = [{"name": name, **schema} for name in PAGES[page]]
            send(id=request, result={"tools": tools, "nextCursor": None if page else "1"})
        elif method == "tools/call":
            call(request, params)
        elif method == "notifications/cancelled":
            cancelled.append(params["requestId"])
        elif request is not None:
            send(id=request, error={"code": -32601, "message": "no such method"})


main()
