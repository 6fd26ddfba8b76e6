//! Carries connections to the proxy's port out of a sandbox that has no network.
//!
//! Every backend lets a command use named pipes in its own temporary folder. Two of them carry
//! frames: a connection's number, a length, and that many bytes.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use rustix::fs::{CWD, FileType, Mode, mknodat};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio::net::unix::pipe::{OpenOptions, Receiver, Sender};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Mutex;
use tokio::task::JoinSet;

const OUTWARD: &str = "to-proxy";
const INWARD: &str = "from-proxy";
/// In place of a length, these open and close a connection.
const OPEN: u32 = u32::MAX;
const CLOSE: u32 = 0;
const MOST_BYTES: usize = 32 << 10;
const MOST_CONNECTIONS: usize = 128;

struct End {
    pipe: Mutex<Sender>,
    sockets: Mutex<HashMap<u32, OwnedWriteHalf>>,
}

impl End {
    fn open(from: &Path, to: &Path) -> io::Result<(Arc<Self>, Receiver)> {
        // Opened both ways, a pipe need not wait for its other end.
        let mut options = OpenOptions::new();
        options.read_write(true);
        let end = Self { pipe: Mutex::new(options.open_sender(to)?), sockets: Mutex::default() };
        Ok((Arc::new(end), options.open_receiver(from)?))
    }

    async fn send(&self, id: u32, length: u32, bytes: &[u8]) -> io::Result<()> {
        let frame = [&id.to_be_bytes(), &length.to_be_bytes(), bytes].concat();
        self.pipe.lock().await.write_all(&frame).await
    }

    async fn adopt(&self, id: u32, socket: TcpStream) -> OwnedReadHalf {
        let (reader, writer) = socket.into_split();
        self.sockets.lock().await.insert(id, writer);
        reader
    }

    async fn forward(self: Arc<Self>, id: u32, mut socket: OwnedReadHalf) -> io::Result<()> {
        let mut buffer = vec![0; MOST_BYTES];
        while let Ok(length @ 1..) = socket.read(&mut buffer).await {
            self.send(id, length as u32, &buffer[..length]).await?;
        }
        self.send(id, CLOSE, &[]).await
    }

    /// Only the end that has a `port` opens connections, and only to that.
    async fn receive(self: Arc<Self>, mut pipe: Receiver, port: Option<u16>) -> io::Result<()> {
        let (mut buffer, mut connections) = (vec![0; MOST_BYTES], JoinSet::new());
        loop {
            let (id, length) = (pipe.read_u32().await?, pipe.read_u32().await?);
            while connections.try_join_next().is_some() {}
            match (length, port) {
                (OPEN, Some(port)) if connections.len() < MOST_CONNECTIONS => {
                    let socket =
                        self.adopt(id, TcpStream::connect(("127.0.0.1", port)).await?).await;
                    connections.spawn(Arc::clone(&self).forward(id, socket));
                }
                (OPEN, _) => self.send(id, CLOSE, &[]).await?,
                (CLOSE, _) => _ = self.sockets.lock().await.remove(&id),
                _ => {
                    let bytes =
                        buffer.get_mut(..length as usize).ok_or(io::ErrorKind::InvalidData)?;
                    pipe.read_exact(bytes).await?;
                    if let Some(socket) = self.sockets.lock().await.get_mut(&id) {
                        // A peer that has hung up ends its own connection, and no other.
                        let _ = socket.write_all(bytes).await;
                    }
                }
            }
        }
    }
}

/// The end outside the sandbox, which works until it is dropped. The pipes are opened now, before
/// the command could put something else in their place.
pub(crate) fn outside(folder: &Path, port: u16) -> io::Result<JoinSet<io::Result<()>>> {
    for name in [OUTWARD, INWARD] {
        mknodat(CWD, folder.join(name), FileType::Fifo, Mode::RUSR | Mode::WUSR, 0)?;
    }
    let (end, pipe) = End::open(&folder.join(OUTWARD), &folder.join(INWARD))?;
    let mut task = JoinSet::new();
    task.spawn(end.receive(pipe, Some(port)));
    Ok(task)
}

/// The end inside, which listens on the same port of the sandbox's own loopback.
pub(crate) async fn inside(folder: &Path, port: u16) -> io::Result<JoinSet<io::Result<()>>> {
    let listener = TcpListener::bind(("127.0.0.1", port)).await?;
    let (end, pipe) = End::open(&folder.join(INWARD), &folder.join(OUTWARD))?;
    let mut tasks = JoinSet::new();
    tasks.spawn(Arc::clone(&end).receive(pipe, None));
    tasks.spawn(async move {
        for id in 0..u32::MAX {
            let socket = end.adopt(id, listener.accept().await?.0).await;
            end.send(id, OPEN, &[]).await?;
            tokio::spawn(Arc::clone(&end).forward(id, socket));
        }
        Ok(())
    });
    Ok(tasks)
}
