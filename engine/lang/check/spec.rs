//! A spec that has passed the checker.

use super::code::{Binder, Expr, Slot, Stmt};
use super::types::{Legend, Type};
use crate::lang::{Diagnostic, Sanction, Source, Sources, Span, Value};
use indexmap::IndexMap;
use std::sync::Arc;

/// The constant that holds the case's number, from 1.
pub const CASE: usize = 0;
/// While a move runs, what it has cost so far. In the output, the solution's cost.
pub const COST: Slot = 0;
/// In the output, the list of the solution's labels.
pub const MOVES: Slot = 1;
/// In the output, the best value found.
pub const BEST: Slot = 2;

#[derive(Clone, Debug, Default)]
pub struct Spec {
    pub sources: Sources,
    pub name: String,
    /// Whether it stands for a planning task, whose sources are its domain and its problem.
    pub is_pddl: bool,
    pub params: IndexMap<String, Param>,
    pub cases: Cases,
    /// Reading a case and working out its constants, in the order written.
    pub setup: Vec<Setup>,
    /// The name and type of each constant.
    pub constants: Vec<(String, Type)>,
    pub wraps: [bool; 3],
    pub variables: IndexMap<String, Variable>,
    pub start: Start,
    pub before: Vec<Stmt>,
    pub moves: IndexMap<String, Move>,
    pub after: Vec<Stmt>,
    pub always: Vec<Expr>,
    pub goal: Option<Expr>,
    pub objective: Option<Objective>,
    pub move_limit: Option<Expr>,
    /// In a game, `goal` is whether it is over, and `objective` is what an ending is worth to the first player.
    pub game: Option<Game>,
    /// Present if the moves have `gain` or `roll`. The objective then says at least whether to maximize.
    pub valuation: Option<Valuation>,
    /// Whether a survey goes on from no state that several starts reach first.
    pub stops_at_ties: bool,
    pub output: Option<Output>,
    pub summary: Option<Summary>,
    /// What the output and the summary ask for beyond a solution, each with the slot that takes it.
    pub asked: Vec<(Slot, Asked)>,
    pub draw: Option<Vec<Stmt>>,
    pub story: super::Story,
    pub hints: Hints,
    pub examples: Vec<Example>,
    /// The warnings that every command shows, because they bear on the search.
    pub cautions: Vec<Diagnostic>,
    /// The sources of the loops that have an index.
    pub indexed: Vec<Span>,
    /// The conditions by which a `settle while` refuses a move.
    pub settling: Vec<Span>,
    pub timed: Option<super::timed::Timed>,
    pub autonomous: Option<super::autonomous::Autonomous>,
    /// The same rules, with the lists whose order no rule can see declared interchangeable.
    pub unordered: Option<Arc<Spec>>,
    pub slots: usize,
    pub slot_types: Vec<Type>,
    pub cached: usize,
}

#[derive(Clone, Debug)]
pub struct Param {
    pub constant: usize,
    pub range: Option<Expr>,
    pub default: Expr,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Cases {
    #[default]
    One,
    /// Until the input ends or, if there is one, this line.
    Each {
        until: Option<String>,
    },
    Counted,
}

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "a spec has a handful of these")]
pub enum Setup {
    /// `new_line` is whether the spec begins a line with this field, as a strict input must too.
    Read {
        constant: usize,
        format: Format,
        new_line: bool,
    },
    Expect {
        text: String,
        new_line: bool,
    },
    SkipLine,
    Let {
        constant: usize,
        value: Expr,
    },
    Check {
        binders: Vec<Binder>,
        condition: Expr,
        sanction: Sanction,
        message: Expr,
        at: Option<Expr>,
    },
    Board(Vec<Expr>),
}

impl Setup {
    pub fn is_read(&self) -> bool {
        matches!(self, Setup::Read { .. } | Setup::Expect { .. } | Setup::SkipLine)
    }
}

#[derive(Clone, Debug)]
pub enum Format {
    /// A word that spells one of these values, or any number.
    Among(Option<Expr>),
    /// With the characters allowed, or any.
    Word(Option<Vec<char>>),
    Letters(Option<Vec<char>>),
    Digits(Expr),
    Line,
    Literal(String, Expr),
    Either(Vec<Format>),
    List(Box<Format>, Length),
    Record(Vec<(String, Slot, Format)>),
    /// A field of a record, with the fixed text before and after it.
    Framed(Vec<String>, Box<Format>, Vec<String>),
    Grid(GridFormat),
}

