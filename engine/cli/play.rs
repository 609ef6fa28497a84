//! `engine play`.

mod frame;
mod game;
mod keyboard;
mod rated;
mod screen;
mod script;

use super::cases::Cases;
use super::flags::{CaseName, Flags, Level};
use super::{Ended, terminal};
use crate::lang::{Diagnostic, Evaluated, Spec};
use crate::tools::analysis::Adviser;
use game::Game;
use std::io::{IsTerminal, stdin, stdout};
use std::path::Path;

/// Play a level in the terminal, with undo, hints, and a warning once it cannot be won
#[derive(clap::Args)]
#[command(after_help = "Example:\n  engine play log puzzles/log/forest.in")]
pub struct Play {
    #[command(flatten)]
    level: Level,
    /// Which case of the input, by its number from 1 or its title [default: 1]
    #[arg(long, value_name = "CASE")]
    case: Option<CaseName>,
    /// In a game of two, the player that you are; the engine is the other [default: the first]
    #[arg(long = "as", value_name = "PLAYER")]
    player: Option<String>,
    /// For a spec with `roll`, what decides the dice [default: a new one each time]
    #[arg(long, value_name = "NUMBER")]
    seed: Option<u64>,
    #[command(flatten)]
    flags: Flags,
}

/// The search behind a hint gives up here unless told otherwise, so that a game does not take over the machine.
const DEFAULT_MAX_STATES: u64 = 20_000_000;

impl Play {
    fn side(&self, spec: &Spec) -> Result<Option<String>, Diagnostic> {
        let players = spec.game.as_ref().map(|game| game.players.each_ref().map(ToString::to_string));
        match (players, &self.player) {
            (None, Some(_)) => Err(error!("--as is for a game of two players")),
            (Some([first, second]), Some(player)) if *player != first && *player != second => {
                Err(error!("no player is named `{player}`").hint(format!("give `{first}` or `{second}`")))
            }
            (players, player) => Ok(player.clone().or(players.map(|[first, _]| first))),
        }
    }

    pub(super) fn execute(mut self) -> Ended {
        self.flags.max_states.get_or_insert(DEFAULT_MAX_STATES);
        let mut cases = Cases::open(&self.level, &self.flags)?;
        let player = self.side(&cases.solver.spec)?;
        let taken = cases.pick(self.case.as_ref())?;
        let case = match cases.readable(&taken)? {
            Ok(case) => case,
            Err(stop) => return Ok(stop.report("stopped\n")),
        };
        // If the level came down a pipe, the keys come from the terminal itself.
        let is_piped_level = crate::lang::input::reads_input(&case.spec)
            && self.level.input.as_deref().is_none_or(|path| path == Path::new("-"));
        let has_keyboard = terminal::is_screen(&stdout()) && (stdin().is_terminal() || is_piped_level);
        let (solver, budget) = (&cases.solver, cases.solver.budget(case));
        let played = solver.problem(case, &budget).and_then(|problem| {
            if solver.spec.valuation.is_some() {
                return rated::play(solver, &problem, &budget, player, self.seed.unwrap_or_else(|| fastrand::u64(..)));
            }
            let target = std::sync::OnceLock::new();
            let adviser = Adviser::new(solver, &problem, &target);
            std::thread::scope(|scope| -> Evaluated<_> {
                let mut game = Game::new(solver, &problem, &adviser, player, scope)?;
                if !has_keyboard {
                    return script::play(&mut game);
                }
                let status = keyboard::play(&mut game)?;
                terminal::print(&frame::farewell(&game));
                Ok(status)
            })
        });
        Ok(played.or_else(|halt| cases.halted(halt, case, &budget).map(|stop| stop.report("stopped\n")))?)
    }
}
