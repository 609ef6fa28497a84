//! One test binary, since each binary takes seconds to link.

mod catalogue;
mod harness;
