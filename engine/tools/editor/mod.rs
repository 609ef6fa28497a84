//! What an editor asks about a spec, answered in the terms of the Language Server Protocol.

mod completion;
mod document;
mod hover;
mod lines;
mod mention;

pub use document::Document;
