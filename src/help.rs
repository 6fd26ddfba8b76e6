//! The end of each command's help. Every line under "Examples:" is one for a shell.

pub(crate) const JIG: &str = "\
Examples:
  jig doctor                        # see which keys and sandbox features work
  jig run 'Fix the failing test'    # get a patch, with the evidence for it
  jig chat                          # talk about the project, and change it
  jig ui                            # do either on a local web page
  jig run --help                    # each command has examples of its own

Exit status: 0 done; 1 the answer is no; 2 bad usage, configuration or environment.";

pub(crate) const RUN: &str = "\
Examples:
  jig run 'Fix the failing test'
  jig run --model deepseek --check 'cargo test' --apply 'Reject negative amounts'
  jig run --strategy deep --role planner=deepseek --role planner=gemini --goal-file task.md
  jig run --resume --feedback 'Keep the old name as an alias'
  jig run --model custom/qwen3 --base-url http://localhost:8000/v1 'Why is the cache never hit?'

Exit status: 0 verified, unverified or answered; 1 failed or stopped; 2 bad usage or environment.";

pub(crate) const CHAT: &str = "\
Examples:
  jig chat                                # talk about this folder; /help lists the commands
  jig chat --code --check 'cargo test'    # start by coding
  jig chat --resume                       # go on with this project's latest chat
  printf '/code Fix the test\\n/apply\\n' | jig chat --json";

pub(crate) const ASK: &str = "\
Examples:
  jig ask --model deepseek 'Say hello'
  git diff | jig ask --system 'Write a commit message for this diff'
  jig ask --image receipt.png --schema receipt.schema.json 'Read this receipt'";

pub(crate) const UI: &str = "\
Examples:
  jig ui
  jig ui --model deepseek --port 7300 --no-open

The flags of `jig run` set what the page starts from. Ctrl-C stops its runs and chats.";

pub(crate) const APPLY: &str = "\
Examples:
  jig apply reply.md
  jig apply --dry-run reply.md                 # show the diff
  jig apply --path src/fees.py < blocks.txt    # for edits that name no file
  jig apply --allow syntax reply.md            # override one gate

Exit status: 0 applied; 1 refused, with nothing changed; 2 bad usage or environment.";

pub(crate) const CONTEXT: &str = "\
Examples:
  jig context 'Late fees are charged twice'
  cargo test 2>&1 | jig context --task-file - --budget 3000 --explain
  jig context --definition Cart.add

Exit status: 0 done; 1 a lookup found nothing; 2 bad usage or environment.";

pub(crate) const EVAL: &str = "\
Examples:
  jig eval generate --out ../suite.json
  jig eval run ../suite.json --model deepseek --report ../a.json
  jig eval run ../suite.json --model deepseek --report ../b.json --explore
  jig eval compare ../a.json ../b.json";

pub(crate) const EVAL_RUN: &str = "\
Examples:
  jig eval run suite.json --model deepseek --reps 3 --jobs 4 --report report.json
  jig eval run suite.json --agent solution    # check that every task can be solved
  jig eval run suite.json --model deepseek --command 'my-agent \"$JIG_GOAL\"'

Exit status: 0 the suite ran, whatever it scored; 1 it was stopped; 2 bad usage or environment.";

pub(crate) const EVAL_COMPARE: &str = "\
Examples:
  jig eval compare a.json b.json --html page.html
  jig eval compare main.json branch.json --fail-if-worse";

pub(crate) const EVAL_GENERATE: &str = "\
Examples:
  jig eval generate --out ../suite.json
  jig eval generate --kinds history --count 50 --check 'cargo test'";

pub(crate) const EVAL_MERGE: &str = "\
Examples:
  jig eval run suite.json --shard 1/2 --report 1.json
  jig eval run suite.json --shard 2/2 --report 2.json
  jig eval merge 1.json 2.json --out whole.json";

pub(crate) const EVAL_IMPORT: &str = "\
Examples:
  jig eval import instances.jsonl --clones repos --out suite.json";

pub(crate) const EVAL_EXPORT: &str = "\
Examples:
  jig eval export html report.json --out report.html
  jig eval export swebench report.json --out predictions.jsonl
  jig eval export atif trace.jsonl";

pub(crate) const REVIEW: &str = "\
Examples:
  jig review --base main --no-model
  jig review --base origin/main --model deepseek --fail-on high

Exit status: 0 reviewed; 1 --fail-on is met, or the model or GitHub failed; 2 bad usage or environment.";

pub(crate) const REVIEW_GITHUB: &str = "\
Examples:
  jig review github --model deepseek --fail-on high
  jig review github --no-model --dry-run

It reads the event and the token from the variables of GitHub Actions.";

