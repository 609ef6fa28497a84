//! `engine view --game`: the page that the playground exports. `site/pack.js` reads what this writes.

use super::download::Download;
use super::{View, html};
use crate::cli::{Failure, files};
use crate::lang::{Case, Diagnostic, Reader, Settings, Source, Spec, reads_input};
use crate::limits::Halt;
use crate::sorting::SharedSort;
use crate::tools::shipped::shipped_base;
use serde_json::{Value as Json, json};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The game with no levels yet. It holds the engine as WebAssembly, which Cargo alone cannot build.
const TEMPLATE: &str = "game.html";

impl View {
    pub(super) fn game_page(&self, spec: &Arc<Spec>) -> Result<String, Failure> {
        let (template, own) = (self.template()?, &spec.sources.files[0]);
        if spec.sources.amendments > 0 || crate::lang::check::check(own, &shipped_base).spec.is_none() {
            let error = error!("a game holds one file, which may extend only a shipped puzzle");
            return Err(error.hint("put all of its rules in that file").into());
        }
        let folder = self.level.input.as_deref().filter(|input| input.is_dir());
        let download = folder.map(|folder| Download::beside(folder, &self.flags.options().limits)).transpose()?;
        let (download, mut settings) = (download.unwrap_or_default(), self.flags.settings());
        let is_unset = |(name, _): &&(String, String)| self.flags.set.iter().all(|(own, _)| own != name);
        settings.params.extend(download.params.iter().filter(is_unset).cloned());
        let (mut inputs, mut levels) = (Vec::new(), Vec::new());
        for input in self.inputs(spec, &download)? {
            levels.extend(self.levels(spec, &input, inputs.len(), &settings, &download)?);
            inputs.push(input.text);
        }
        if levels.is_empty() {
            return Err(error!("there is no level to put in the game").into());
        }
        let params =
            serde_json::Map::from_iter(settings.params.iter().map(|(name, value)| (name.clone(), json!(value))));
        let pack = json!({ "name": spec.name, "spec": own.text, "params": params, "inputs": inputs, "levels": levels });
        Ok(html::with_data(&template, &pack))
    }

    /// A release has it beside the binary, and a checkout in `target/site`.
    fn template(&self) -> Result<String, Diagnostic> {
        let program = std::env::current_exe().and_then(std::fs::canonicalize).unwrap_or_default();
        let usual = || vec![program.with_file_name(""), program.with_file_name("../site")];
        let folders = self.site.clone().map_or_else(usual, |site| vec![site]);
        let mut texts = folders.iter().filter_map(|folder| std::fs::read_to_string(folder.join(TEMPLATE)).ok());
        texts.find(|text| text.contains(r#"id="engine""#) && text.contains("json\">null")).ok_or_else(|| {
            error!("a game is made from the playground's {TEMPLATE}, and {} has none", folders[0].display())
                .hint("build the playground with `engine/web/build`, and give its folder with --site")
        })
    }

    /// The input, or if that is a folder its `.in` files: in the order of a download, and then by name.
    fn inputs(&self, spec: &Spec, download: &Download) -> Result<Vec<Source>, Diagnostic> {
        let paths = match self.level.input.as_deref() {
            None if !reads_input(spec) => return Ok(vec![Source::new(&spec.name, "")]),
            Some(folder) if folder.is_dir() => {
                let entries = folder.read_dir().map_err(|error| files::unreadable(folder, error))?;
                let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
                paths.retain(|path| path.extension().is_some_and(|extension| extension == "in"));
                paths.sort_on(|path| (download.find(path).map_or(usize::MAX, |(at, _)| at), path.clone()));
                paths
            }
            path => vec![path.unwrap_or(Path::new("-")).to_owned()],
        };
        paths.iter().map(|path| files::read_text(path, &self.flags.options().limits)).collect()
    }

    fn levels(
        &self,
        spec: &Arc<Spec>,
        input: &Source,
        number: usize,
        settings: &Settings,
        download: &Download,
    ) -> Result<Vec<Json>, Diagnostic> {
        let reader = Reader::new(spec, &input.name, input.text.as_bytes(), settings, &self.flags.options().limits);
        let cases = reader.collect::<Result<Vec<_>, Halt>>().map_err(|halt| match halt {
            Halt::Fault(fault) => spec.sources.quoted(fault),
            Halt::Limit(limit) => error!("reading {} was stopped by --{}", input.name, limit.name()),
        })?;
        let stem = Path::new(&input.name).file_stem().unwrap_or_default().to_string_lossy().replace("<stdin>", "level");
        let stem = download.find(Path::new(&input.name)).map_or(stem, |(_, name)| name.to_owned());
        let untitled = |at: usize| if cases.len() > 1 { format!("{stem} {}", at + 1) } else { stem.clone() };
        let level = |(at, case): (usize, &Case)| json!({ "title": case.title.clone().unwrap_or_else(|| untitled(at)), "input": number, "case": at });
        Ok(cases.iter().enumerate().map(level).collect())
    }
}
