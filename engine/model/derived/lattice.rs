//! The sums of whole multiples of some vectors, kept in Hermite normal form.

#[derive(Clone, Debug)]
pub struct Lattice {
    /// For each column, the vector whose first entry other than zero stands there.
    rows: Vec<Option<Vec<i64>>>,
}

/// Takes as many of `row` from `vector` as leave the least in this column. Like all here, it is `None` on overflow.
fn reduce(vector: &mut [i64], row: &[i64], column: usize) -> Option<()> {
    let times = vector[column].checked_div(row[column])?;
    for (own, other) in vector.iter_mut().zip(row) {
        *own = own.checked_sub(other.checked_mul(times)?)?;
    }
    Some(())
}

impl Lattice {
    pub fn zero(dimensions: usize) -> Lattice {
        Lattice { rows: vec![None; dimensions] }
    }

    pub fn basis(&self) -> impl Iterator<Item = &Vec<i64>> {
        self.rows.iter().flatten()
    }

    /// Says whether the lattice has grown. Each column is cleared by Euclid's algorithm.
    pub fn insert(&mut self, mut vector: Vec<i64>) -> Option<bool> {
        let mut has_grown = false;
        for (column, row) in self.rows.iter_mut().enumerate() {
            while vector[column] != 0 {
                row.iter().try_for_each(|row| reduce(&mut vector, row, column))?;
                if vector[column] != 0 {
                    vector = row.replace(vector.clone()).unwrap_or(vec![0; vector.len()]);
                    has_grown = true;
                }
            }
        }
        for column in (0..self.rows.len()).filter(|_| has_grown) {
            let (above, rest) = self.rows.split_at_mut(column);
            let Some(row) = &rest[0] else { continue };
            above.iter_mut().flatten().try_for_each(|earlier| reduce(earlier, row, column))?;
        }
        Some(has_grown)
    }

    pub fn contains(&self, vector: Vec<i64>) -> Option<bool> {
        self.clone().insert(vector).map(|has_grown| !has_grown)
    }
}