#[derive(Clone, Debug)]
pub enum Length {
    Exactly(Expr),
    ToLineEnd,
    ToBlankLine,
    ToInputEnd,
}

#[derive(Clone, Debug)]
pub struct GridFormat {
    /// Empty if the input does not say.
    pub sizes: Vec<Expr>,
    pub cells: GridCells,
    pub one_line: bool,
    pub ragged: bool,
    pub run_length: bool,
    pub thin_walls: bool,
    /// A line without this symbol is not a row.
    pub marker: Option<char>,
}

#[derive(Clone, Debug)]
pub enum GridCells {
    Symbols(Legend, Alphabet),
    Digits(Expr),
    /// Numbers or other words, with blanks between them.
    Words(Box<Format>),
}

/// The symbols of a grid. An ASCII symbol is its own code, and the others count from 128.
#[derive(Clone, Debug)]
pub struct Alphabet {
    pub symbols: Vec<char>,
    /// The value of each code; `none` for one that is not in use.
    pub palette: Arc<Vec<Value>>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub slot: Slot,
    pub ty: Type,
    pub domain: Domain,
    pub initial: Expr,
    pub interchangeable: Option<Interchangeable>,
    pub span: Span,
}

/// The members that pass the test, as they are at the start, can stand for each other.
#[derive(Clone, Debug)]
pub struct Interchangeable {
    pub test: Option<(Slot, Expr)>,
    /// Indices, fixed by the case, of members that a rule picks out. Those stand for no other.
    pub singled_out: Vec<Expr>,
    /// A rule that may see the members' order. If there is one, all are kept apart.
    pub order_seen: Option<Span>,
}

/// The values that a state variable may take, before the input is known.
#[derive(Clone, Debug)]
pub enum Domain {
    Bool,
    /// Any cell of the board.
    Cell,
    /// The directions of the same family as the initial one.
    Dir,
    /// The initial piece, anywhere on the board.
    Piece,
    Among(Expr),
    /// Of these members, or else of the board's cells.
    Set(Option<Expr>),
    Optional(Box<Domain>),
    /// Of this length, or else as long as it is at the start.
    Array(Box<Domain>, Option<Expr>),
    List(Box<Domain>, Expr),
    Grid(Box<Domain>),
    Record(Vec<Domain>),
}

#[derive(Clone, Debug, Default)]
pub struct Start {
    pub binders: Vec<Binder>,
    /// Present if there may be several starts.
    pub label: Option<Expr>,
    /// They run on the initial values.
    pub rules: Vec<Stmt>,
    /// The labels of moves that lead from the initial values to the start.
    pub after: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Move {
    pub steps: Vec<Step>,
    /// How many of the last choices are made by chance.
    pub rolls: usize,
    pub label: Expr,
    /// 1, unless the move states its own cost.
    pub base_cost: i64,
    /// The slots that it or the rules around it may assign.
    pub writes: Vec<Slot>,
    pub span: Span,
}

/// A part of a move. `Choose` and `Repeat` run the parts after them several times.
#[derive(Clone, Debug)]
pub enum Step {
    Run(Stmt),
    Choose(Binder),
    Repeat { slot: Slot, least: Expr, most: Expr, body: Vec<Stmt> },
}

#[derive(Clone, Debug)]
pub struct Objective {
    pub maximize: bool,
    pub value: Expr,
}

#[derive(Clone, Copy, Debug)]
pub struct Valuation {
    pub sought: Sought,
    /// The labels: variables that say what the last move gained, and the share and the whole of its chance.
    pub gain: Option<Slot>,
    pub odds: Option<[Slot; 2]>,
}

/// With `roll`, it is the expected value of this.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sought {
    Gain,
    /// Of gain to cost.
    Ratio,
    Cost,
    /// Of a goal, or of a win for the first player.
    Chance,
    /// In the last state.
    Objective,
}

