//! `Spec::export` for a browser's worker. It is a module of its own, so that only those who use it download it.
#![cfg(target_family = "wasm")]

mod browser;
mod exchange;

use puz::Spec;
use std::collections::BTreeMap;

#[derive(serde::Deserialize)]
struct Request {
    spec: String,
    params: BTreeMap<String, String>,
}

#[unsafe(no_mangle)]
pub extern "C" fn respond() {
    exchange::respond(|Request { spec, params }| {
        let spec = Spec::parse(exchange::SPEC_NAME, spec)?;
        Ok(spec.export(&browser::options(&spec, params))?.into())
    });
}
