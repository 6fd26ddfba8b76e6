"""Jig as an agent for Harbor: `harbor run --agent jig_harbor:Jig --model PROVIDER/MODEL ...`."""

import json
import shlex
import shutil
from pathlib import Path
from typing import Any

from harbor.agents.capabilities import AgentCapabilities
from harbor.agents.installed.base import ApiError, BaseInstalledAgent, NonZeroAgentExitCodeError
from harbor.environments.base import BaseEnvironment
from harbor.models.agent.context import AgentContext

BINARY = "/usr/local/bin/jig"
GOAL = "/installed-agent/goal.txt"
# Whether a task has a network is Harbor's decision.
USUAL_FLAGS = "--allow-network"
USAGE_ERROR = 2
# What the provider's errors must not be scored as.
MODELS_OWN_ERRORS = {"context_overflow", "empty_reply", "reasoning_overflow", "refused"}


class Jig(BaseInstalledAgent):
    """Uploads a `jig` binary, runs it in the task's folder, and applies its best patch.

    Give these with `--agent-kwarg`:

    binary: a `jig` that runs in the task's image. The default is the one on this machine's PATH.
    flags: more flags for `jig run`, as a shell would take them.
    """

    capabilities = AgentCapabilities(atif=True)

    def __init__(
        self, logs_dir: Path, *args: Any, binary: str = "jig", flags: str = "", **kwargs: Any
    ) -> None:
        super().__init__(logs_dir, *args, **kwargs)
        self._binary = binary
        self._flags = shlex.split(f"{USUAL_FLAGS} {flags}")

    @staticmethod
    def name() -> str:
        return "jig"

    def get_version_command(self) -> str:
        return "jig --version"

    def parse_version(self, stdout: str) -> str:
        return stdout.strip().removeprefix("jig ")

    async def install(self, environment: BaseEnvironment) -> None:
        binary = shutil.which(self._binary)
        if binary is None:
            raise RuntimeError(f"there is no program {self._binary}; give binary=PATH")
        await environment.upload_file(binary, BINARY)
        # Running it shows at once if the image's C library is too old for it.
        await self.exec_as_root(environment, f"chmod 755 {BINARY} && {BINARY} --version")

    async def run(
        self, instruction: str, environment: BaseEnvironment, context: AgentContext
    ) -> None:
        if not self.model_name:
            raise ValueError("Jig needs --model PROVIDER/MODEL")
        goal = self.render_instruction(instruction)
        await self._upload_config_text(environment, content=goal, remote_path=GOAL, filename="goal")
        trace, result, log, trajectory = (
            str(self.environment_logs_dir / name)
            for name in ("trace.jsonl", "result.json", "jig.log", "trajectory.json")
        )
        run = ["jig", "run", "--json", "--goal-file", GOAL, "--trace", trace]
        run += ["--model", self.model_name, *self._flags]
        ran = await environment.exec(
            command=f"{shlex.join(run)} >{shlex.quote(result)} 2>{shlex.quote(log)}",
            env=self._keys(self.model_name),
        )
        export = shlex.join(["jig", "eval", "export", "atif", trace, "--out", trajectory])
        exported = await environment.exec(command=export)

        printed = await environment.exec(command=shlex.join(["cat", result]))
        outcome = _document(printed.stdout or "")
        _count(outcome, context)
        error = outcome.get("error", {})
        if ran.return_code == USAGE_ERROR or "status" not in outcome:
            why = error.get("message", f"exit code {ran.return_code}; see jig.log")
            raise NonZeroAgentExitCodeError(f"Jig could not run: {why}")
        if exported.return_code != 0:
            self.logger.warning("no trajectory: %s", exported.stderr)
        # The task's tests are the judge, so even a patch that Jig's own checks reject goes in.
        if outcome.get("patch"):
            apply = ["jig", "trace", "apply", "--force", trace]
            await self.exec_as_agent(environment, shlex.join(apply))
        if "kind" in error and error["kind"] not in MODELS_OWN_ERRORS:
            raise ApiError(error["message"])

    def _keys(self, model: str) -> dict[str, str]:
        """Pass on the named provider's key, and no other."""
        provider = model.split("/")[0].upper()
        names = ["JIG_API_KEY", f"{provider}_API_KEY", f"{provider}_API_KEYS"]
        names += ["GOOGLE_API_KEY"] if provider == "GEMINI" else []
        return {name: value for name in names if (value := self._get_env(name))}


def _document(text: str) -> dict[str, Any]:
    try:
        document = json.loads(text)
    except ValueError:
        return {}
    return document if isinstance(document, dict) else {}


def _count(outcome: dict[str, Any], context: AgentContext) -> None:
    usage = outcome.get("usage", {})
    context.n_input_tokens = usage.get("input")
    context.n_cache_tokens = usage.get("cached")
    context.n_output_tokens = usage.get("output")
    context.cost_usd = usage.get("cost")
    context.metadata = {"status": outcome.get("status"), "reason": outcome.get("reason")}
