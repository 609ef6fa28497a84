//! Cuts a state into ground variables: an item of a list, a member of a set, a piece's place.

use super::term::Tabulation;
use super::{Code, Codes, Var};
use crate::lang::{Board, Value};
use crate::limits::Effort;
use crate::model::domain::{Form, low_mask};
use crate::model::{Domain, Field, Problem, per_field};
use std::sync::Arc;

/// A cell takes whole bits for each axis, so this is enough for any board of 4096 cells, and for some of four times that.
const MAX_BITS: u32 = 14;
/// The steps that it takes to list a variable's value.
const STEPS_A_CODE: usize = 8;
/// A record in a list is one variable up to this width, so that what it holds is seen to move together.
const MAX_RECORD_BITS: u32 = 8;
const MAX_VARIABLES: usize = 2048;
const NO_FIELD: Field = Field { word: 0, shift: 0, bits: 0 };

/// Where a variable lies in a packed state. It has high bits only if it is split between two words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits {
    pub low: Field,
    pub high: Field,
}

#[derive(Debug)]
pub struct Variable {
    pub bits: Bits,
    /// The spec's variable, and this part of it as a person would write it.
    pub owner: Arc<str>,
    pub name: String,
    /// Variables of one domain share it.
    pub table: Arc<Tabulation>,
}

/// How the ground variables make up one of the spec's.
#[derive(Debug)]
pub enum Structure {
    One(Var),
    Parts(Form, Vec<Structure>),
    /// A set, with a variable for whether each value is in it.
    Members(Vec<(Value, Var)>),
    /// A list with a variable for its length. The items past its end have the code 0.
    Prefix(Var, Vec<Structure>),
    /// A running total, which is no variable: each rule says what it adds.
    Total,
}

pub struct Stack {
    pub length: Var,
    pub items: Vec<Var>,
}

impl Bits {
    #[inline]
    pub fn read(&self, state: &[u64]) -> Code {
        (self.low.read(state) | self.high.read(state) << self.low.bits) as Code
    }

    #[inline]
    pub fn write(&self, state: &mut [u64], code: Code) {
        self.low.write(state, u64::from(code) & low_mask(self.low.bits));
        if self.high.bits > 0 {
            self.high.write(state, u64::from(code) >> self.low.bits);
        }
    }

    /// `None` if the fields lie in more than two stretches.
    fn joining(fields: &[Field]) -> Option<Bits> {
        let mut stretches: Vec<Field> = Vec::new();
        for field in fields.iter().filter(|field| field.bits > 0) {
            match stretches.last_mut() {
                Some(last) if (last.word, last.shift + last.bits) == (field.word, field.shift) => {
                    last.bits += field.bits
                }
                _ => stretches.push(*field),
            }
        }
        let stretch = |at: usize| stretches.get(at).copied().unwrap_or(NO_FIELD);
        (stretches.len() <= 2).then(|| Bits { low: stretch(0), high: stretch(1) })
    }
}

impl Variable {
    pub fn size(&self) -> usize {
        self.table.values.len()
    }

    /// The codes that stand for a value.
    pub fn valid(&self) -> &Codes {
        &self.table.defined
    }
}

impl Structure {
    pub fn stacks(&self) -> Vec<Stack> {
        match self {
            Structure::Parts(_, parts) => parts.iter().flat_map(Structure::stacks).collect(),
            Structure::Prefix(length, items) if matches!(items[..], [Structure::One(_), ..]) => {
                vec![Stack { length: *length, items: items.iter().flat_map(Structure::variables).collect() }]
            }
            _ => Vec::new(),
        }
    }

    pub fn variables(&self) -> Vec<Var> {
        match self {
            Structure::One(var) => vec![*var],
            Structure::Parts(_, parts) => parts.iter().flat_map(Structure::variables).collect(),
            Structure::Members(members) => members.iter().map(|(_, var)| *var).collect(),
            Structure::Prefix(length, items) => {
                std::iter::once(*length).chain(items.iter().flat_map(Structure::variables)).collect()
            }
            Structure::Total => Vec::new(),
        }
    }
}

struct Cutter<'p> {
    board: Option<&'p Board>,
    owner: Arc<str>,
    variables: Vec<Variable>,
    tables: Vec<(Domain, Arc<Tabulation>)>,
    effort: &'p Effort<'p>,
}

/// The ground variables, and the structure of each of the spec's. `None` if they are too many or too wide, or the effort is spent.
pub fn of_problem(problem: &Problem, effort: &Effort) -> Option<(Vec<Variable>, Vec<Structure>)> {
    let board = problem.case.constants.board.as_ref();
    let mut cutter = Cutter { board, owner: "".into(), variables: Vec::new(), tables: Vec::new(), effort };
    let mut structures = Vec::new();
    for (at, (name, stored)) in problem.spec.variables.keys().zip(&problem.layout.variables).enumerate() {
        cutter.owner = name.as_str().into();
        structures.push(match problem.rule_facts.total == Some(at) {
            true => Structure::Total,
            false => cutter.cut(&stored.domain, &stored.fields, name, false)?,
        });
    }
    Some((cutter.variables, structures))
}

