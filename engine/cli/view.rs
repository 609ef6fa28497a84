//! `engine view`.

mod download;
mod excerpt;
mod game;
mod html;
mod overview;
mod pictures;

use super::cases::{Cases, Taken};
use super::flags::{CaseName, Flags, Level};
use super::{Ended, Status, files, terminal};
use crate::lang::check::spec::{self};
use crate::lang::{Diagnostic, Spec, printable};
use excerpt::Excerpt;
use overview::Overview;
use same_file::Handle;
use serde_json::json;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

/// Write one web page that shows a level, its solution and its state graph
#[derive(clap::Args)]
#[command(after_help = "Example:\n  engine view log puzzles/log/forest.in -o forest.html")]
pub struct View {
    #[command(flatten)]
    level: Level,
    /// The HTML file to write; `-` for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Which case of the input, by its number from 1 or its title [default: 1]
    #[arg(long, value_name = "CASE")]
    case: Option<CaseName>,
    /// Write a game of every case in place of the study page; the input may be a folder of .in files
    #[arg(long, conflicts_with = "case")]
    game: bool,
    /// With --game, the folder of the built playground [default: the binary's own, or ../site from there]
    #[arg(long, value_name = "FOLDER", requires = "game")]
    site: Option<PathBuf>,
    #[command(flatten)]
    flags: Flags,
}

impl View {
    pub(super) fn execute(self) -> Ended {
        if self.game {
            let spec = files::spec(&self.level.spec, &self.flags)?;
            self.spare_other_files(&spec)?;
            return self.write(&self.game_page(&spec)?);
        }
        let mut cases = Cases::open(&self.level, &self.flags)?;
        self.spare_other_files(&cases.solver.spec)?;
        cases.solver.options.outlasts_plain_search = true;
        let taken = cases.pick(self.case.as_ref())?;
        let studied = cases.study(&taken, |solver, walker, budget| {
            let overview = Overview::of(solver, walker, budget)?;
            let excerpt = Excerpt::around(&overview, walker, budget)?;
            let note = overview.omission(excerpt.states(), excerpt.is_cut);
            let mut page = excerpt.into_json();
            page["name"] = json!(printable(solver.spec.story.title.as_ref().unwrap_or(&solver.spec.name)));
            page["level"] = json!(self.level_name(&solver.spec, &taken));
            page["about"] = json!(printable(&solver.spec.story.help.clone().unwrap_or_else(|| solver.spec.about())));
            page["cap"] = json!(overview.cap);
            page["figures"] = json!(overview.figures(&solver.spec));
            page["notes"] =
                json!([overview.verdict(&solver.spec), note.clone()].into_iter().flatten().collect::<Vec<_>>());
            page["byDepth"] = json!(overview.by_depth());
            Ok((html::page(&page), note))
        })?;
        let (page, note) = match studied {
            Ok(made) => made,
            Err(stop) => return Ok(stop.report("stopped\n")),
        };
        self.write(&page).inspect(|_| note.iter().for_each(|note| terminal::tell(note)))
    }

    fn write(&self, page: &str) -> Ended {
        match self.output == Path::new("-") {
            true => terminal::print(page),
            false => files::write(&self.output, page)?,
        }
        Ok(Status::Answered)
    }

    /// The page may take the place only of another page, or of an empty file.
    fn spare_other_files(&self, spec: &Spec) -> Result<(), Diagnostic> {
        let plain_file =
            |path: &Path| Some(path).filter(|path| path.is_file()).and_then(|path| Handle::from_path(path).ok());
        let Some(output) = plain_file(&self.output).filter(|_| self.output != Path::new("-")) else { return Ok(()) };
        let input = match self.level.input.as_deref().filter(|path| *path != Path::new("-")) {
            Some(path) => plain_file(path),
            None => Handle::stdin().ok(),
        };
        let specs = spec.sources.files.iter().map(|source| Path::new(&source.name)).chain([&*self.level.spec]);
        let why = match specs.filter_map(plain_file).chain(input).any(|read| read == output) {
            true => "which this command reads",
            false if is_page_or_empty(&self.output) => return Ok(()),
            false => "which is no web page",
        };
        Err(error!("the page would overwrite {}, {why}", self.output.display()).hint("give `-o` another file"))
    }

    /// Only the file's stem, since the page is for others to see.
    fn level_name(&self, spec: &Spec, taken: &Taken) -> String {
        let file = self.level.input.as_deref().filter(|path| *path != Path::new("-")).and_then(Path::file_stem);
        let file = file.map(|stem| printable(&stem.to_string_lossy()).into_owned());
        let case = (spec.cases != spec::Cases::One && self.case.is_some()).then(|| format!("case {}", taken.number));
        file.into_iter().chain(taken.title().map(str::to_owned).or(case)).collect::<Vec<_>>().join(", ")
    }
}

/// It goes by the name of the file that a link leads to, or else by how that begins.
fn is_page_or_empty(path: &Path) -> bool {
    const OPENING: &[u8] = b"<!doctype html";
    let real = path.canonicalize().unwrap_or_default();
    let mut first = Vec::new();
    real.extension().is_some_and(|own| own.eq_ignore_ascii_case("html") || own.eq_ignore_ascii_case("htm"))
        || File::open(path).and_then(|file| file.take(OPENING.len() as u64).read_to_end(&mut first)).is_ok()
            && (first.is_empty() || first.eq_ignore_ascii_case(OPENING))
}
