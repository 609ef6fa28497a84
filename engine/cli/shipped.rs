//! The specs of `puzzles/`, built into the binary so that they can be run by name from anywhere.

include!(concat!(env!("OUT_DIR"), "/shipped.rs"));

pub fn shipped(name: &str) -> Option<&'static Shipped> {
    SHIPPED.iter().find(|puzzle| puzzle.name == name)
}

pub struct Shipped {
    pub name: &'static str,
    pub spec: &'static str,
    /// The name and text of each file in its folder: levels, and their snapshots.
    pub files: &'static [(&'static str, &'static str)],
}
