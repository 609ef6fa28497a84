//! The syntax tree: a spec as it was written, with names still unresolved. Two trees are equal if they differ only
//! in where their parts stand.

use crate::lang::Span;
use std::rc::Rc;

#[derive(Clone, Debug, Default)]
pub struct Spec {
    pub items: Vec<Item>,
    /// Every `//` comment, in order, from its slashes to the end of its line.
    pub comments: Vec<Span>,
    /// The text that was left out because it does not parse.
    pub skipped: Vec<Span>,
}

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// Something of kind `K`, and where it stands.
#[derive(Clone, Debug)]
pub struct Node<K> {
    pub kind: K,
    pub span: Span,
}

impl PartialEq for Name {
    fn eq(&self, other: &Name) -> bool {
        self.text == other.text
    }
}

impl<K: PartialEq> PartialEq for Node<K> {
    fn eq(&self, other: &Node<K>) -> bool {
        self.kind == other.kind
    }
}

pub type Item = Node<ItemKind>;
pub type Field = Node<FieldKind>;
pub type Format = Node<FormatKind>;
pub type Domain = Node<DomainKind>;
pub type Stmt = Node<StmtKind>;
pub type Block = Node<Vec<Stmt>>;
pub type Expr = Node<ExprKind>;

#[derive(Clone, Debug, PartialEq)]
pub enum ItemKind {
    /// With the name of the shipped puzzle that it extends, or the path of the file as text.
    Puzzle(Name, Option<Expr>),
    Param {
        name: Name,
        range: Option<Expr>,
        default: Expr,
    },
    Input {
        cases: Cases,
        fields: Vec<Field>,
    },
    Enum {
        name: Name,
        variants: Vec<Name>,
    },
    Setup(Field),
    Def(Def),
    Variable {
        is_piece: bool,
        name: Name,
        domain: Option<Domain>,
        initial: Expr,
    },
    Interchangeable {
        list: Name,
        only: Option<(Name, Expr)>,
    },
    StartAfter(Expr),
    StartRules(Block),
    StopAtTies,
    Start {
        parameters: Vec<Binder>,
        label: Option<Expr>,
    },
    Move {
        name: Name,
        parameters: Vec<Binder>,
        label: Option<Expr>,
        body: Block,
    },
    Before(Block),
    After(Block),
    Always(Expr),
    Goal(Expr),
    Objective {
        maximize: bool,
        value: Expr,
    },
    Limit(Expr),
    Output {
        solved: Printed,
        unsolvable: Option<Expr>,
    },
    Summary(Printed),
    Players([Name; 2]),
    /// With no winner, it is a tie.
    Ending {
        winner: Option<Expr>,
        test: Expr,
    },
    Without {
        rule: Name,
        only: Option<Expr>,
    },
    Draw(Block),
    Board {
        sizes: Vec<Expr>,
        wraps: Option<Option<Name>>,
    },
    Hint(Hint),
    Example {
        title: Expr,
        steps: Vec<Node<ExampleStep>>,
    },
    About(Vec<Node<Remark>>),
}

