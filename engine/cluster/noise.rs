//! A connection inside the Noise protocol, with a pre-shared key. All that crosses it is encrypted and authenticated.

use crate::limits::locked;
use snow::{HandshakeState, StatelessTransportState};
use std::collections::VecDeque;
use std::io::{self, Read};
use std::sync::Mutex;

const PROTOCOL: &str = "Noise_NNpsk0_25519_ChaChaPoly_BLAKE2s";
const TAG_BYTES: usize = 16;
/// On the wire, a message follows its length in two bytes.
const MAX_MESSAGE_BYTES: usize = u16::MAX as usize;

/// Each message has the next nonce of its direction, so none can be dropped, repeated or reordered unnoticed.
pub struct Session {
    keys: StatelessTransportState,
    sent: Mutex<u64>,
    /// With what has been decrypted and not yet read.
    received: Mutex<(u64, VecDeque<u8>)>,
}

fn forged(_: snow::Error) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "a message from it was damaged or forged")
}

fn read_message(mut wire: impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 2];
    wire.read_exact(&mut length)?;
    let mut message = vec![0; u16::from_be_bytes(length).into()];
    wire.read_exact(&mut message).map(|()| message)
}

/// The message that `write` makes in at most so many bytes, after its length.
fn framed(most: usize, write: impl FnOnce(&mut [u8]) -> Result<usize, snow::Error>) -> io::Result<Vec<u8>> {
    let mut frame = vec![0; 2 + most];
    let length = write(&mut frame[2..]).map_err(io::Error::other)?;
    frame[..2].copy_from_slice(&(length as u16).to_be_bytes());
    frame.truncate(2 + length);
    Ok(frame)
}

impl Session {
    /// The caller speaks first. A listener with another key sees that at once, and sends nothing.
    pub fn open(mut wire: impl Read + io::Write, key: &[u8; 32], prologue: &[u8], calls: bool) -> io::Result<Session> {
        let begin = || -> Result<HandshakeState, snow::Error> {
            let builder = snow::Builder::new(PROTOCOL.parse()?).prologue(prologue)?.psk(0, key)?;
            if calls { builder.build_initiator() } else { builder.build_responder() }
        };
        let mut handshake = begin().map_err(io::Error::other)?;
        while !handshake.is_handshake_finished() {
            match handshake.is_my_turn() {
                true => wire.write_all(&framed(MAX_MESSAGE_BYTES, |out| handshake.write_message(&[], out))?)?,
                false => drop(handshake.read_message(&read_message(&mut wire)?, &mut []).map_err(forged)?),
            }
        }
        let keys = handshake.into_stateless_transport_mode().map_err(io::Error::other)?;
        Ok(Session { keys, sent: Mutex::new(0), received: Mutex::default() })
    }

    /// Sends as many of the bytes as one message holds, and says how many.
    pub fn write(&self, mut wire: impl io::Write, bytes: &[u8]) -> io::Result<usize> {
        let (mut nonce, bytes) = (locked(&self.sent), &bytes[..bytes.len().min(MAX_MESSAGE_BYTES - TAG_BYTES)]);
        let frame = framed(bytes.len() + TAG_BYTES, |out| self.keys.write_message(*nonce, bytes, out))?;
        *nonce += 1;
        wire.write_all(&frame).map(|()| bytes.len())
    }

    /// Waits for a message only if nothing is left of the last.
    pub fn read(&self, mut wire: impl Read, bytes: &mut [u8]) -> io::Result<usize> {
        let (nonce, unread) = &mut *locked(&self.received);
        while unread.is_empty() {
            let message = read_message(&mut wire)?;
            let mut plain = vec![0; message.len()];
            let length = self.keys.read_message(*nonce, &message, &mut plain).map_err(forged)?;
            plain.truncate(length);
            (*nonce, *unread) = (*nonce + 1, plain.into());
        }
        unread.read(bytes)
    }
}
