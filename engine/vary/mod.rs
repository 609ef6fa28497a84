//! Makes valid inputs for any spec, by varying a sample.