/// A line of `about`, such as `title "Boxes"` or `message 2 "Mind the ice"`.
#[derive(Clone, Debug, PartialEq)]
pub struct Remark {
    pub word: Name,
    pub level: Option<Expr>,
    pub text: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Printed {
    Text(Expr),
    Block(Block),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Def {
    pub name: Name,
    /// `None` where the name has no parentheses.
    pub parameters: Option<Vec<Name>>,
    pub body: DefBody,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DefBody {
    Expr(Expr),
    Block(Block),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Hint {
    Reversible,
    Bound(Expr),
    Dead(Expr),
    Unsolvable(Expr),
    Best(Expr),
    Symmetry { parameters: Vec<Binder>, body: Block },
    Patterns { additive: bool, variable: Name, any: bool, kept: Expr },
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExampleStep {
    Set(Name, Expr),
    Claim(Name, Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cases {
    One,
    Each { until: Option<Expr> },
    Counted,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FieldKind {
    /// `new_line` is false after a comma on the same line.
    Read {
        name: Name,
        format: Format,
        new_line: bool,
    },
    Let(Pattern, Expr),
    Check {
        condition: Expr,
        sanction: Sanction,
        message: Expr,
        at: Option<Expr>,
    },
    For(Vec<Binder>, Vec<Field>),
    SkipLine,
    Expect {
        text: Expr,
        new_line: bool,
    },
}

/// What becomes of a case that fails a check.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sanction {
    Refusal,
    Note,
    /// It is answered, but `stress` gives it to no program.
    NotForJudge,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FormatKind {
    Grid {
        sizes: Vec<Expr>,
        cells: GridCells,
        options: Vec<(Name, Option<Expr>)>,
    },
    List(Box<Format>, Length),
    /// An entry with no name is fixed text.
    Record(Vec<(Option<Name>, Format)>),
    Word(Vec<Symbols>),
    Letters(Vec<Symbols>),
    Digits(Expr),
    Line,
    Literal(Expr, Option<Expr>),
    Among(Expr),
    Either(Vec<Format>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum GridCells {
    Legend(Vec<Node<(Name, Vec<Symbols>)>>),
    Digits(Expr),
    Numbers(Expr),
}

/// `'abc'`, or `'a'..='z'`.
#[derive(Clone, Debug, PartialEq)]
pub struct Symbols {
    pub first: Expr,
    pub last: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Length {
    Exactly(Expr),
    ToLineEnd,
    ToBlankLine,
    ToInputEnd,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DomainKind {
    Set(Expr),
    Grid(Box<Domain>),
    Table(Box<Domain>),
    List(Box<Domain>, Expr),
    Optional(Box<Domain>),
    Array(Box<Domain>, Expr),
    Record(Vec<(Name, Domain)>),
    Values(Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    Name(Name),
    Tuple(Vec<Name>),
}

impl Pattern {
    pub fn names(&self) -> &[Name] {
        match self {
            Pattern::Name(name) => std::slice::from_ref(name),
            Pattern::Tuple(names) => names,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Binder {
    pub pattern: Pattern,
    pub source: Expr,
    pub filter: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StmtKind {
    Let(Pattern, Expr),
    Require(Expr),
    If {
        arms: Vec<(Expr, Block)>,
        otherwise: Option<Block>,
    },
    /// With `settle` before it, a loop that would never end refuses the move.
    While {
        settles: bool,
        test: Expr,
        body: Block,
    },
    For(Vec<Binder>, Block),
    Repeat(Name, Expr, Block),
    Choose(Vec<Binder>),
    Cost(Expr),
    Gain(Expr),
    /// With the weight of an outcome.
    Roll(Vec<Binder>, Option<Expr>),
    Break,
    Continue,
    Return(Option<Expr>),
    Paint {
        cells: Expr,
        symbol: Option<Expr>,
        color: Option<Name>,
        look: Option<Expr>,
    },
    Button {
        label: Expr,
        text: Option<Expr>,
        taps: Vec<Expr>,
        key: Option<Expr>,
    },
    Print(Expr),
    /// `operator` is the one before the `=`, if any.
    Assign {
        targets: Vec<Expr>,
        operator: Option<&'static str>,
        values: Vec<Expr>,
    },
    Expr(Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Int(i64),
    Text(Vec<TextPart>),
    Name(String),
    Prefix(&'static str, Box<Expr>),
    Infix(&'static str, Box<Expr>, Box<Expr>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    /// The test of one arm of a `match`, which is a chain of `if`s whose tests share this subject.
    Matches(Rc<Expr>, Vec<Expr>),
    /// What ends that chain where no arm is `_`. It has the patterns of them all.
    Unmatched(Rc<Expr>, Vec<Expr>),
    Member(Box<Expr>, Name),
    Call(Name, Vec<Expr>),
    /// `sum(x in xs where test: value)`.
    Fold(Name, Vec<Binder>, Option<Box<Expr>>),
    Index(Box<Expr>, Box<Expr>),
    /// `list[..end]`, `list[..=end]` or `list[start..]`. With both ends it is an `Index` by a range.
    Slice {
        of: Box<Expr>,
        start: Option<Box<Expr>>,
        end: Option<Box<Expr>>,
        inclusive: bool,
    },
    Parens(Box<Expr>),
    Record(Vec<(Option<Name>, Expr)>),
    Copies(Box<Expr>, Box<Expr>),
    /// With binders, there is one element and it is worked out for each binding.
    List(Vec<Expr>, Vec<Binder>),
    Set(Vec<Expr>, Vec<Binder>),
    Table(Vec<(Expr, Expr)>, Vec<Binder>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum TextPart {
    Plain(String),
    Hole(Expr),
}
