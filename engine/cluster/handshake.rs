//! Two processes prove to each other that they have the secret, and compare what they are about to run.
//!
//! Each greets the other, and they open a Noise session. Its first message could be a recording, so the listener takes the
//! caller for real only once that has sent its rank and its terms inside the session. Then it sends its own.

use super::noise::Session;
use crate::checkpoint::Fingerprint;
use crate::lang::listed;
use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

const GREETING: &[u8; 16] = b"puz cluster 2\n\0\0";
const KEY_CONTEXT: &str = "puz cluster 2 pre-shared key";
const TIME_ALLOWED: Duration = Duration::from_secs(5);
const TERMS: [&str; 5] = ["version of the engine", "spec", "input", "command or set of options", "number of hosts"];
/// A rank, and a hash for each term.
const CLAIM_BYTES: usize = 8 + 32 * TERMS.len();

/// What must be the same in all processes, in the order of `TERMS`.
pub type Terms = [Fingerprint; TERMS.len()];

pub struct Credentials {
    key: [u8; 32],
    claim: Vec<u8>,
}

/// Another process, which has the secret and the same terms.
pub struct Peer {
    pub rank: usize,
    pub socket: TcpStream,
    pub session: Session,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Caller,
    Listener,
}

pub enum Refusal {
    /// The other side did not prove that it has the secret.
    Stranger,
    /// The listener hung up on the caller's first message.
    Rejected,
    /// It has the secret, but its run is another: its rank, and in what they differ.
    Differs(usize, String),
}

impl From<io::Error> for Refusal {
    fn from(_: io::Error) -> Refusal {
        Refusal::Stranger
    }
}

impl Credentials {
    pub fn new(secret: &[u8], rank: usize, terms: Terms) -> Credentials {
        let claim = (rank as u64).to_le_bytes().into_iter().chain(terms.iter().flat_map(|term| term.0)).collect();
        Credentials { key: blake3::derive_key(KEY_CONTEXT, secret), claim }
    }

    pub fn shake(&self, socket: TcpStream, role: Role) -> Result<Peer, Refusal> {
        let (mut wire, calls) =
            (Hurried { socket: &socket, deadline: Instant::now() + TIME_ALLOWED }, role == Role::Caller);
        let (mut greeting, mut claim) = ([0; GREETING.len()], [0; CLAIM_BYTES]);
        socket
            .set_nodelay(true)
            .and_then(|()| wire.write_all(GREETING))
            .and_then(|()| wire.read_exact(&mut greeting))?;
        if greeting != *GREETING {
            return Err(Refusal::Stranger);
        }
        let session = Session::open(&mut wire, &self.key, GREETING, calls).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof if calls => Refusal::Rejected,
            _ => Refusal::Stranger,
        })?;
        if calls {
            session.write(&mut wire, &self.claim)?;
        }
        if session.read(&mut wire, &mut claim)? != CLAIM_BYTES {
            return Err(Refusal::Stranger);
        }
        if !calls {
            session.write(&mut wire, &self.claim)?;
        }
        self.compare(&claim).map(|rank| Peer { rank, socket, session })
    }

    fn compare(&self, claim: &[u8; CLAIM_BYTES]) -> Result<usize, Refusal> {
        let rank = u64::from_le_bytes(std::array::from_fn(|at| claim[at])) as usize;
        let terms = claim[8..].chunks(32).zip(self.claim[8..].chunks(32)).zip(TERMS);
        let mut differing: Vec<String> = terms.filter(|((a, b), _)| a != b).map(|(_, term)| term.to_owned()).collect();
        // Another version may make any of its fingerprints in another way.
        if differing.first().is_some_and(|first| first == TERMS[0]) {
            differing.truncate(1);
        }
        if differing.is_empty() { Ok(rank) } else { Err(Refusal::Differs(rank, listed(&differing, "and"))) }
    }
}

/// A socket whose deadline holds however slowly the bytes come.
struct Hurried<'s> {
    socket: &'s TcpStream,
    deadline: Instant,
}

impl Read for Hurried<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        // A timeout of zero is refused with an error.
        self.socket.set_read_timeout(Some(self.deadline.saturating_duration_since(Instant::now())))?;
        self.socket.read(bytes)
    }
}

impl Write for Hurried<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.socket.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
