//! Statements.

use super::collections::{position, stretch};
use super::cycle::{CycleWatch, cyclic};
use super::regions::cell_position;
use super::{Context, Evaluated, MAX_ROUNDS, Machine, Mark, fault, unfit};
use crate::lang::{COST, Cut, Edit, Expr, Jump, Op, Place, Sequence, Span, Stmt, Value, counted};
use crate::limits::Halt;
use std::ops::Range;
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

pub fn endless(span: Span) -> Halt {
    let error = error!("this loop has run {MAX_ROUNDS} times, which is the limit").at(span);
    error.hint("check that its body changes what its condition reads").into()
}

impl Machine<'_> {
    /// Runs statements that have no `require`.
    pub fn run_all(&mut self, body: &[Stmt]) -> Evaluated<()> {
        self.try_all(body).map(drop)
    }

    /// Says whether they have run to their end.
    pub fn try_all(&mut self, body: &[Stmt]) -> Evaluated<bool> {
        match self.run(body) {
            Err(Exit::Halt(halt)) => Err(halt),
            ended => Ok(ended.is_ok()),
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
                    let (mut rounds, mut watch) = (0, CycleWatch::default());
                    while self.test(condition)? {
                        rounds += 1;
                        if rounds > MAX_ROUNDS {
                            return Err(endless(condition.span).into());
                        } else if watch.has_come_round(rounds, inner, &self.slots) {
                            return Err(cyclic(condition.span).into());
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
                Stmt::Paint(paint) => self.paint(paint)?,
                Stmt::Button(button) => self.button(button)?,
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
            let hint = "a move that pays says `gain amount`, and the spec `maximize gain` or `minimize gain`";
            return Err(error!("the cost {amount} is negative").hint(hint).into());
        }
        self.slots[COST] = self.context.apply(Op::Add, &[&self.slots[COST], &Value::Int(amount)])?;
        Ok(())
    }

    /// Says whether it has made the edit. One that is going to fail is left to the plain assignment, for its message.
    fn edit(&mut self, place: &Place, edit: Edit) -> Evaluated<bool> {
        let context = self.context;
        match edit {
            Edit::Member { set, member, is_added } => {
                if !self.eval(set)?.is_some() {
                    return Ok(false);
                }
                let member = self.eval(member)?;
                let set = self.place_mut(place)?;
                *set = context.with_member(std::mem::take(set), &member, is_added)?;
            }
            Edit::Splice { list, start, new, end } => {
                let Some(length) = self.eval(list)?.as_slice().map(<[Value]>::len) else { return Ok(false) };
                let Some(start) = self.cut(start, length)? else { return Ok(false) };
                let new = new.map(|new| self.eval(new)).transpose()?;
                let Some(new) = new.as_ref().map_or(Some(&[][..]), Value::as_slice) else { return Ok(false) };
                let Some(end) = self.cut(end, length)?.filter(|&end| start <= end) else { return Ok(false) };
                splice_range(&context, self.place_mut(place)?, start..end, new)?;
            }
        }
        Ok(true)
    }

    fn cut(&mut self, cut: Cut, length: usize) -> Evaluated<Option<usize>> {
        Ok(match cut {
            Cut::Front => Some(0),
            Cut::Back => Some(length),
            Cut::At(index) => self.eval(index)?.as_int().map(|at| at as usize).filter(|&at| at <= length),
        })
    }

    fn keys(&mut self, place: &Place) -> Evaluated<Vec<Value>> {
        place.path.iter().flat_map(|(_, operands)| operands).map(|key| self.eval(key)).collect()
    }

    /// For a place that is reached by indices and fields alone.
    fn place_mut(&mut self, place: &Place) -> Evaluated<&mut Value> {
        let mut keys = self.keys(place)?.into_iter();
        place.path.iter().try_fold(&mut self.slots[place.slot], |whole, (op, _)| {
            let key = if let Op::Field(at) = op { Value::Int(*at as i64) } else { keys.next().unwrap_or_default() };
            part(&self.context, whole, &key)
        })
    }

    fn assign(&mut self, place: &Place, value: &Expr) -> Evaluated<()> {
        if Edit::of(place, value).map_or(Ok(false), |edit| self.edit(place, edit))? {
            return Ok(());
        }
        let (value, keys) = (self.eval(value)?, self.keys(place)?);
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
fn unshared<'v, T: Clone + Default>(
    context: &Context,
    items: &'v mut Arc<Sequence<T>>,
) -> Evaluated<&'v mut Sequence<T>> {
    if Arc::strong_count(items) > 1 {
        context.room_for(items.len())?;
    }
    Ok(Arc::make_mut(items))
}

fn part<'v>(context: &Context, whole: &'v mut Value, key: &Value) -> Evaluated<&'v mut Value> {
    match whole {
        Value::List(items) | Value::Record(items) => {
            let at = position(key, items.len())?;
            Ok(&mut unshared(context, items)?.as_mut_slice()[at])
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
            Ok(&mut entries.find_or_insert(|(other, _)| other.cmp(key), || (key.clone(), Value::None)).1)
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
    let (Value::List(items), Value::List(new)) = (&*whole, values) else { return unfit(&[whole, values]) };
    let range = stretch(start, end, items.len())?;
    splice_range(context, whole, range, new)
}

fn splice_range(context: &Context, whole: &mut Value, range: Range<usize>, new: &[Value]) -> Evaluated<()> {
    let Value::List(items) = whole else { return unfit(&[whole]) };
    context.room_to_grow(items.len() - range.len(), new.len())?;
    unshared(context, items)?.splice(range, new);
    Ok(())
}
