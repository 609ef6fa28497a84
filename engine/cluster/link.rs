//! A connection as timely gets it. Timely panics on any error of a socket, so an error is reported here and never returned.

use super::SILENCE;
use super::handshake::Peer;
use super::noise::Session;
use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::Arc;
use timely::communication::allocator::zero_copy::stream::Stream;

/// Hears what has become of the process at the other end.
pub type Alarm = Arc<dyn Fn(String) + Send + Sync>;

pub struct Link {
    socket: TcpStream,
    session: Arc<Session>,
    alarm: Alarm,
}

impl Link {
    pub fn new(Peer { socket, session, .. }: Peer, alarm: Alarm) -> io::Result<Link> {
        socket.set_read_timeout(Some(SILENCE)).map(|()| Link { socket, session: Arc::new(session), alarm })
    }

    fn carry(&self, transferred: io::Result<usize>) -> io::Result<usize> {
        use io::ErrorKind::{InvalidData, TimedOut, UnexpectedEof, WouldBlock};
        let Err(error) = transferred else { return transferred };
        let why = match error.kind() {
            UnexpectedEof => "has ended".to_owned(),
            TimedOut | WouldBlock => format!("has been silent for {} s", SILENCE.as_secs()),
            InvalidData => format!("is lost: {error}"),
            _ => format!("has ended or cannot be reached: {error}"),
        };
        (self.alarm)(why);
        loop {
            std::thread::park();
        }
    }
}

impl Read for Link {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.carry(self.session.read(&self.socket, bytes))
    }
}

impl Write for Link {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.is_empty() { Ok(0) } else { self.carry(self.session.write(&self.socket, bytes)) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Link {
    fn try_clone(&self) -> io::Result<Link> {
        Ok(Link { socket: self.socket.try_clone()?, session: self.session.clone(), alarm: self.alarm.clone() })
    }

    fn set_nonblocking(&self, nonblocking: bool) -> io::Result<()> {
        self.socket.set_nonblocking(nonblocking)
    }

    fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        self.socket.shutdown(how)
    }
}
