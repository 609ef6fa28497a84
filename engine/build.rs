//! Lists `puzzles/` for the binary to embed, so that adding a puzzle takes no change to the engine.
//!
//! It also sets `hosted`, wherever `Cargo.toml` brings in the crates for machine code, memory gauges and disk.

#![allow(clippy::disallowed_methods, reason = "this runs only where the engine is built")]

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn entries(folder: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<PathBuf> =
        paths.filter(|path| extensions.iter().any(|wanted| path.extension() == Some(wanted.as_ref()))).collect();
    paths.sort();
    paths
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=puzzles");
    println!("cargo::rustc-check-cfg=cfg(hosted)");
    if env::var_os("CARGO_CFG_PUZ_CORE").is_none() && env::var("CARGO_CFG_TARGET_FAMILY").as_deref() != Ok("wasm") {
        println!("cargo::rustc-cfg=hosted");
    }
    let folder = |variable: &str| env::var_os(variable).map(PathBuf::from).ok_or(io::ErrorKind::NotFound);
    let mut code = "pub static SHIPPED: &[Shipped] = &[\n".to_owned();
    for spec in entries(&folder("CARGO_MANIFEST_DIR")?.join("puzzles"), &["puz"]) {
        let file = |path: &PathBuf| format!("({:?}, include_str!({path:?})),", path.file_name().unwrap_or_default());
        let files: String = entries(&spec.with_extension(""), &["in", "snap"]).iter().map(file).collect();
        let name = spec.file_stem().unwrap_or_default();
        code += &format!("Shipped {{ name: {name:?}, spec: include_str!({spec:?}), files: &[{files}] }},\n");
    }
    fs::write(folder("OUT_DIR")?.join("shipped.rs"), code + "];\n")
}
