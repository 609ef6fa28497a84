//! The engine for a browser's worker.
#![cfg(target_family = "wasm")]

mod browser;
mod exchange;
mod replies;
mod session;

use session::Session;
use std::cell::RefCell;

thread_local! {
    static SESSION: RefCell<Session> = RefCell::default();
}

#[unsafe(no_mangle)]
pub extern "C" fn respond() {
    exchange::respond(|request| SESSION.with_borrow_mut(|session| session.answer(request)));
}
