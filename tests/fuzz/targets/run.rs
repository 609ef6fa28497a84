//! Compiles and runs a spec, and holds native code against the interpreter.
#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};

fuzz_target!(|bytes: &[u8]| {
    puz_fuzz::properties::run(bytes);
});
fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| { puz_fuzz::mutate(data, size, most, seed) });
