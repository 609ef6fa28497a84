//! Subsets, orders, repeats and assignments.

use super::{Lowerer, Val};
use crate::codegen::middle::heap::LENGTH;
use crate::codegen::middle::shape::record;
use crate::codegen::middle::{Binary, Int, LAST_NONE, Service};
use crate::lang::Type;

/// A list of ints that only the code at hand sees.
#[derive(Clone, Copy)]
struct Scratch<'b>(Int<'b>);

impl<'b> Scratch<'b> {
    fn get(self, at: Int<'b>) -> Int<'b> {
        (self.0 + at).load(0)
    }

    fn set(self, at: Int<'b>, value: Int<'b>) {
        (self.0 + at).store(0, value);
    }
}

impl<'b> Lowerer<'b> {
    fn scratch(&self, length: Int<'b>, value: impl FnOnce(Int<'b>) -> Int<'b>) -> Scratch<'b> {
        Scratch(self.filled(&Type::Int, length, |at| Val::int(value(at))).word())
    }

    /// Looks at the limits now and then, as a list grows.
    fn poll_as_it_grows(&self, list: &Val<'b>) {
        self.code.service_if((list.word().load(LENGTH) & 1023).is(1023), Service::Poll, &[]);
    }

    pub fn subsets(&self, items: &Val<'b>, sizes: Option<&Val<'b>>) -> Val<'b> {
        let (code, item) = (self.code, &items.item());
        let (members, all) = (self.listed(&self.set_of(items)).shared(), self.empty_list(&Type::set(item.clone())));
        let count = members.word().load(LENGTH);
        let of_size = |size: Int<'b>| {
            let picks = self.scratch(size, |at| at);
            code.repeat(|done| {
                let picked = self.filled(item, size, |at| self.item_at(members.word(), item, picks.get(at)));
                let is_region = self.shapes.is_region(&all.item());
                self.push(&all, if is_region { self.region_of(&picked) } else { self.chunked(&all.item(), &picked) });
                self.poll_as_it_grows(&all);
                let last = code.variable(-1);
                code.count(0, size, |at| last.set((picks.get(at) + size - at).lt(count).select(at, last)));
                code.leave_if(last.lt(0), done);
                let shift = picks.get(last) + 1 - last;
                code.count(last, size, |at| picks.set(at, at + shift));
            });
        };
        code.count(0, count + 1, |size| {
            let is_wanted = match sizes {
                None => self.int(1),
                Some(only) if only.ty == Type::Int => only.word().is(size),
                Some(several) => self.contains(&several.shared(), &Val::int(size)),
            };
            code.when(is_wanted, || of_size(size));
        });
        all
    }

    pub fn permutations(&self, items: &Val<'b>) -> Val<'b> {
        let (code, items, total) = (self.code, self.listed(items).shared(), self.code.variable(1));
        let (item, count) = (&items.item(), items.word().load(LENGTH));
        code.count(1, count + 1, |factor| total.set(total.checked(Binary::Mul, factor)));
        code.ensure(total.checked(Binary::Mul, count).le(crate::lang::MAX_ITEMS as i64));
        self.filled(&items.ty, total, |rank| {
            code.service_if((rank & 1023).is(1023), Service::Poll, &[]);
            let (left, block) = (self.scratch(count, |at| at), code.variable(total));
            self.filled(item, count, |done| {
                block.set(block / (count - done));
                let at = rank / block % (count - done);
                let picked = left.get(at);
                code.count(at, count - 1, |at| left.set(at, left.get(at + 1)));
                self.item_at(items.word(), item, picked)
            })
        })
    }

    /// The indices or the cells whose value also stands earlier.
    pub fn repeats(&self, whole: &Val<'b>) -> Val<'b> {
        let (items, indices) = (self.listed(whole).shared(), self.empty_list(&Type::Int));
        let (pair, count) = (&record([items.item(), Type::Int]), items.word().load(LENGTH));
        let pairs = self.filled(pair, count, |at| {
            self.joined(pair, &[self.item_at(items.word(), &items.item(), at), Val::int(at)])
        });
        let pairs = self.sorted(pairs, &items.item());
        self.code.count(1, count, |at| {
            let [before, own] = [at - 1, at].map(|at| self.parts(&self.item_at(pairs.word(), pair, at)));
            self.code.when(self.equal(&before[0], &own[0]), || self.push(&indices, own[1].clone()));
        });
        let indices = self.sorted(indices, &Type::Int);
        match whole.ty {
            Type::Grid(..) => {
                self.mapped(&indices, &Type::Cell, |at| self.numbered_cell(at.word(), &self.grid_parts(whole).0))
            }
            _ => indices,
        }
    }

    /// By the Hungarian method, with shortest augmenting paths. An extra column holds the row that is being added.
    pub fn matching(&self, costs: &Val<'b>) -> Val<'b> {
        let (code, rows) = (self.code, self.mapped(costs, &Type::list(Type::Int), |row| self.listed(&row)).shared());
        let (count, columns, total) = (rows.word().load(LENGTH), code.variable(0), code.variable(LAST_NONE));
        self.each(&rows, |row| columns.set(columns.max(row.word().load(LENGTH))));
        let per_column = |value: i64| self.scratch(columns + 1, |_| self.int(value));
        let (rows, row_prices) = (Scratch(rows.word()), self.scratch(count, |_| self.int(0)));
        let (prices, owners, came_from) = (per_column(0), per_column(-1), per_column(0));
        let [add, sub] = [Binary::Add, Binary::Sub].map(|op| move |a: Int<'b>, b: Int<'b>| a.checked(op, b));
        code.block(|impossible| {
            code.count(0, count, |added| {
                let (slack, is_reached, column) = (per_column(i64::MAX), per_column(0), code.variable(columns));
                owners.set(columns, added);
                let extend = || {
                    code.service_if(columns.gt(64), Service::Poll, &[]);
                    let (row, nearest, least) = (owners.get(column), code.variable(-1), code.variable(i64::MAX));
                    is_reached.set(column, self.int(1));
                    code.count(0, rows.get(row).load(LENGTH), |next| {
                        let cost = Scratch(rows.get(row)).get(next);
                        code.when(cost.gt(LAST_NONE) & !is_reached.get(next), || {
                            let reduced = sub(sub(cost, row_prices.get(row)), prices.get(next));
                            came_from.set(next, reduced.lt(slack.get(next)).select(column, came_from.get(next)));
                            slack.set(next, reduced.min(slack.get(next)));
                        });
                    });
                    code.count(0, columns, |next| {
                        code.when(!is_reached.get(next) & slack.get(next).lt(least), || {
                            least.set(slack.get(next));
                            nearest.set(next);
                        });
                    });
                    code.leave_if(nearest.lt(0), impossible);
                    code.count(0, columns + 1, |each| {
                        let reprice = || {
                            row_prices.set(owners.get(each), add(row_prices.get(owners.get(each)), least));
                            prices.set(each, sub(prices.get(each), least));
                        };
                        let loosen =
                            || code.when(slack.get(each).lt(i64::MAX), || slack.set(each, sub(slack.get(each), least)));
                        code.either(is_reached.get(each), reprice, loosen);
                    });
                    column.set(nearest);
                };
                code.as_long_as(|| owners.get(column).gt(-1), extend);
                let step_back = || {
                    owners.set(column, owners.get(came_from.get(column)));
                    column.set(came_from.get(column));
                };
                code.as_long_as(|| column.is_not(columns), step_back);
            });
            total.set(0);
            code.count(0, columns, |column| {
                let row = owners.get(column);
                code.when(row.gt(-1), || total.set(add(total, Scratch(rows.get(row)).get(column))));
            });
        });
        Val::int(total).optional()
    }
}
