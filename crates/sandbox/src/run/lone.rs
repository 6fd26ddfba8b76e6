//! A family for systems without process groups, where only the command itself is killed.

use std::{
    io,
    process::{Command, ExitStatus},
};

pub(super) struct Family;

impl Family {
    pub(super) fn found(_: &mut Command, _: Option<u64>) -> io::Result<Self> {
        Ok(Self)
    }

    pub(super) fn exceeded_memory(&self, _: u32) -> Option<u64> {
        None
    }

    pub(super) async fn ended(&self, child: &mut tokio::process::Child) -> io::Result<()> {
        child.wait().await.map(drop)
    }

    pub(super) fn end(&mut self) -> Option<ExitStatus> {
        None
    }
}