#[derive(Clone, Debug)]
pub struct Game {
    pub players: [Value; 2],
    /// The index of the variable that says who is to move.
    pub turn: usize,
    /// Whether an ending has a score. Otherwise it is worth 1, 0 or -1.
    pub is_scored: bool,
    /// Tests that a symmetry must keep: who is to move, and whom an ending favours.
    pub distinctions: Vec<Expr>,
}

/// An `Expr` here is text, or a block whose `print`s are the lines.
#[derive(Clone, Debug)]
pub struct Output {
    pub solved: Expr,
    pub unsolvable: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Summary {
    /// The record that is kept of a case. It reads what the output can.
    pub entry: Expr,
    /// The slot that takes the list of them.
    pub cases: Slot,
    pub text: Expr,
}

#[derive(Clone, Debug)]
pub enum Asked {
    Solutions(CountView),
    Goals,
    States,
    /// This record, for each state of the solution.
    Path(Expr),
    /// This record, for each state that can be reached.
    Reached(Expr),
    /// A part of that record.
    Column(Column),
    IsUnbounded,
    /// As `decimals::between` has it, or else modulo this.
    Expectation,
    Residue(Expr),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Column {
    /// The number of cheapest paths to a state, and the starts that those come from.
    Ways,
    Starts,
    /// What best play from it gives.
    Value,
}

/// How a number that may not fit an int is used.
#[derive(Clone, Debug)]
pub enum CountView {
    /// As text.
    Digits,
    Modulo(Expr),
}

#[derive(Clone, Debug, Default)]
pub struct Hints {
    pub reversible: Option<Span>,
    pub bounds: Vec<Expr>,
    pub dead: Vec<Expr>,
    pub unsolvable: Vec<Expr>,
    /// No state that this one leads to has a better objective.
    pub best: Option<Expr>,
    pub symmetries: Vec<Move>,
    pub patterns: Vec<Patterns>,
}

#[derive(Clone, Debug)]
pub struct Patterns {
    pub additive: bool,
    /// The index of the state variable.
    pub variable: usize,
    pub keeps: Keeps,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Keeps {
    /// A list of lists of the values that an array holds: one pattern each.
    Values(Expr),
    /// So many of a set's members, in every way.
    Any(Expr),
}

#[derive(Clone, Debug)]
pub struct Example {
    pub title: String,
    pub settings: Vec<(String, String)>,
    /// Declarations that are added to the spec, such as `without jump`.
    pub amendments: Vec<String>,
    pub input: String,
    pub claims: Vec<(Claim, String, Span)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    Output,
    Play,
    Shows,
    Illegal,
    Error,
}

impl Spec {
    /// With only the constant and the slots that every spec has.
    pub fn empty() -> Spec {
        let slot_types = vec![Type::Int, Type::list(Type::Text), Type::Int];
        Spec { constants: vec![("case".to_owned(), Type::Int)], slot_types, ..Spec::default() }
    }

    /// Whether the output asks for some such thing.
    pub fn asks(&self, test: fn(&Asked) -> bool) -> bool {
        self.asked.iter().any(|(_, asked)| test(asked))
    }

    pub fn counts(&self) -> bool {
        self.asks(|asked| matches!(asked, Asked::Solutions(_) | Asked::Goals))
    }

    /// Whether the output speaks of the moves or the states on the way. The length of a game is that of its line.
    pub fn needs_path(&self) -> bool {
        let texts =
            self.output.iter().map(|output| &output.solved).chain(self.summary.iter().map(|summary| &summary.entry));
        texts.flat_map(|text| &text.reads).any(|&slot| match self.asked.iter().find(|(own, _)| *own == slot) {
            Some((_, asked)) => matches!(asked, Asked::Path(_)),
            None => slot != BEST && (slot != COST || self.game.is_some()),
        })
    }

    /// Notes for each move which slots it, or the rules around it, may assign.
    pub fn note_writes(&mut self) {
        for rule in self.moves.values_mut().chain(&mut self.hints.symmetries) {
            let mut writes = vec![COST];
            let mut note =
                |stmt: &Stmt| writes.extend(if let Stmt::Assign(place, _) = stmt { Some(place.slot) } else { None });
            rule.walk(&mut note);
            [&self.before, &self.after].into_iter().for_each(|body| Stmt::walk(body, &mut note));
            writes.sort_unstable();
            writes.dedup();
            rule.writes = writes;
        }
    }

