//! What a piece of work was done for, as a hash that no two things share.

use std::hash::{Hash, Hasher};

/// The version, and the sources that it was built from.
pub const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("PUZ_SOURCES"));

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint(pub [u8; 32]);

struct Blake3(blake3::Hasher);

impl Hasher for Blake3 {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        Fingerprint(self.0.finalize().into()).words()[0]
    }
}

impl Fingerprint {
    /// It also stands for this build, and for the byte order and word size of this machine.
    pub fn of(value: impl Hash) -> Fingerprint {
        let mut hasher = Blake3(blake3::Hasher::new());
        (BUILD, 1usize, value).hash(&mut hasher);
        Fingerprint(hasher.0.finalize().into())
    }

    /// Of bytes that mean the same to every build on every machine. Neither this nor what is given to it may ever change.
    pub fn lasting<'p>(parts: impl IntoIterator<Item = &'p [u8]>) -> Fingerprint {
        let mut hasher = blake3::Hasher::new();
        for part in parts {
            hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
        }
        Fingerprint(hasher.finalize().into())
    }

    pub fn words(self) -> [u64; 4] {
        bytemuck::cast(self.0)
    }

    /// Enough of it for a file's name.
    pub fn short(self) -> String {
        format!("{:016x}", self.words()[0])
    }
}
