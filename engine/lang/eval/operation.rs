//! Applies one operation to values.

use super::items::count;
use super::{Evaluated, fault, items};
use crate::lang::{Board, MAX_ITEMS, Op, Value};
use crate::limits::Budget;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub board: Option<&'a Board>,
    pub budget: &'a Budget,
    /// Whether writing `none` into text is a mistake, as it is in the output.
    pub refuses_none: bool,
}

impl<'a> Context<'a> {
    /// An operation that has no arm here goes on to `geometry`, `collections`, `regions` and `arithmetic`, in turn.
    pub fn apply(&self, op: Op, operands: &[&Value]) -> Evaluated {
        use Value::{Bool, Int};
        Ok(match (op, operands) {
            (Op::Eq, [a, b]) => self.pace(a).map(|()| Bool(a == b))?,
            (Op::Not, [Bool(truth)]) => Bool(!truth),
            (Op::Lt, [a, b]) if a.is_some() && b.is_some() => Bool(a < b),
            (Op::Le, [a, b]) if a.is_some() && b.is_some() => Bool(a <= b),
            (Op::In, [item, collection]) => Bool(self.contains(collection, item)?),
            (Op::And, [Bool(a), Bool(b)]) => Bool(a & b),
            (Op::Or, [Bool(a), Bool(b)]) => Bool(a | b),
            (Op::Xor, [Bool(a), Bool(b)]) => Bool(a ^ b),
            (_, [Int(a), Int(b)]) if let Some(result) = super::arithmetic::binary(op, *a, *b) => Int(result?),
            (Op::Index, [collection, index]) => self.index(collection, index)?,
            (Op::Field(at), [Value::Record(fields)]) if at < fields.len() => fields[at].clone(),
            (Op::MakeList, _) => self.nested(operands.iter().copied().cloned().collect())?,
            (Op::MakeRecord, _) => Value::record(operands.iter().copied().cloned()),
            (Op::Min | Op::Max, [first, ..]) if operands.iter().all(|value| value.is_some()) => {
                operands.iter().fold(*first, |a, b| if op == Op::Min { a.min(b) } else { a.max(b) }).clone()
            }
            (Op::Format, _) => self.written(operands.iter().copied().cloned(), "")?,
            (Op::Compact, [value]) => {
                Value::text(&self.written([(*value).clone()], "")?.to_string().replace(char::is_whitespace, "+"))
            }
            (Op::Join, [items]) => self.written(self.items(items)?, "")?,
            (Op::Join, [items, Value::Text(between)]) => self.written(self.items(items)?, between)?,
            (Op::CountInt | Op::CountRem | Op::CountOrder, _) => super::counts::apply(op, operands)?,
            (Op::Rounded | Op::Truncated | Op::Scaled, _) => super::decimals::apply(op, operands, self.budget)?,
            (Op::NoOutcome, _) => {
                let error = error!("this roll has no outcome, though an earlier one of the move has been made");
                return Err(error
                    .hint("give it one that does nothing, as in `roll d in if n > 0 then 1..=n else [0]`")
                    .into());
            }
            (Op::Tokens, [Value::Text(text), Value::List(words)]) => self.tokens(text, words)?,
            (Op::Lower, [Value::Text(text)]) => Value::text(&text.to_lowercase()),
            (Op::Upper, [Value::Text(text)]) => Value::text(&text.to_uppercase()),
            (_, [Value::Cell(_) | Value::Dir(_) | Value::Piece(_), ..])
            | (Op::Cell | Op::Dir | Op::Rigid | Op::IsLine, _) => {
                return self.geometry(op, operands);
            }

            (_, [Int(_)]) => return self.numeric(op, operands),
            _ => return self.on_collections(op, operands),
        })
    }

    pub fn items<'v>(&self, value: &'v Value) -> Evaluated<super::items::Items<'v>>
    where
        'a: 'v,
    {
        items(value, self.board)
    }

    /// The items as a vector, if there is room for it.
    pub fn listed(&self, value: &Value) -> Evaluated<Vec<Value>> {
        self.gathered(count(value)?, self.items(value)?.map(Ok))
    }

    pub fn board(&self) -> Evaluated<&'a Board> {
        let error =
            || error!("this needs a board").hint("read a grid in the input first, or write `board[rows, columns]`");
        self.board.ok_or_else(|| error().into())
    }

    fn written(&self, parts: impl IntoIterator<Item = Value>, between: &str) -> Evaluated {
        let mut text = String::new();
        for (at, part) in parts.into_iter().enumerate() {
            if self.refuses_none && part == Value::None {
                let error = error!("the output would say `none`");
                return Err(error
                    .hint("say what a case with no solution prints: `{cost else -1}`, or `output \"...\" else \"...\"`")
                    .into());
            }
            let before = text.len();
            text.push_str(if at == 0 { "" } else { between });
            match part.written(MAX_ITEMS.saturating_sub(text.len())) {
                Ok(written) if text.len() <= MAX_ITEMS => text.push_str(&written),
                _ => return fault(format!("this text would be longer than {MAX_ITEMS} bytes")),
            }
            // The text is copied once more at the end.
            if text.len() >> 18 != before >> 18 || at % (1 << 14) == 1 << 13 {
                self.budget.poll().and_then(|()| self.budget.room_for(text.len()))?;
            }
        }
        Ok(Value::text(&text))
    }
}
