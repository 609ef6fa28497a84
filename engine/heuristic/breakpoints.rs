//! The breakpoint bound, for things in a row or a ring that every move rearranges by place, as flips do pancakes.
//!
//! Two things that are neighbours in the goal but not now are a breakpoint. A move makes only so many new neighbours,
//! however many things it moves.

use super::factor::{Factor, Factored};
use super::lookup::additive;
use crate::model::derived::Derived;
use crate::model::ground::{Additive, Code, LANES, NO_CODE, only};
use crate::search::at_full_speed;

pub struct Breakpoints {
    /// The place of each thing, a byte each, in the order of the goal.
    places: Vec<Additive>,
    row: Row,
    /// No move mends more than so many breakpoints for so much cost.
    mended: u64,
    cost: u64,
}

/// Which places are neighbours. An end that is `fixed` has a neighbour outside the row, which never moves.
#[derive(Clone, Copy)]
struct Row {
    length: usize,
    is_ring: bool,
    fixed: [bool; 2],
}

impl Row {
    /// Given where the thing of each place has gone, how many neighbours are parted.
    #[inline(always)]
    fn parted(self, places: &[u8]) -> usize {
        let (first, last, end) = (places[0], places[self.length - 1], self.length as u8 - 1);
        let are_apart = |a: u8, b: u8| (a.abs_diff(b) != 1) & !(self.is_ring & (a.abs_diff(b) == end));
        let inside: u8 =
            places[..self.length].iter().zip(&places[1..self.length]).map(|(&a, &b)| u8::from(are_apart(a, b))).sum();
        let at_ends =
            [self.is_ring && are_apart(first, last), self.fixed[0] && first != 0, self.fixed[1] && last != end];
        usize::from(inside) + at_ends.into_iter().filter(|&is_parted| is_parted).count()
    }
}

/// The row's place for each value of a factor. A token's values at one variable, such as its two sides, share a place.
fn places_of(factor: &Factor) -> Vec<usize> {
    let Factor::Token(places) = factor else { return (0..factor.size()).collect() };
    places
        .chunk_by(|a, b| a.0 == b.0)
        .enumerate()
        .flat_map(|(place, values)| std::iter::repeat_n(place, values.len()))
        .collect()
}

impl Breakpoints {
    pub fn new(view: &Factored, derived: &Derived, words: usize) -> Option<Breakpoints> {
        let ([goal], length @ 3..256) = (&view.goals[..], view.factors.len()) else { return None };
        let mut things = vec![None; length];
        for (at, factor) in view.factors.iter().enumerate() {
            let places = Some(places_of(factor)).filter(|places| places.last() == Some(&(length - 1)))?;
            things[places[usize::from(only(&goal[at])?)]] = Some(factor);
        }
        let things: Vec<&Factor> = things.into_iter().collect::<Option<_>>()?;
        let moves: Vec<(Vec<u8>, u64)> = view
            .labels
            .iter()
            .map(|label| Some((rearrangement(view, &label.maps)?, label.cost)))
            .collect::<Option<_>>()?;
        let rows = [[false, false], [true, false], [false, true], [true, true]].map(|fixed| Row {
            length,
            is_ring: false,
            fixed,
        });
        let rate = |row: Row| {
            let rates =
                moves.iter().map(|(places, cost)| (row.parted(places) as u64, *cost)).filter(|&(parted, _)| parted > 0);
            Some((
                row,
                rates.max_by(|a, b| (u128::from(a.0) * u128::from(b.1)).cmp(&(u128::from(b.0) * u128::from(a.1))))?,
            ))
        };
        let strength = |(row, (mended, cost)): &(Row, (u64, u64))| {
            (length + usize::from(row.is_ring) + row.fixed.iter().filter(|&&is_fixed| is_fixed).count() - 1) as f64
                * *cost as f64
                / *mended as f64
        };
        let rated = rows.into_iter().chain([Row { is_ring: true, ..rows[0] }]).filter_map(rate);
        let (row, (mended, cost)) = rated.max_by(|a, b| strength(a).total_cmp(&strength(b)))?;
        let lanes: Vec<Vec<u32>> = things.chunks(4).map(|things| place_terms(things, derived)).collect();
        let places = lanes
            .chunks(LANES)
            .map(|lanes| additive(&lanes.iter().map(Vec::as_slice).collect::<Vec<_>>(), derived, words));
        Some(Breakpoints { places: places.collect(), row, mended, cost: cost.min(u32::MAX.into()) })
    }

    pub fn raise(&self, states: &[u64], bounds: &mut [i64]) {
        let (mut sums, mut places) = (vec![Vec::new(); self.places.len()], [0; 256]);
        at_full_speed(
            #[inline(always)]
            || {
                for (additive, out) in self.places.iter().zip(&mut sums) {
                    additive.sums(states, out);
                }
                for (at, bound) in bounds.iter_mut().enumerate() {
                    for (bytes, lanes) in places.as_chunks_mut::<{ 4 * LANES }>().0.iter_mut().zip(&sums) {
                        *bytes = bytemuck::cast(lanes[at].map(u32::to_le));
                    }
                    *bound = (*bound).max((self.row.parted(&places) as u64 * self.cost).div_ceil(self.mended) as i64);
                }
            },
        );
    }
}

/// The terms that give the places of up to four things, as the bytes of one number.
fn place_terms(things: &[&Factor], derived: &Derived) -> Vec<u32> {
    let mut terms = vec![0; derived.reachable.atoms()];
    for (byte, thing) in things.iter().enumerate() {
        for (((var, code), _), place) in thing.terms().into_iter().zip(places_of(thing)) {
            terms[derived.reachable.atom(var, code.into())] += (place as u32) << (8 * byte);
        }
    }
    terms
}

/// Where a move takes what is at each place, if that is the same whatever is there.
fn rearrangement(view: &Factored, maps: &[(usize, super::factor::Map)]) -> Option<Vec<u8>> {
    let mut targets: Vec<Option<usize>> = vec![None; view.factors.len()];
    for (at, factor) in view.factors.iter().enumerate() {
        let (places, map) = (places_of(factor), maps.iter().find(|(own, _)| *own == at));
        for (value, &place) in places.iter().enumerate() {
            let next = map.map_or(value as Code, |(_, map)| map[value]);
            if matches!(factor, Factor::Block(_))
                || next != NO_CODE
                    && *targets[place].get_or_insert(places[usize::from(next)]) != places[usize::from(next)]
            {
                return None;
            }
        }
    }
    let targets: Vec<u8> = targets.into_iter().map(|target| target.map(|place| place as u8)).collect::<Option<_>>()?;
    (0..targets.len()).all(|place| targets.contains(&(place as u8))).then_some(targets)
}
