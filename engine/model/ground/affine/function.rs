//! Affine functions of the numbers in a state, and what a path through a move knows of those numbers.

/// The least and the greatest value.
pub type Interval = [i64; 2];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Affine {
    pub weights: Vec<i64>,
    pub constant: i64,
}

impl Affine {
    pub fn constant(constant: i64, unknowns: usize) -> Affine {
        Affine { weights: vec![0; unknowns], constant }
    }

    pub fn unknown(at: usize, unknowns: usize) -> Affine {
        Affine { weights: (0..unknowns).map(|own| i64::from(own == at)).collect(), constant: 0 }
    }

    /// This and so many times the other. Like all that follows, it is `None` on overflow.
    pub fn plus(&self, times: i64, other: &Affine) -> Option<Affine> {
        let sum = |(own, other): (&i64, &i64)| own.checked_add(other.checked_mul(times)?);
        let weights = self.weights.iter().zip(&other.weights).map(sum).collect::<Option<_>>()?;
        Some(Affine { weights, constant: sum((&self.constant, &other.constant))? })
    }

    pub fn times(&self, factor: i64) -> Option<Affine> {
        Affine::constant(0, self.weights.len()).plus(factor, self)
    }

    pub fn shifted(&self, by: i64) -> Option<Affine> {
        Some(Affine { weights: self.weights.clone(), constant: self.constant.checked_add(by)? })
    }

    /// What it gains when the numbers gain so much.
    pub fn change(&self, step: &[i64]) -> Option<i64> {
        self.weights.iter().zip(step).try_fold(0i64, |sum, (weight, part)| sum.checked_add(weight.checked_mul(*part)?))
    }

    pub fn at(&self, numbers: &[i64]) -> Option<i64> {
        self.change(numbers)?.checked_add(self.constant)
    }

    /// The unknowns that it depends on, each with its weight.
    pub fn terms(&self) -> impl Iterator<Item = (usize, i64)> {
        self.weights.iter().copied().enumerate().filter(|(_, weight)| *weight != 0)
    }
}

/// Holds of every state that takes one path.
#[derive(Clone)]
pub struct Guards {
    pub intervals: Vec<Interval>,
    /// Each is at least zero.
    inequalities: Vec<Affine>,
    /// Each is zero.
    pub equations: Vec<Affine>,
}

impl Guards {
    pub fn within(intervals: &[Interval]) -> Guards {
        Guards { intervals: intervals.to_vec(), inequalities: Vec::new(), equations: Vec::new() }
    }

    /// A function is no less than what is left of it once an inequality is taken away.
    fn least(&self, function: &Affine) -> Option<i64> {
        let by_intervals = |function: &Affine| {
            let ends = function.weights.iter().zip(&self.intervals);
            function.at(&Vec::from_iter(ends.map(|(&weight, interval)| interval[usize::from(weight < 0)])))
        };
        let others = self.inequalities.iter().filter_map(|known| by_intervals(&function.plus(-1, known)?));
        Some(others.fold(by_intervals(function)?, i64::max))
    }

    pub fn interval(&self, function: &Affine) -> Option<Interval> {
        Some([self.least(function)?, self.least(&function.times(-1)?)?.checked_neg()?])
    }

    /// Takes it that the function is at least zero.
    pub fn assume(&mut self, function: Affine) -> Option<()> {
        match Vec::from_iter(function.terms())[..] {
            [(at, weight)] => {
                let ([low, high], room) = (self.intervals[at], function.constant.div_euclid(weight.checked_abs()?));
                self.intervals[at] =
                    if weight > 0 { [low.max(room.checked_neg()?), high] } else { [low, high.min(room)] };
            }
            _ => self.inequalities.push(function),
        }
        Some(())
    }

    pub fn size(&self) -> usize {
        self.intervals.len() * (1 + self.inequalities.len())
    }
}
