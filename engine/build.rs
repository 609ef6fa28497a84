//! Lists `puzzles/` for the binary to embed, so that adding a puzzle takes no change to the engine.
//!
//! It also sets `hosted`, wherever `Cargo.toml` brings in the crates for machine code, memory gauges and disk.
//!
//! What is left without it, for WebAssembly or `--cfg puz_core`, has no Cranelift, threads, clock or disk.

#![allow(clippy::disallowed_methods, reason = "this runs only where the engine is built")]

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn entries(folder: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<PathBuf> =
        paths.filter(|path| extensions.iter().any(|wanted| path.extension() == Some(wanted.as_ref()))).collect();
    paths.sort();
    paths
}

/// Builds of one version number may still lay out states differently, so checkpoints and peers go by the sources.
fn hash_sources(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_dir() {
        let mut paths = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        paths.sort();
        return paths.iter().try_for_each(|path| hash_sources(path, hasher));
    }
    if path.extension().is_some_and(|extension| extension == "rs") {
        fs::read_to_string(path)?.lines().for_each(|line| line.hash(hasher));
    }
    Ok(())
}

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for folder in ["checkpoint", "cluster", "codegen", "heuristic", "lang", "model", "search", "solve"] {
        println!("cargo::rerun-if-changed=engine/{folder}");
        hash_sources(&Path::new("engine").join(folder), &mut hasher)?;
    }
    println!("cargo::rustc-env=PUZ_SOURCES={:016x}", hasher.finish());
    println!("cargo::rerun-if-changed=puzzles");
    println!("cargo::rustc-check-cfg=cfg(hosted)");
    if env::var_os("CARGO_CFG_PUZ_CORE").is_none() && env::var("CARGO_CFG_TARGET_FAMILY").as_deref() != Ok("wasm") {
        println!("cargo::rustc-cfg=hosted");
    }
    let folder = |variable: &str| env::var_os(variable).map(PathBuf::from).ok_or(io::ErrorKind::NotFound);
    let kinds: &[&str] = if env::var_os("CARGO_FEATURE_CLI").is_some() { &["in", "snap"] } else { &["in"] };
    let mut code = "pub static SHIPPED: &[Shipped] = &[\n".to_owned();
    for spec in entries(&folder("CARGO_MANIFEST_DIR")?.join("puzzles"), &["puz"]) {
        let file = |path: &PathBuf| format!("({:?}, include_str!({path:?})),", path.file_name().unwrap_or_default());
        let files: String = entries(&spec.with_extension(""), kinds).iter().map(file).collect();
        let name = spec.file_stem().unwrap_or_default();
        code += &format!("Shipped {{ name: {name:?}, spec: include_str!({spec:?}), files: &[{files}] }},\n");
    }
    fs::write(folder("OUT_DIR")?.join("shipped.rs"), code + "];\n")
}
