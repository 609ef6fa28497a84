//! Makes a trusted connection to every other process. Each calls those of lower rank, and listens for the rest.

use super::handshake::{Credentials, Peer, Refusal, Role};
use super::{Hosts, PATIENCE};
use crate::lang::{Diagnostic, listed};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, Builder};
use std::time::{Duration, Instant};

const PAUSE: Duration = Duration::from_millis(20);
const DIAL_TIME: Duration = Duration::from_secs(2);
/// Strangers cannot fill the terminal.
const MAX_WARNINGS: usize = 8;

pub enum JoinError {
    Refused(Diagnostic),
    Missing(Diagnostic),
}

/// How one handshake ended.
struct Met {
    /// Whom this process called, if it did.
    called: Option<usize>,
    from: SocketAddr,
    peer: Result<Peer, Refusal>,
}

/// A peer for each rank but the own. Once it has them all, it listens no longer.
pub fn connect(
    hosts: &Hosts,
    listen: SocketAddr,
    credentials: Credentials,
    timeout: Option<Duration>,
    warn: fn(&Diagnostic),
) -> Result<Vec<Option<Peer>>, JoinError> {
    let patience = timeout.map_or(PATIENCE, |timeout| timeout.min(PATIENCE));
    let (own, deadline, credentials) = (hosts.rank, Instant::now() + patience, Arc::new(credentials));
    let listener = TcpListener::bind(listen).and_then(|bound| bound.set_nonblocking(true).map(|()| bound));
    let listener = listener.map_err(|error| {
        let error = error!("{} cannot listen on {listen}: {error}", hosts.name(own));
        JoinError::Refused(
            error
                .hint("the line for its --rank, or else --listen, must be an address of this machine with a free port"),
        )
    })?;
    let (report, reports) = mpsc::channel();
    for rank in 0..own {
        let (address, credentials, report) = (hosts.address(rank), credentials.clone(), report.clone());
        // If no thread starts, that process is missing at the deadline.
        drop(Builder::new().spawn(move || call(rank, address, &credentials, deadline, &report)));
    }
    let (mut peers, mut warnings): (Vec<_>, _) = ((0..hosts.len()).map(|_| None).collect(), 0);
    loop {
        let missing = (0..hosts.len()).filter(|&rank| rank != own && peers[rank].is_none());
        let missing: Vec<String> = missing.map(|rank| hosts.name(rank)).collect();
        if missing.is_empty() {
            return Ok(peers);
        } else if Instant::now() >= deadline {
            let error = error!("{} did not join within {} s", listed(&missing, "and"), patience.as_secs_f64());
            let error = if patience < PATIENCE { error.note("that is the time limit of --timeout") } else { error };
            return Err(JoinError::Missing(
                error.hint("start all with the same command and hosts, each with its --rank"),
            ));
        }
        let next = listener.accept().map(|(stream, from)| answer(stream, from, credentials.clone(), report.clone()));
        let Ok(met) = reports.recv_timeout(if next.is_ok() { Duration::ZERO } else { PAUSE }) else { continue };
        let is_called = met.called.is_some();
        match admitted(met, hosts) {
            Ok(peer @ Peer { rank, .. }) => peers[rank] = Some(peer),
            Err(why) if is_called => return Err(JoinError::Refused(Diagnostic::error(why))),
            Err(why) => {
                warnings += 1;
                (warnings <= MAX_WARNINGS).then(|| warn(&Diagnostic::warning(format!("dropped a connection: {why}"))));
            }
        }
    }
}

/// The peer, or why it is none.
fn admitted(Met { called, from, peer }: Met, hosts: &Hosts) -> Result<Peer, String> {
    let is_expected = |rank| called.map_or((hosts.rank + 1..hosts.len()).contains(&rank), |called| called == rank);
    match peer {
        Ok(peer) if is_expected(peer.rank) => Ok(peer),
        Ok(Peer { rank, .. }) => Err(format!("{from} says that it is process {rank}, so the lists of hosts differ")),
        Err(Refusal::Differs(rank, terms)) => Err(format!("process {rank} ({from}) has another {terms}")),
        Err(Refusal::Rejected) => {
            Err(format!("process {} ({from}) has another secret in PUZ_SECRET", called.unwrap_or(0)))
        }
        Err(Refusal::Stranger) => Err(format!("{from} did not prove that it has the secret")),
    }
}

/// Tries until a process of ours answers. Before that one starts, anything may have its port.
fn call(rank: usize, address: SocketAddr, credentials: &Credentials, deadline: Instant, report: &Sender<Met>) {
    while Instant::now() < deadline {
        let stream = TcpStream::connect_timeout(&address, DIAL_TIME).map_err(Refusal::from);
        match stream.and_then(|stream| credentials.shake(stream, Role::Caller)) {
            Err(Refusal::Stranger) => thread::sleep(PAUSE),
            peer => return drop(report.send(Met { called: Some(rank), from: address, peer })),
        }
    }
}

/// On a thread of its own, so that a caller who says nothing holds up no other.
fn answer(stream: TcpStream, from: SocketAddr, credentials: Arc<Credentials>, report: Sender<Met>) {
    drop(Builder::new().spawn(move || {
        let shaken = stream.set_nonblocking(false).map_err(Refusal::from);
        let peer = shaken.and_then(|()| credentials.shake(stream, Role::Listener));
        drop(report.send(Met { called: None, from, peer }));
    }));
}
