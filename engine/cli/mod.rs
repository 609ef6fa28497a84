//! The command line. Arguments, printing and exit statuses live only here.

mod analyze;
mod answers;
mod batch;
mod cases;
mod check;
mod completions;
mod explain;
mod explore;
mod export;
mod files;
mod flags;
mod fmt;
mod generate;
mod graph;
mod list;
mod lsp;
mod new;
mod play;
mod progress;
mod report;
mod run;
mod sample;
mod scale;
mod signals;
mod stress;
mod terminal;
mod test;
mod verify;
mod view;

use crate::lang::Diagnostic;
use crate::limits::on_deep_stack;
use clap::{Parser, Subcommand};
use std::ffi::OsString;

/// Finds the shortest solution of a puzzle that is written in a .puz file.
#[derive(Parser)]
#[command(name = "engine", version, after_help = "Example:\n  engine run log puzzles/log/forest.in --show")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Run),
    Explain(explain::Explain),
    Explore(explore::Explore),
    Analyze(analyze::Analyze),
    Graph(graph::Graph),
    View(view::View),
    Play(play::Play),
    Verify(verify::Verify),
    Test(test::Test),
    Check(check::Check),
    Fmt(fmt::Fmt),
    New(new::New),
    List(list::List),
    Lsp(lsp::Lsp),
    Completions(completions::Completions),
    Export(export::Export),
    Stress(stress::Stress),
    Generate(generate::Generate),
}

impl Command {
    fn execute(self) -> Ended {
        match self {
            Command::Run(command) => command.execute(),
            Command::Explain(command) => command.execute(),
            Command::Explore(command) => command.execute(),
            Command::Analyze(command) => command.execute(),
            Command::Graph(command) => command.execute(),
            Command::View(command) => command.execute(),
            Command::Play(command) => command.execute(),
            Command::Verify(command) => command.execute(),
            Command::Test(command) => command.execute(),
            Command::Check(command) => command.execute(),
            Command::Fmt(command) => command.execute(),
            Command::New(command) => command.execute(),
            Command::List(command) => command.execute(),
            Command::Lsp(command) => command.execute(),
            Command::Completions(command) => command.execute(),
            Command::Export(command) => command.execute(),
            Command::Stress(command) => command.execute(),
            Command::Generate(command) => command.execute(),
        }
    }
}

/// Exit statuses. Of several, the greatest is the one reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Answered = 0,
    Differs = 1,
    Refused = 2,
    Stopped = 3,
    Interrupted = 130,
}

/// Mistakes that end a command with `Status::Refused`.
struct Failure(Vec<Diagnostic>);

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Failure {
        Failure(vec![error])
    }
}

type Ended = Result<Status, Failure>;

fn conclude(ended: Ended) -> Status {
    ended.unwrap_or_else(|Failure(errors)| {
        errors.iter().for_each(terminal::diagnose);
        Status::Refused
    })
}

/// `--json` is looked for first, since it also bears on how a mistake in the other arguments is reported.
fn parse_arguments(words: &[OsString]) -> Result<Arguments, Diagnostic> {
    if !words.iter().take_while(|word| *word != "--").any(|word| word == "--json") {
        return Ok(Arguments::parse_from(words));
    }
    terminal::give_errors_as_json();
    Arguments::try_parse_from(words).map_err(|error| {
        if !error.use_stderr() {
            error.exit()
        }
        let text = error.render().to_string();
        let first_paragraph = text.trim_start_matches("error: ").lines().take_while(|line| !line.is_empty());
        Diagnostic::error(first_paragraph.map(str::trim).collect::<Vec<_>>().join(" "))
    })
}

/// Runs the `engine` command, and ends the process. The first word is its own name.
pub fn main(words: &[OsString]) -> ! {
    let command = match parse_arguments(words) {
        Ok(arguments) => arguments.command,
        Err(error) => signals::exit(conclude(Err(error.into()))),
    };
    signals::system::survive_file_size_limit();
    if matches!(command, Command::Test(_) | Command::Verify(_) | Command::Stress(_) | Command::Fmt(_)) {
        terminal::outlast_reader();
    }
    let ended = on_deep_stack(|| command.execute());
    signals::exit(conclude(ended.unwrap_or_else(|error| Err(error!("cannot start a thread: {error}").into()))))
}
