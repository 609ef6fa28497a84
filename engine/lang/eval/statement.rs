//! Statements.

use super::collections::{position, stretch};
use super::regions::cell_position;
use super::{Context, Evaluated, MAX_ROUNDS, Machine, fault, unfit};
use crate::lang::{COST, Color, Expr, ExprKind, Jump, Op, Place, Point, Slot, Span, Stmt, Value, counted};
use crate::limits::Halt;
use std::sync::Arc;

/// Why statements did not run to their end.
#[derive(derive_more::From)]
pub enum Exit<'m> {
    /// This condition does not hold.
    Refused(&'m Expr),
    Jump(Jump),
    #[from]
    Halt(Halt),
}

/// One thing that a drawing has made.
pub enum Mark {
    /// `rigid` is whether the cells are one cell or piece, not a loose collection.
    Paint {
        cells: Vec<Point>,
        symbol: String,
        color: Option<Color>,
        rigid: bool,
        is_scenery: bool,
    },
    Line(String),
}

pub fn endless(span: Span) -> Halt {
    let error = error!("this loop has run {MAX_ROUNDS} times, which is the limit").at(span);
    error.hint("check that its body changes what its condition reads").into()
}

impl Machine<'_> {
    /// Runs statements that have no `require`.
    pub fn run_all(&mut self, body: &[Stmt]) -> Evaluated<()> {
        match self.run(body) {
            Err(Exit::Halt(halt)) => Err(halt),
            _ => Ok(()),
        }
    }

    pub(super) fn run<'m>(&mut self, body: &'m [Stmt]) -> Result<(), Exit<'m>> {
        for stmt in body {
            match stmt {
                Stmt::Let(slot, value) => self.slots[*slot] = self.eval(value)?,
                Stmt::Assign(place, value) => self.assign(place, value).map_err(|halt| halt.at(place.span))?,
                Stmt::Require(condition) if self.test(condition)? => {}
                Stmt::Require(condition) => return Err(Exit::Refused(condition)),
                Stmt::If(condition, then, otherwise) => {
                    let arm = if self.test(condition)? { then } else { otherwise };
                    self.run(arm)?;
                }
                Stmt::While(condition, inner) => {
                    let mut rounds = 0;
                    while self.test(condition)? {
                        rounds += 1;
                        if rounds > MAX_ROUNDS {
                            return Err(endless(condition.span).into());
                        }
                        self.step()?;
                        if !self.round(inner)? {
                            break;
                        }
                    }
                }
                Stmt::For(binders, inner) => drop(self.each(binders, &mut |machine| machine.round(inner))?),
                Stmt::Body(inner) => match self.run(inner) {
                    Err(Exit::Jump(Jump::Return)) => {}
                    other => other?,
                },
                Stmt::Jump(jump) => return Err(Exit::Jump(*jump)),
                Stmt::Cost(amount) => self.pay(amount).map_err(|halt| halt.at(amount.span))?,
                Stmt::Paint { cells: shape, symbol, color, is_scenery } => {
                    let shape = self.eval(shape)?;
                    let cells = self.context.cells(&shape)?;
                    if !cells.is_empty() {
                        let (symbol, rigid) = (self.text(symbol)?, matches!(shape, Value::Cell(_) | Value::Piece(_)));
                        self.marks.push(Mark::Paint { cells, symbol, color: *color, rigid, is_scenery: *is_scenery });
                    }
                }
                Stmt::Print(line) => {
                    let line = self.text(line)?;
                    self.marks.push(Mark::Line(line));
                }
            }
        }
        Ok(())
    }

    /// Runs the body of a loop once, and says whether the loop goes on.
    fn round<'m>(&mut self, body: &'m [Stmt]) -> Result<bool, Exit<'m>> {
        match self.run(body) {
            Ok(()) | Err(Exit::Jump(Jump::Continue)) => Ok(true),
            Err(Exit::Jump(Jump::Break)) => Ok(false),
            Err(exit) => Err(exit),
        }
    }

    pub fn text(&mut self, expr: &Expr) -> Evaluated<String> {
        match self.eval(expr)? {
            Value::Text(text) => Ok(text.to_string()),
            other => Ok(self.context.apply(Op::Format, &[&other])?.to_string()),
        }
    }

    fn pay(&mut self, amount: &Expr) -> Evaluated<()> {
        let amount = self.int(amount)?;
        if amount < 0 {
            return fault(format!("the cost {amount} is negative"));
        }
        self.slots[COST] = self.context.apply(Op::Add, &[&self.slots[COST], &Value::Int(amount)])?;
        Ok(())
    }

    /// Changes a set or a list where it is, if that is what assigning `value` to it comes to, and says whether it did.
    /// Building or emptying one an item at a time would otherwise take quadratic time.
    fn change_in_place(&mut self, slot: Slot, value: &Expr) -> Evaluated<bool> {
        let ExprKind::Apply(op, operands) = &value.kind else { return Ok(false) };
        if !matches!(operands.first(), Some(Expr { kind: ExprKind::Slot(own), .. }) if *own == slot) {
            return Ok(false);
        }
        let (context, length) =
            (self.context, if let Value::List(items) = &self.slots[slot] { Some(items.len()) } else { None });
        match (op, &operands[1..], length) {
            (Op::Insert | Op::Remove, [member], _) => {
                let member = self.eval(member)?;
                let set = std::mem::take(&mut self.slots[slot]);
                self.slots[slot] = context.with_member(set, &member, *op == Op::Insert)?;
            }
            (Op::Add, [more], Some(length)) => {
                let (more, end) = (self.eval(more)?, Value::Int(length as i64));
                splice(&context, &mut self.slots[slot], &end, &end, &more)?;
            }
            (Op::Slice, [start, end], Some(length)) => {
                let kept = stretch(&self.eval(start)?, &self.eval(end)?, length).map_err(|halt| halt.at(value.span))?;
                if let Value::List(items) = &mut self.slots[slot] {
                    let items = unshared(&context, items)?;
                    items.truncate(kept.end);
                    items.drain(..kept.start);
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn assign(&mut self, place: &Place, value: &Expr) -> Evaluated<()> {
        if place.path.is_empty() && self.change_in_place(place.slot, value)? {
            return Ok(());
        }
        let value = self.eval(value)?;
        let keys = place
            .path
            .iter()
            .flat_map(|(_, operands)| operands)
            .map(|key| self.eval(key))
            .collect::<Evaluated<Vec<_>>>()?;
        let path = place.path.iter().map(|(op, operands)| (*op, operands.len()));
        self.context.replace_part(&mut self.slots[place.slot], path, &keys, value)
    }
}

impl Context<'_> {
    /// Each step of the path is an operation, and how many of the keys it takes.
    pub fn replace_part(
        &self,
        mut target: &mut Value,
        path: impl Iterator<Item = (Op, usize)>,
        mut keys: &[Value],
        value: Value,
    ) -> Evaluated<()> {
        for (op, count) in path {
            let (own, rest) = keys.split_at(count);
            target = match (op, own) {
                (Op::Gather, [indices]) => return scatter(self, target, indices, &value),
                (Op::Slice, [start, end]) => return splice(self, target, start, end, &value),
                (Op::Field(at), _) => part(self, target, &Value::Int(at as i64))?,
                _ => part(self, target, &own[0])?,
            };
            keys = rest;
        }
        *target = value;
        Ok(())
    }
}

/// The items, to be changed. They are copied first if another value shares them.
fn unshared<'v, T: Clone>(context: &Context, items: &'v mut Arc<Vec<T>>) -> Evaluated<&'v mut Vec<T>> {
    if Arc::strong_count(items) > 1 {
        context.room_for(items.len())?;
    }
    Ok(Arc::make_mut(items))
}

