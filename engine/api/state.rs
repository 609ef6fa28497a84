use super::{Case, Drawing, Error, Outcome, Point, Value};
use crate::lang::{ErrorKind, Evaluated, Sought};
use crate::limits::Budget;
use crate::model::Task;
use crate::solve::replay::{Played, Position, Turn, Walker, cells_chosen, outcome};
use crate::tools::analysis::{Advice, Adviser};
use std::fmt;
use std::hash::{Hash, Hasher};

/// One state of a case, as some moves have left it. It never changes: a move gives another.
///
/// States of one case are equal if a search takes them for one, as it does where interchangeable members have swapped places.
#[derive(Clone)]
pub struct State {
    pub(super) case: Case,
    pub(super) position: Position,
    moves_made: u64,
}

/// A legal move, or one of the starts of a case.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Move {
    /// As `engine run --path` writes it. It is empty for the only start of a spec that has no `start`.
    pub label: String,
    /// 1, unless the spec says otherwise, and 0 for a start.
    pub cost: u64,
    /// The direction among its parameters or in its label, for a key or a swipe.
    pub direction: Option<Point>,
    /// The cells among its parameters, for a click.
    pub cells: Vec<Point>,
    /// Where it leads.
    pub state: State,
}

impl Case {
    /// Each way to begin.
    pub fn starts(&self) -> Result<Vec<Move>, Error> {
        self.walk(|walker, _| {
            let starts = walker.starts()?.into_iter().map(|(index, position)| {
                let label = walker.start_label(index)?.unwrap_or_default();
                let cells = Point::each(&cells_chosen(&walker.problem.choices[index]));
                Ok(Move { label, cost: 0, direction: None, cells, state: self.state(position, 0) })
            });
            starts.collect()
        })
    }

    /// The state in which the case begins. It is an error if there are several, or none.
    pub fn start(&self) -> Result<State, Error> {
        match &self.starts()?[..] {
            [only] => Ok(only.state.clone()),
            all => Err(Error::of(error!("this case has {} starts", all.len()).hint("`starts` lists them"))),
        }
    }

    pub(super) fn state(&self, position: Position, moves_made: u64) -> State {
        State { case: self.clone(), position, moves_made }
    }
}

impl State {
    /// The name and the value of each `state` and `piece`, in the order of the spec.
    pub fn variables(&self) -> Result<Vec<(String, Value)>, Error> {
        self.case.walk(|walker, _| {
            walker.present(&self.position);
            let (slots, board) = (&walker.machine.slots, walker.machine.context.board);
            let variables = walker.problem.spec.stated_variables();
            Ok(variables.map(|(name, held)| (name.clone(), Value::of(&slots[held.slot], &held.ty, board))).collect())
        })
    }

    /// The legal moves, in the order in which searches try them. There are none once the spec's limit on moves is reached.
    pub fn moves(&self) -> Result<Vec<Move>, Error> {
        self.case.walk(|walker, _| self.legal_moves(walker))
    }

    /// Makes the move of this label. The error for one that is not legal lists those that are.
    pub fn apply(&self, label: &str) -> Result<State, Error> {
        self.case.walk(|walker, _| {
            let illegal =
                |why: String| error!("`{label}` is not a legal move here").note(why).blaming(ErrorKind::Move).into();
            if self.is_at_limit(walker)? {
                return Err(illegal("the limit on moves is reached".to_owned()));
            }
            match walker.play(&self.position, label)? {
                Played::Made(turn) => Ok(self.by(turn).state),
                Played::Refused(refusal) => Err(illegal(refusal.alternatives())),
            }
        })
    }

    /// Whether the spec's `goal` holds, as it does everywhere if there is none. In a game: whether it is over.
    pub fn is_goal(&self) -> Result<bool, Error> {
        self.case.walk(|walker, _| self.is_ending(walker))
    }

    /// What the spec maximizes or minimizes, if that is a value of the state.
    pub fn value(&self) -> Result<Option<i64>, Error> {
        let spec = &self.case.solver().spec;
        let ends_by_state = spec.seeks(Sought::Objective) || spec.seeks(Sought::Chance) && spec.game.is_some();
        let has_value = spec.objective.is_some() && (spec.valuation.is_none() || ends_by_state);
        self.case.walk(|walker, _| has_value.then(|| walker.number(Task::Objective, &self.position.state)).transpose())
    }

