//! Holds examples, stored solutions and snapshots against a spec.