    pub fn has_chance(&self) -> bool {
        self.valuation.is_some_and(|own| own.odds.is_some())
    }

    pub fn seeks(&self, sought: Sought) -> bool {
        self.valuation.is_some_and(|own| own.sought == sought)
    }

    /// Those that are no labels.
    pub fn stated_variables(&self) -> impl Iterator<Item = (&String, &Variable)> {
        let labels = self.valuation.map_or(0, |own| own.gain.iter().chain(own.odds.iter().flatten()).count());
        self.variables.iter().take(self.variables.len() - labels)
    }

    /// The slot that takes the list of the reached states, and the record that stands for each.
    pub fn reached(&self) -> Option<(Slot, &Expr)> {
        self.asked
            .iter()
            .find_map(|(slot, asked)| if let Asked::Reached(record) = asked { Some((*slot, record)) } else { None })
    }

    /// The `///` comment that opens it, as one line. A variant that has none takes that of its base.
    pub fn about(&self) -> String {
        let opening = |file: &Source| {
            let comment = file.text.lines().take_while(|line| line.trim().is_empty() || line.starts_with("//"));
            comment.filter_map(|line| line.strip_prefix("///")).map(str::trim).collect::<Vec<_>>().join(" ")
        };
        self.sources.files.iter().map(opening).find(|text| !text.is_empty()).unwrap_or_default()
    }
}

impl Domain {
    pub fn for_each_expr(&self, visit: &mut dyn FnMut(&Expr)) {
        match self {
            Domain::Among(values) | Domain::Set(Some(values)) => visit(values),
            Domain::Array(item, Some(length)) | Domain::List(item, length) => {
                visit(length);
                item.for_each_expr(visit);
            }
            Domain::Optional(item) | Domain::Array(item, None) | Domain::Grid(item) => item.for_each_expr(visit),
            Domain::Record(fields) => fields.iter().for_each(|field| field.for_each_expr(visit)),
            Domain::Bool | Domain::Cell | Domain::Dir | Domain::Piece | Domain::Set(None) => {}
        }
    }
}

impl Move {
    /// Visits every statement of the move's own body.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Stmt)) {
        self.steps.iter().for_each(|step| Stmt::walk(step.statements(), visit));
    }
}

impl Step {
    fn statements(&self) -> &[Stmt] {
        match self {
            Step::Run(stmt) => std::slice::from_ref(stmt),
            Step::Repeat { body, .. } => body,
            Step::Choose(_) => &[],
        }
    }

    pub fn assigns(&self, slot: Slot) -> bool {
        let mut found = false;
        Stmt::walk(self.statements(), &mut |stmt| {
            found |= matches!(stmt, Stmt::Assign(place, _) if place.slot == slot)
        });
        found
    }
}

impl Alphabet {
    /// `None` if there are more symbols than codes.
    pub fn new(meanings: impl Iterator<Item = (char, Value)>) -> Option<Alphabet> {
        let (mut symbols, mut palette) = (Vec::new(), vec![Value::None; 128]);
        for (symbol, value) in meanings {
            if !symbols.contains(&symbol) {
                symbols.push(symbol);
                match symbol.is_ascii() {
                    true => palette[symbol as usize] = value,
                    false if palette.len() < 256 => palette.push(value),
                    false => return None,
                }
            }
        }
        Some(Alphabet { symbols, palette: Arc::new(palette) })
    }

    pub fn code(&self, symbol: char) -> Option<u8> {
        match symbol.is_ascii() {
            true => (self.palette[symbol as usize] != Value::None).then_some(symbol as u8),
            false => self
                .symbols
                .iter()
                .filter(|other| !other.is_ascii())
                .position(|&other| other == symbol)
                .map(|at| 128 + at as u8),
        }
    }
}

impl Domain {
    /// A piece in a list of its own does not count.
    pub fn has_piece(&self) -> bool {
        match self {
            Domain::Optional(inner) => inner.has_piece(),
            Domain::Record(fields) => fields.iter().any(Domain::has_piece),
            other => matches!(other, Domain::Piece),
        }
    }
}
