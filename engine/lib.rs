//! A puzzle language and a state-space search engine.
#![deny(unsafe_code)]
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod api;
mod backend;
mod check;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod compile;
#[cfg(feature = "cli")]
mod editor;
mod eval;
mod graph;
mod input;
mod kernels;
mod limits;
#[cfg(test)]
mod reference;
mod replay;
mod search;
mod solve;
mod source;
mod space;
mod syntax;
mod trial;
mod value;
#[cfg(feature = "cli")]
mod vary;