pub(crate) const REVIEW_SCORE: &str = "\
Examples:
  jig review score labels.json --model deepseek
  jig review score labels.json --no-model --slack 0";

pub(crate) const MCP: &str = "\
Examples:
  claude mcp add jig -- jig mcp --root \"$PWD\"
  codex mcp add jig -- jig mcp --read-only

Your agent starts this command, and talks to it over standard input and output.

Exit status: 0 the host has gone; 2 bad usage or environment.";

pub(crate) const SKILLS: &str = "\
Examples:
  jig skills
  jig skills show release-notes
  jig skills approve release-notes";

pub(crate) const SKILLS_LIST: &str = "\
Examples:
  jig skills list
  jig skills list --root ../shop --json";

pub(crate) const SKILLS_SHOW: &str = "\
Examples:
  jig skills show release-notes";

pub(crate) const SKILLS_APPROVE: &str = "\
Examples:
  jig skills show release-notes    # read it first
  jig skills approve release-notes";

pub(crate) const SKILLS_REJECT: &str = "\
Examples:
  jig skills reject release-notes";

pub(crate) const TRACE: &str = "\
Examples:
  jig trace                  # list the latest runs
  jig trace show             # show the latest run in this folder
  jig trace k3XbQ9 --full    # show a run with its prompts and results in full
  jig trace apply k3XbQ9     # write its patch to the project

To go on with a run: jig run --resume [RUN] [--feedback TEXT]
Chats are kept apart: jig chat --list";

pub(crate) const TRACE_LIST: &str = "\
Examples:
  jig trace list --limit 100
  jig trace list --root .    # only this project's runs";

pub(crate) const TRACE_SHOW: &str = "\
Examples:
  jig trace show
  jig trace show k3XbQ9 --full
  jig trace show trace.jsonl --json";

pub(crate) const TRACE_APPLY: &str = "\
Examples:
  jig trace apply
  jig trace apply k3XbQ9 --force";

pub(crate) const TRACE_REPLAY: &str = "\
Examples:
  jig trace replay k3XbQ9
  jig trace replay trace.jsonl --root ../shop";

pub(crate) const CONFIG: &str = "\
Examples:
  jig config
  jig config --model deepseek --max-cost 2    # see which settings these flags stand for
  jig config trust";

pub(crate) const CONFIG_TRUST: &str = "\
Examples:
  jig config trust    # after reading jig.toml
  jig config trust --root ../shop";

pub(crate) const CONFIG_DISTRUST: &str = "\
Examples:
  jig config distrust";

pub(crate) const CONFIG_PROMPTS: &str = "\
Examples:
  jig config prompts ../prompts
  jig run --prompts ../prompts 'Fix the failing test'";

pub(crate) const DOCTOR: &str = "\
Examples:
  jig doctor
  jig doctor deepseek ollama    # fail unless both work
  jig doctor --offline

Exit status: 0 nothing failed; 1 something did; 2 bad usage or configuration.";

pub(crate) const COMPLETIONS: &str = "\
Examples:
  jig completions bash > ~/.local/share/bash-completion/completions/jig
  jig completions zsh > ~/.zfunc/_jig    # with ~/.zfunc in $fpath
  jig completions fish > ~/.config/fish/completions/jig.fish";

#[cfg(test)]
mod tests {
    use clap::error::ErrorKind;
    use clap::{Command, CommandFactory, Parser};

    use crate::cli::Cli;

    /// The words that `jig` gets from a line.
    fn words(line: &str) -> Vec<String> {
        let all = shlex::split(line).unwrap();
        let own = &all[all.iter().rposition(|word| word == "jig").unwrap()..];
        own.iter().take_while(|word| !["|", "<", ">"].contains(&word.as_str())).cloned().collect()
    }

    /// Checks `command` and those under it, and counts them.
    fn check(command: &Command, before: &[&str]) -> usize {
        let path = [before, &[command.get_name()]].concat();
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        let lines = help.lines().skip_while(|line| *line != "Examples:").skip(1);
        let examples: Vec<_> = lines.take_while(|line| !line.is_empty()).map(words).collect();
        let is_own = |words: &Vec<String>| words.get(..path.len()).is_some_and(|it| it == path);
        assert!(examples.iter().any(is_own), "{path:?} has no example");
        for example in &examples {
            if let Err(error) = Cli::try_parse_from(example) {
                assert_eq!(error.kind(), ErrorKind::DisplayHelp, "{example:?}: {error}");
            }
        }
        let under = command.get_subcommands().filter(|it| it.get_name() != "help");
        1 + under.filter(|it| !it.is_hide_set()).map(|it| check(it, &path)).sum::<usize>()
    }

    #[test]
    fn every_command_has_examples_that_parse() {
        let mut jig = Cli::command();
        jig.build();
        assert!(check(&jig, &[]) > 30);
    }
}
