//! How a request comes in and its reply goes out. Both are JSON; `site/engine.js` has their types.

use crate::browser;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};
use std::cell::RefCell;

/// What messages call the spec of a request.
pub const SPEC_NAME: &str = "spec.puz";

pub type Answered = Result<Json, Box<dyn std::error::Error>>;

thread_local! {
    static REQUEST: RefCell<Vec<u8>> = RefCell::default();
}

/// Makes room for a request of so many bytes, which the worker then writes there.
#[unsafe(no_mangle)]
pub extern "C" fn room(length: usize) -> *mut u8 {
    REQUEST.with_borrow_mut(|request| {
        request.resize(length, 0);
        request.as_mut_ptr()
    })
}

/// Answers that request with one message, after any number about its progress.
pub fn respond<Request: DeserializeOwned>(answer: impl FnOnce(&Request) -> Answered) {
    browser::post(&match REQUEST.with_borrow(|request| serde_json::from_slice(request)) {
        Ok(request) => match answer(&request) {
            Ok(result) => json!({ "result": result }),
            Err(error) => json!({ "error": error.to_string() }),
        },
        Err(error) => json!({ "error": format!("the request is malformed: {error}") }),
    });
}
