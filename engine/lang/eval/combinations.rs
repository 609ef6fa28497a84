//! Every subset and every order of a collection.

use super::{Context, Evaluated};
use crate::lang::{MAX_ITEMS, Op, Value};

/// The number of ways to pick `k` of `n`, or some number past `MAX_ITEMS`.
fn binomial(n: usize, k: usize) -> usize {
    let next = |ways: usize, i: usize| Some(ways.saturating_mul(n - i) / (i + 1)).filter(|&ways| ways <= MAX_ITEMS);
    (0..k.min(n - k)).try_fold(1, next).unwrap_or(MAX_ITEMS + 1)
}

impl Context<'_> {
    pub(super) fn subsets(&self, items: &Value, sizes: Option<&Value>) -> Evaluated {
        let members = self.listed(&self.apply(Op::Set, &[items])?)?;
        let wanted = match sizes {
            None => (0..=members.len() as i64).map(Value::Int).collect(),
            Some(only @ Value::Int(_)) => vec![only.clone()],
            Some(several) => self.sorted(several)?,
        };
        let mut sizes: Vec<usize> = wanted.iter().filter_map(|size| size.as_int()?.try_into().ok()).collect();
        sizes.retain(|&size| size <= members.len());
        sizes.dedup();
        let items_in = |size: usize| binomial(members.len(), size).saturating_mul(size.max(1));
        let total = sizes.iter().fold(0, |sum: usize, &size| sum.saturating_add(items_in(size)));
        if total > MAX_ITEMS {
            let error = error!("these {} members have too many subsets to list", members.len());
            let error = error.note(format!("the subsets may hold {MAX_ITEMS} items in all"));
            return Err(error.hint("ask for smaller sizes, or choose one member in each move").into());
        }
        self.room_for(total)?;
        let mut all = Vec::new();
        for size in sizes {
            let mut picks: Vec<usize> = (0..size).collect();
            loop {
                if all.len() % 64 == 63 {
                    self.budget.poll()?;
                }
                all.push(Value::set(picks.iter().map(|&at| members[at].clone()).collect(), self.board));
                let Some(at) = (0..size).rfind(|&at| picks[at] + size - at < members.len()) else { break };
                let next = picks[at] + 1;
                picks[at..].iter_mut().zip(next..).for_each(|(pick, index)| *pick = index);
            }
        }
        Ok(Value::list(all))
    }

    pub(super) fn permutations(&self, items: Vec<Value>) -> Evaluated {
        let total = (1..=items.len()).fold(1usize, |product, n| product.saturating_mul(n));
        self.room_for(total.saturating_mul(items.len()))?;
        let nth = |mut rank: usize| {
            self.room_to_grow(rank, 1)?;
            let (mut left, mut block) = (items.clone(), total);
            Ok(Value::list((1..=items.len()).rev().map(|remaining| {
                block /= remaining;
                let at = rank / block;
                rank %= block;
                left.remove(at)
            })))
        };
        Ok(Value::list((0..total).map(nth).collect::<Evaluated<Vec<_>>>()?))
    }
}
