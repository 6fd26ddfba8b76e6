//! Lets a command with no network reach the proxy.

use std::ffi::OsString;
use std::io;
use std::path::Path;

pub(super) type Bridge = tokio::task::JoinSet<io::Result<()>>;

pub(super) const NEEDS_NETWORK: &str =
    "in this sandbox a command can reach the proxy only if it is allowed the network";

/// The part of [`WithCommand`](crate::WithCommand) that runs inside the sandbox. Returns the code to
/// exit with; after an error, print it and exit with 126.
pub async fn relay(arguments: &[OsString]) -> io::Result<u8> {
    let [folder, port, line] = arguments else {
        return Err(io::Error::other("expected a folder, a port and a command"));
    };
    let port = port.to_string_lossy().parse().map_err(io::Error::other)?;
    let bridge = inside(folder.as_ref(), port).await;
    let _bridge = bridge.map_err(|error| io::Error::other(format!("{NEEDS_NETWORK} ({error})")))?;
    let mut shell = std::process::Command::new("sh");
    shell.arg("-c").arg(line);
    let status = tokio::task::spawn_blocking(move || shell.status()).await??;
    Ok(status.code().and_then(|code| code.try_into().ok()).unwrap_or(1))
}

async fn inside(_folder: &Path, _port: u16) -> io::Result<Bridge> {
    #[cfg(target_os = "linux")]
    return crate::proxy::bridge::inside(_folder, _port).await;
    #[cfg(not(target_os = "linux"))]
    Err(io::ErrorKind::Unsupported.into())
}