fn part<'v>(context: &Context, whole: &'v mut Value, key: &Value) -> Evaluated<&'v mut Value> {
    match whole {
        Value::List(items) | Value::Record(items) => {
            let at = position(key, items.len())?;
            Ok(&mut unshared(context, items)?[at])
        }
        Value::Grid(grid) => {
            let at = cell_position(key, grid.size)?;
            if Arc::strong_count(grid) > 1 || !grid.is_plain() {
                context.room_for(grid.size.cells())?;
            }
            Ok(Arc::make_mut(grid).at_mut(at))
        }
        Value::Table(entries) => {
            let entries = unshared(context, entries)?;
            let found = entries.binary_search_by(|(other, _)| other.cmp(key));
            let at = found.unwrap_or_else(|at| {
                entries.insert(at, (key.clone(), Value::None));
                at
            });
            Ok(&mut entries[at].1)
        }
        Value::Text(_) => fault("a letter of text cannot be assigned: write `word[..i] + letter + word[i + 1..]`"),
        other => unfit(&[other]),
    }
}

fn scatter(context: &Context, whole: &mut Value, indices: &Value, values: &Value) -> Evaluated<()> {
    let (indices, values) = (context.listed(indices)?, context.listed(values)?);
    if indices.len() != values.len() {
        return fault(format!(
            "this assigns {} to {}",
            counted(values.len(), "value"),
            counted(indices.len(), "place")
        ));
    }
    indices.iter().zip(values).try_for_each(|(index, value)| part(context, whole, index).map(|item| *item = value))
}

fn splice(context: &Context, whole: &mut Value, start: &Value, end: &Value, values: &Value) -> Evaluated<()> {
    match (whole, values) {
        (Value::List(items), Value::List(values)) => {
            let range = stretch(start, end, items.len())?;
            context.room_to_grow(items.len() - range.len(), values.len())?;
            unshared(context, items)?.splice(range, values.iter().cloned());
            Ok(())
        }
        (whole, _) => unfit(&[whole, values]),
    }
}