    /// In a game, who is to move.
    pub fn player(&self) -> Result<Option<String>, Error> {
        self.case.walk(|walker, _| Ok(walker.mover(&self.position.state)))
    }

    /// In a game that is over, how it ended, such as `first wins`.
    pub fn result(&self) -> Result<Option<String>, Error> {
        let spec = &self.case.solver().spec;
        let is_over = spec.game.is_some() && self.is_goal()?;
        Ok(if is_over { self.value()?.map(|result| outcome(spec, result)) } else { None })
    }

    /// As the spec draws it.
    pub fn drawing(&self) -> Result<Drawing, Error> {
        self.case.walk(|walker, _| walker.draw(&self.position).map(Drawing))
    }

    /// Searches for a cheapest way from here to a goal, or to the best value of the case. In a game it is a line of best play.
    pub fn solve(&self) -> Result<Outcome<Vec<Move>>, Error> {
        let found = self
            .case
            .walk(|walker, budget| self.states_ahead(walker, budget)?.map(|way| self.along(way, walker)).transpose());
        match found {
            Ok(moves) => Ok(moves.map_or(Outcome::Unsolvable, Outcome::Solved)),
            Err(error) => error.limit().map(Outcome::Stopped).ok_or(error),
        }
    }

    /// The cost of that way, or `None` at a dead end. A limit is an error.
    pub fn distance(&self) -> Result<Option<u64>, Error> {
        Ok(self.solve()?.into_result()?.map(|moves| moves.iter().map(|made| made.cost).sum()))
    }

    pub(super) fn by(&self, turn: Turn) -> Move {
        let (direction, cells) = (turn.direction.map(Point::of), Point::each(&cells_chosen(&turn.chosen)));
        Move {
            label: turn.label,
            cost: turn.cost,
            direction,
            cells,
            state: self.case.state(turn.to, self.moves_made + 1),
        }
    }

    pub(super) fn is_at_limit(&self, walker: &Walker) -> Evaluated<bool> {
        Ok(walker.move_cap()?.is_some_and(|cap| self.moves_made >= cap))
    }

    fn is_ending(&self, walker: &mut Walker) -> Evaluated<bool> {
        match walker.problem.spec {
            spec if spec.game.is_some() => Ok(walker.turns(&self.position)?.is_empty()),
            spec => Ok(spec.goal.is_none() || walker.is_goal(&self.position.state)?),
        }
    }

    fn legal_moves(&self, walker: &mut Walker) -> Evaluated<Vec<Move>> {
        let turns = if self.is_at_limit(walker)? { Vec::new() } else { walker.turns(&self.position)? };
        Ok(turns.into_iter().map(|turn| self.by(turn)).collect())
    }

    /// The packed states of a best way on, the last one first.
    fn states_ahead(&self, walker: &mut Walker, budget: &Budget) -> Evaluated<Option<Vec<Vec<u64>>>> {
        let (spec, state) = (walker.problem.spec, &self.position.state);
        if spec.objective.is_none() && self.is_ending(walker)? {
            return Ok(Some(Vec::new()));
        }
        let adviser = Adviser::new(self.case.solver(), walker.problem, self.case.target());
        let advice = match spec.game {
            Some(_) => adviser.in_game(state, budget)?,
            None if self.moves_made == 0 && walker.problem.choices.len() == 1 => {
                adviser.at_outset(budget)?.past_start()
            }
            None => adviser.after(self.moves_made, state, budget)?,
        };
        Ok(match advice {
            Advice::Way(way) | Advice::Result(_, way) => Some(way),
            Advice::Lost => None,
        })
    }

    fn along(&self, way: Vec<Vec<u64>>, walker: &mut Walker) -> Evaluated<Vec<Move>> {
        let turns = walker.follow_from(&self.position, way.iter().rev(), |turn, next| Ok(turn.to.state == **next))?;
        let mut moves: Vec<Move> = Vec::new();
        for turn in turns {
            moves.push(moves.last().map_or(self, |last| &last.state).by(turn));
        }
        Ok(moves)
    }
}

impl PartialEq for State {
    fn eq(&self, other: &State) -> bool {
        std::ptr::eq(self.case.input(), other.case.input()) && self.position.state == other.position.state
    }
}

impl Eq for State {}

impl Hash for State {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.position.state.hash(hasher);
    }
}

impl fmt::Debug for State {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = f.debug_struct("State");
        for (name, value) in self.variables().unwrap_or_default() {
            fields.field(&name, &value);
        }
        fields.finish()
    }
}