/// For each two interchangeable members that stand next to each other in their group, their variables side by side.
pub fn member_pairs(problem: &Problem, structures: &[Structure]) -> Vec<Vec<(Var, Var)>> {
    let mut pairs = Vec::new();
    for (stored, structure) in problem.layout.variables.iter().zip(structures) {
        let Structure::Parts(_, parts) = structure else { continue };
        for two in stored.groups.iter().flat_map(|group| group.members.windows(2)) {
            pairs.push(parts[two[0]].variables().into_iter().zip(parts[two[1]].variables()).collect());
        }
    }
    pairs
}

/// Whether every code of the domain's bits can be decoded, if only to a value that is outside it.
fn is_flat(domain: &Domain) -> bool {
    match domain {
        Domain::Optional(inner) => is_flat(inner),
        Domain::Tuple { parts, form: Form::Record } => parts.iter().all(is_flat),
        other => other.scalar_bits().is_some(),
    }
}

impl Cutter<'_> {
    fn cut(&mut self, domain: &Domain, mut fields: &[Field], name: &str, is_item: bool) -> Option<Structure> {
        let bits: u32 = fields.iter().map(|field| field.bits).sum();
        let item_name = |form: &Form, at: usize| match form {
            Form::Grid(size) => format!("{name}[{}]", Value::Cell(size.cell(at))),
            Form::List => format!("{name}[{at}]"),
            Form::Record => format!("{name}.{at}"),
        };
        let packed = move |at: usize, bits: u32| {
            let field = fields[at / per_field(bits)];
            Field { bits, shift: field.shift + (at % per_field(bits)) as u32 * bits, ..field }
        };
        Some(match domain {
            Domain::Tuple { .. } if is_item && is_flat(domain) && bits <= MAX_RECORD_BITS => {
                Structure::One(self.variable(domain, fields, name)?)
            }
            Domain::Tuple { parts, form } => {
                let part = |(at, part): (usize, &Domain)| {
                    self.cut(part, fields.split_off(..part.fields())?, &item_name(form, at), true)
                };
                Structure::Parts(*form, parts.iter().enumerate().map(part).collect::<Option<_>>()?)
            }
            Domain::Array { item, length, form } => {
                let bits = item.scalar_bits()?;
                let item = |at| self.variable(item, &[packed(at, bits)], &item_name(form, at)).map(Structure::One);
                Structure::Parts(*form, (0..*length).map(item).collect::<Option<_>>()?)
            }
            Domain::Subset(all) => self.members(all.iter().cloned().enumerate(), |at| packed(at, 1), name)?,
            Domain::Area(area) => {
                let cells = crate::lang::ones(&area.words).map(|at| (at, Value::Cell(area.size.cell(at))));
                self.members(cells, |at| packed(at, 1), name)?
            }
            Domain::List { item, most } => {
                let lengths = Domain::Range { low: 0, high: *most as i64 };
                let length = self.variable(&lengths, fields.split_off(..1)?, &format!("count({name})"))?;
                let item = |at| self.cut(item, fields.split_off(..item.fields())?, &item_name(&Form::List, at), true);
                Structure::Prefix(length, (0..*most).map(item).collect::<Option<_>>()?)
            }
            _ if is_flat(domain) => Structure::One(self.variable(domain, fields, name)?),
            _ => return None,
        })
    }

    fn members(
        &mut self,
        members: impl Iterator<Item = (usize, Value)>,
        bit: impl Fn(usize) -> Field,
        name: &str,
    ) -> Option<Structure> {
        let member = |(at, value): (usize, Value)| {
            let var = self.variable(&Domain::Bool, &[bit(at)], &format!("{value} in {name}"))?;
            Some((value, var))
        };
        members.map(member).collect::<Option<_>>().map(Structure::Members)
    }

    fn variable(&mut self, domain: &Domain, fields: &[Field], name: &str) -> Option<Var> {
        let (bits, table) = (Bits::joining(fields)?, self.table(domain)?);
        self.variables.push(Variable { bits, owner: self.owner.clone(), name: name.to_owned(), table });
        (self.variables.len() <= MAX_VARIABLES).then_some(self.variables.len() - 1)
    }

    fn table(&mut self, domain: &Domain) -> Option<Arc<Tabulation>> {
        if let Some((_, table)) = self.tables.iter().find(|(known, _)| known == domain) {
            return Some(table.clone());
        }
        let widths = domain.widths();
        let bits = Some(widths.iter().sum::<u32>()).filter(|&bits| bits <= MAX_BITS)?;
        self.effort.spend(STEPS_A_CODE << bits)?;
        let value = |mut code: u64| {
            let take = |&width: &u32| {
                let own = code & low_mask(width);
                code >>= width;
                own
            };
            let (codes, mut again) = (widths.iter().map(take).collect::<Vec<u64>>(), Vec::new());
            let value = domain.decode(&codes, self.board);
            (domain.encode(&value, &mut again).is_ok() && again == codes).then_some(value)
        };
        let mut values: Vec<Option<Value>> = (0..1 << bits).map(value).collect();
        while values.pop_if(|last| last.is_none()).is_some() {}
        self.tables.push((domain.clone(), Arc::new(Tabulation::new(values))));
        self.tables.last().map(|(_, table)| table.clone())
    }
}
