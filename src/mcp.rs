//! `jig mcp`.

use std::env;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use jig_files::Root;
use jig_serve::mcp::Server;
use jig_tools::{View, Workbench};

use crate::failure::Failure;
use crate::folders;
use crate::gates::GateFlags;
use crate::terminal::{DIM, Terminal};

#[derive(Debug, Args)]
pub(crate) struct McpArguments {
    /// The project's folder, where edits are written directly [default: the current folder]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Offer only the tools that change nothing
    #[arg(long)]
    read_only: bool,
    /// Show lines with their indent counts and ask for numbered edits, for a model that miscounts spaces
    #[arg(long)]
    numbered: bool,
    /// Open files that usually hold secrets, by path or glob; may be repeated
    #[arg(long, value_name = "PATTERN")]
    allow_secret: Vec<String>,
    /// Neither read nor write the stored index
    #[arg(long)]
    no_cache: bool,
    #[command(flatten)]
    gates: GateFlags,
}

pub(crate) async fn mcp(arguments: McpArguments, terminal: &Terminal) -> Result<ExitCode, Failure> {
    let server = Server::new(root(arguments.root.as_deref())?)
        .read_only(arguments.read_only)
        .view(if arguments.numbered { View::Indents } else { View::Plain })
        .workbench(|bench| arguments.equip(bench));
    if io::stdin().is_terminal() {
        terminal.say(DIM, "Waiting for an MCP host: see `jig mcp --help`. Ctrl-D ends this.");
    }
    let served = server.serve(tokio::io::stdin(), tokio::io::stdout()).await;
    served.map_err(|error| Failure::usage(format!("cannot talk to the host: {error}")))?;
    Ok(ExitCode::SUCCESS)
}

impl McpArguments {
    fn equip(&self, mut bench: Workbench) -> Workbench {
        // They hold keys and trust, and a wide root may contain them.
        for own in [folders::config(), folders::state(), folders::cache()].into_iter().flatten() {
            bench = bench.close(own.to_string_lossy());
        }
        if let Some(cache) = folders::cache().ok().filter(|_| !self.no_cache) {
            bench = bench.index_cache(cache.join("index"));
        }
        bench.allow_secrets(&self.allow_secret).gates(self.gates.gates())
    }
}

fn root(given: Option<&Path>) -> Result<Root, Failure> {
    let (path, home) = (given.unwrap_or(Path::new(".")), env::home_dir());
    // A host starts its servers without a shell to do this.
    let in_home = path.strip_prefix("~").ok().and_then(|rest| Some(home.as_ref()?.join(rest)));
    let path = in_home.as_deref().unwrap_or(path);
    folders::check_root(path)?;
    let root = Root::new(path).map_err(Failure::usage)?;

    // Desktop hosts start their servers in such folders, and nobody means to hand those over.
    let home = home.and_then(|home| Root::new(home).ok());
    let holds_home = home.is_some_and(|home| home.path().starts_with(root.path()));
    if given.is_none() && (holds_home || root.path().parent().is_none()) {
        return Err(Failure::usage(format!(
            "the server was started in `{}`, which is too wide to be a project. Name the folder with --root",
            root.path().display()
        )));
    }
    Ok(root)
}
