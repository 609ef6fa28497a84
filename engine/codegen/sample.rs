//! A few of the states that a search has lately expanded.

use crate::limits::locked;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

const STATES_OF_A_BATCH: usize = 8;
const MAX_STATES: usize = 64;

#[derive(Default)]
pub struct Sample {
    is_wanted: AtomicBool,
    states: Mutex<Vec<u64>>,
}

impl Sample {
    /// Asks for some states of the next batch.
    pub fn refresh(&self) {
        self.is_wanted.store(true, Relaxed);
    }

    #[inline]
    pub(super) fn offer(&self, batch: &[u64], words: usize) {
        if self.is_wanted.load(Relaxed) {
            self.keep_some(batch, words);
        }
    }

    #[cold]
    fn keep_some(&self, batch: &[u64], words: usize) {
        self.is_wanted.store(false, Relaxed);
        let mut states = locked(&self.states);
        states.extend(batch.chunks(words).step_by(1 + batch.len() / words / STATES_OF_A_BATCH).flatten());
        let spare = states.len().saturating_sub(MAX_STATES * words);
        states.drain(..spare);
    }

    pub fn take(&self) -> Vec<u64> {
        std::mem::take(&mut locked(&self.states))
    }
}
