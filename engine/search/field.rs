//! A part of a packed state.

/// A field never straddles two words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub word: usize,
    pub shift: u32,
    pub bits: u32,
}

impl Field {
    /// It has no bits, and reads as 0.
    pub const NONE: Field = Field { word: 0, shift: 0, bits: 0 };

    #[inline]
    pub fn read(&self, state: &[u64]) -> u64 {
        state[self.word] >> self.shift & low_mask(self.bits)
    }

    pub fn write(&self, state: &mut [u64], code: u64) {
        state[self.word] = state[self.word] & !(low_mask(self.bits) << self.shift) | code << self.shift;
    }
}

pub fn low_mask(bits: u32) -> u64 {
    u64::MAX.checked_shr(64 - bits).unwrap_or(0)
}
