//! Several processes that share a search: how they find and trust each other, and their messages, on timely dataflow.

mod dataflow;
mod handshake;
mod hosts;
mod link;
mod noise;
mod rendezvous;

pub use dataflow::Cluster;
pub use handshake::{Credentials, Terms};
pub use hosts::Hosts;
pub use rendezvous::{JoinError, connect};

use std::time::Duration;

/// How long a process waits for the others to start, unless its time limit is less.
const PATIENCE: Duration = Duration::from_secs(30);
/// Each process is heard from so often, however busy it is, and counts as lost after so much silence.
const HEARTBEAT: Duration = Duration::from_secs(1);
const SILENCE: Duration = Duration::from_secs(10);
