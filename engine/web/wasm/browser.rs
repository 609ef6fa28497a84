//! What the worker lends the engine: a clock, a linker, and a way to send messages.

use serde_json::{Value as Json, json};
use std::collections::BTreeMap;
use std::time::Duration;

/// A longer one would hold up the page that takes it in.
const MOST_MESSAGE_BYTES: usize = 8 << 20;
const PAGE_BYTES: u64 = 1 << 16;
/// Well below the 4 GiB that WebAssembly can address, since its memory never shrinks and a phone has little.
const MEMORY_CAP: u64 = 1 << 30;

#[link(wasm_import_module = "worker")]
unsafe extern "C" {
    safe fn milliseconds() -> f64;
    safe fn send(bytes: *const u8, length: usize);
    safe fn link(bytes: *const u8, length: usize) -> usize;
    safe fn unlink(index: usize);
}

pub fn post(message: &Json) {
    let mut text = message.to_string();
    if text.len() > MOST_MESSAGE_BYTES {
        text = json!({ "error": "This is too large to show in a browser." }).to_string();
    }
    send(text.as_ptr(), text.len());
}

#[derive(Debug)]
struct Browser;

impl puz::Host for Browser {
    fn now(&self) -> Duration {
        Duration::from_secs_f64(milliseconds() / 1000.0)
    }

    fn resident_bytes(&self) -> u64 {
        core::arch::wasm32::memory_size::<0>() as u64 * PAGE_BYTES
    }

    fn default_memory_cap(&self) -> u64 {
        MEMORY_CAP
    }
}

/// A value that is kept for a parameter which the spec no longer has is passed over.
pub fn options(spec: &puz::Spec, params: &BTreeMap<String, String>) -> puz::Options {
    let linker = puz::Linker { link: |module| link(module.as_ptr(), module.len()), unlink: |index| unlink(index) };
    // SAFETY: `site/worker.js` links a module as the engine asks.
    unsafe { linker.install() };
    let options = puz::Options::new().host(&Browser).progress(|progress| {
        let seconds = progress.elapsed.as_secs_f64();
        post(&json!({ "progress": { "states": progress.states, "bound": progress.bound, "seconds": seconds } }));
    });
    let set = spec.parameters().into_iter().filter_map(|own| params.get_key_value(&own.name));
    set.fold(options, |options, (name, value)| options.set(name, value))
}
