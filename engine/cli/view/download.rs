//! What the playground's download says of its levels, in the file that `site/archive.js` writes.

use crate::cli::files;
use crate::lang::Diagnostic;
use crate::limits::Limits;
use serde_json::Value as Json;
use std::path::Path;

const NAMES_FILE: &str = "playground.json";

#[derive(Default)]
pub struct Download {
    pub params: Vec<(String, String)>,
    /// In their order: the file of each level, and its name.
    pub levels: Vec<(String, String)>,
}

impl Download {
    /// It is empty unless the file lies beside this folder of levels, and lists some of them.
    pub fn beside(folder: &Path, limits: &Limits) -> Result<Download, Diagnostic> {
        let path = folder.join("..").join(NAMES_FILE);
        if !path.is_file() {
            return Ok(Download::default());
        }
        let listed: Json = serde_json::from_str(&files::read_text(&path, limits)?.text)
            .map_err(|error| error!("{} is damaged: {error}", path.display()))?;
        let text = |value: &Json| value.as_str().map(str::to_owned);
        let (params, levels) = (listed["params"].as_object(), listed["levels"].as_array());
        let download = Download {
            params: params
                .into_iter()
                .flatten()
                .filter_map(|(name, value)| Some((name.clone(), text(value)?)))
                .collect(),
            levels: levels
                .into_iter()
                .flatten()
                .filter_map(|level| text(&level["file"]).zip(text(&level["name"])))
                .collect(),
        };
        let is_of_folder = download.levels.iter().any(|(file, _)| folder.join(file).is_file());
        Ok(if is_of_folder { download } else { Download::default() })
    }

    /// A level's place in the order, and its name.
    pub fn find(&self, path: &Path) -> Option<(usize, &str)> {
        let at = self.levels.iter().position(|(file, _)| path.file_name() == Some(file.as_ref()))?;
        Some((at, &self.levels[at].1))
    }
}
