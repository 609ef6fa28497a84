//! The input reader.
#![no_main]

use puz_fuzz::properties::{input, readers};
use std::path::Path;
use std::sync::LazyLock;

static READERS: LazyLock<Vec<puz::Spec>> =
    LazyLock::new(|| readers(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..")));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| input(&READERS, bytes));
