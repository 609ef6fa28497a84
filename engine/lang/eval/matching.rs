//! The least-cost assignment of rows to columns, by the Hungarian method with shortest augmenting paths.

use super::{Context, Evaluated, fault};
use crate::lang::Value;

impl Context<'_> {
    pub(super) fn matching(&self, costs: &Value) -> Evaluated {
        let mut entries = 0;
        let row = |row: Value| {
            let row: Vec<_> = self.listed(&row)?.iter().map(Value::as_int).collect();
            self.room_to_grow(entries, row.len())?;
            entries += row.len();
            Ok(row)
        };
        let rows: Vec<Vec<Option<i64>>> = self.items(costs)?.map(row).collect::<Evaluated<_>>()?;
        let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
        let (mut row_price, mut column_price) = (vec![0i128; rows.len()], vec![0i128; columns + 1]);
        // The extra column holds the row that is being added.
        let mut owner: Vec<Option<usize>> = vec![None; columns + 1];
        for added in 0..rows.len() {
            owner[columns] = Some(added);
            let (mut slack, mut came_from) = (vec![None::<i128>; columns], vec![columns; columns]);
            let (mut reached, mut column) = (vec![false; columns + 1], columns);
            while let Some(row) = owner[column] {
                if columns > 64 {
                    self.budget.poll()?;
                }
                reached[column] = true;
                for next in (0..rows[row].len()).filter(|&next| !reached[next]) {
                    let reduced = rows[row][next].map(|cost| i128::from(cost) - row_price[row] - column_price[next]);
                    if reduced.is_some() && (slack[next].is_none() || reduced < slack[next]) {
                        (slack[next], came_from[next]) = (reduced, column);
                    }
                }
                let open = (0..columns).filter(|&next| !reached[next]);
                let Some((least, nearest)) = open.filter_map(|next| Some((slack[next]?, next))).min() else {
                    return Ok(Value::None);
                };
                for each in 0..=columns {
                    match owner[each] {
                        Some(row) if reached[each] => {
                            (row_price[row], column_price[each]) = (row_price[row] + least, column_price[each] - least)
                        }
                        _ => slack[each] = slack[each].map(|slack| slack - least),
                    }
                }
                column = nearest;
            }
            while column != columns {
                owner[column] = owner[came_from[column]];
                column = came_from[column];
            }
        }
        let total: i128 = (0..columns).filter_map(|column| rows[owner[column]?][column]).map(i128::from).sum();
        i64::try_from(total).map(Value::Int).or_else(|_| fault("the total overflows a 64-bit integer"))
    }
}
