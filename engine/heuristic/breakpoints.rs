//! The breakpoint bound, for things in a row or a ring that every move rearranges by place, as flips do pancakes.
//!
//! Two things that are neighbours in the goal but not now are a breakpoint. A move makes only so many new neighbours,
//! however many things it moves. Where moves turn things over, neighbours must also face as they do in the goal.

use super::factor::{Factor, Factored};
use super::lookup::additive;
use crate::model::derived::Derived;
use crate::model::ground::{Additive, Code, LANES, NO_CODE, Rule, Var, Write, allowed_by, only};
use crate::search::at_full_speed;

/// A byte says which thing is at a place: its place in the goal, from 1, and with sides this bit if it is turned over.
const TURNED: u8 = 128;

pub struct Breakpoints {
    bytes: Vec<Additive>,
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
    has_sides: bool,
    fixed: [bool; 2],
}

/// The factors of the things, in the order of the goal, each with its value there.
type Things = Vec<(usize, usize)>;
/// What an atom adds to the byte of a place.
type Term = ((Var, Code), usize, u8);

/// For each move, the bytes of the state that it makes of the goal. With them, the terms of any state's bytes.
struct Reading {
    moves: Vec<Vec<u8>>,
    terms: Vec<Term>,
}

impl Row {
    /// How many neighbours are parted.
    #[inline(always)]
    fn parted(self, bytes: &[u8]) -> usize {
        let (first, last, end) = (bytes[0], bytes[self.length - 1], self.length as u8);
        let are_apart = |a: u8, b: u8| (a.abs_diff(b) != 1) & !(self.is_ring & (a.abs_diff(b) == end - 1));
        let follower = |byte: u8| byte.wrapping_add(1).wrapping_sub(byte / TURNED * 2);
        let pairs = bytes[..self.length].iter().zip(&bytes[1..self.length]);
        let inside: u8 = match self.has_sides {
            true => pairs.map(|(&a, &b)| u8::from(b != follower(a))).sum(),
            false => pairs.map(|(&a, &b)| u8::from(are_apart(a, b))).sum(),
        };
        let at_ends =
            [self.is_ring && are_apart(first, last), self.fixed[0] && first != 1, self.fixed[1] && last != end];
        usize::from(inside) + at_ends.into_iter().filter(|&is_parted| is_parted).count()
    }

    fn all(length: usize, has_sides: bool) -> impl Iterator<Item = Row> {
        let open = Row { length, is_ring: false, has_sides, fixed: [false; 2] };
        let rows = [[false, false], [true, false], [false, true], [true, true]].map(|fixed| Row { fixed, ..open });
        rows.into_iter().chain((!has_sides).then_some(Row { is_ring: true, ..open }))
    }

    fn pairs(self) -> usize {
        self.length - 1 + usize::from(self.is_ring) + self.fixed.iter().filter(|&&is_fixed| is_fixed).count()
    }
}

/// The row's place for each value of a factor, and its side. A token's values at one variable share a place.
fn places_of(factor: &Factor) -> Vec<(usize, usize)> {
    let Factor::Token(places) = factor else { return (0..factor.size()).map(|place| (place, 0)).collect() };
    let at_variables = places.chunk_by(|a, b| a.0 == b.0).enumerate();
    at_variables.flat_map(|(place, values)| (0..values.len()).map(move |side| (place, side))).collect()
}

/// The tokens if there are any, and otherwise the variables, each of which is then the place of a thing.
fn things(view: &Factored) -> Option<Things> {
    let is_token = |at: &usize| matches!(view.factors[*at], Factor::Token(_));
    let (tokens, others): (Vec<usize>, Vec<usize>) = (0..view.factors.len()).partition(is_token);
    let all = if tokens.is_empty() { others } else { tokens };
    let ([goal], length @ 3..255) = (&view.goals[..], all.len()) else { return None };
    let mut things = vec![None; length];
    for at in all.into_iter().filter(|&at| matches!(view.factors[at], Factor::Token(_) | Factor::Variable(..))) {
        let places =
            Some(places_of(&view.factors[at])).filter(|all| all.last().is_some_and(|own| own.0 + 1 == length))?;
        let value = usize::from(only(&goal[at])?);
        things[places[value].0] = Some((at, value));
    }
    things.into_iter().collect()
}

impl Reading {
    /// `None` unless each move takes whatever is at a place to one other, and with `has_sides` turns it alike.
    fn of_things(view: &Factored, things: &Things, has_sides: bool) -> Option<Reading> {
        let places = Vec::from_iter(things.iter().map(|&(at, _)| places_of(&view.factors[at])));
        let is_two_sided =
            |own: &Vec<(usize, usize)>| own.iter().copied().eq((0..2 * things.len()).map(|at| (at / 2, at % 2)));
        (!has_sides || things.len() < TURNED.into() && places.iter().all(is_two_sided)).then_some(())?;
        let byte =
            |place: usize, sides: [usize; 2]| place as u8 + 1 + TURNED * u8::from(has_sides && sides[0] != sides[1]);
        let mut reading = Reading { moves: Vec::new(), terms: Vec::new() };
        for label in &view.labels {
            let mut bytes = vec![None; things.len()];
            for (&(at, _), places) in things.iter().zip(&places) {
                let map = label.maps.iter().find(|(own, _)| *own == at);
                let steps = (0..places.len()).map(|value| (value, map.map_or(value as Code, |(_, map)| map[value])));
                for (value, next) in steps.filter(|&(_, next)| next != NO_CODE) {
                    let (from, to) = (places[value], places[usize::from(next)]);
                    let own = byte(from.0, [from.1, to.1]);
                    (*bytes[to.0].get_or_insert(own) == own).then_some(())?;
                }
            }
            let bytes: Vec<u8> = bytes.into_iter().collect::<Option<_>>()?;
            let is_there = |place: usize| bytes.contains(&byte(place, [0, 0])) || bytes.contains(&byte(place, [0, 1]));
            (0..bytes.len()).all(is_there).then_some(())?;
            reading.moves.push(bytes);
        }
        for (rank, (&(at, wanted), places)) in things.iter().zip(&places).enumerate() {
            let each = view.factors[at].terms().into_iter().zip(places);
            reading
                .terms
                .extend(each.map(|((atom, _), &(place, side))| (atom, place, byte(rank, [side, places[wanted].1]))));
        }
        Some(reading)
    }

    /// Adds the sides that a list of flags has, if those move with the things, and are all alike in the goal.
    fn with_flags(&self, flags: &[Var], Derived { ground, reachable, .. }: &Derived) -> Option<Reading> {
        let wanted = |&flag: &Var| only(allowed_by(&ground.goals[0], flag, &reachable.values));
        let upright = wanted(&flags[0]).filter(|&code| flags.iter().all(|flag| wanted(flag) == Some(code)))?;
        let turned = |(rule, bytes): (&Rule, &Vec<u8>)| {
            let each =
                flags.iter().zip(bytes).map(|(&flag, &byte)| match (rule.effect(flag), flags[usize::from(byte) - 1]) {
                    (None, source) if source == flag => Some(byte),
                    (Some(Write::Mapped(own, map)), source) if *own == source && map[0] ^ map[1] == 1 => {
                        Some(byte + TURNED * u8::from(map[0] == 1))
                    }
                    _ => None,
                });
            each.collect::<Option<Vec<u8>>>()
        };
        let sides = flags.iter().enumerate().map(|(place, &flag)| ((flag, 1 - upright), place, TURNED));
        Some(Reading {
            moves: ground.rules.iter().zip(&self.moves).map(turned).collect::<Option<_>>()?,
            terms: self.terms.iter().copied().chain(sides).collect(),
        })
    }

    fn with_sides(&self, view: &Factored, things: &Things, derived: &Derived) -> Option<Reading> {
        let variables = &derived.ground.variables;
        let flags = Vec::from_iter((0..variables.len()).filter(|&var| variables[var].size() == 2));
        let lists = flags.chunk_by(|&a, &b| variables[a].owner == variables[b].owner);
        let mut fitting = lists.filter(|flags| flags.len() == things.len() && flags.len() < TURNED.into());
        Reading::of_things(view, things, true).or_else(|| fitting.find_map(|flags| self.with_flags(flags, derived)))
    }

    /// The most breakpoints that a move mends for its cost, and that cost.
    fn rate(&self, row: Row, view: &Factored) -> Option<(u64, u64)> {
        let rates = self.moves.iter().zip(&view.labels).map(|(bytes, label)| (row.parted(bytes) as u64, label.cost));
        let cross = |a: &(u64, u64), b: &(u64, u64)| u128::from(a.0) * u128::from(b.1);
        rates.filter(|&(parted, _)| parted > 0).max_by(|a, b| cross(a, b).cmp(&cross(b, a)))
    }

    /// Four places share a lane.
    fn additives(&self, length: usize, derived: &Derived, words: usize) -> Vec<Additive> {
        let mut lanes = vec![vec![0; derived.reachable.atoms()]; length.div_ceil(4)];
        for &((var, code), place, byte) in &self.terms {
            lanes[place / 4][derived.reachable.atom(var, code.into())] += u32::from(byte) << (8 * (place % 4));
        }
        let each = |lanes: &[Vec<u32>]| additive(&Vec::from_iter(lanes.iter().map(Vec::as_slice)), derived, words);
        lanes.chunks(LANES).map(each).collect()
    }
}

impl Breakpoints {
    pub fn has_sides(&self) -> bool {
        self.row.has_sides
    }

    pub fn new(view: &Factored, derived: &Derived, words: usize) -> Option<Breakpoints> {
        let things = things(view)?;
        let plain = Reading::of_things(view, &things, false)?;
        let sided = plain.with_sides(view, &things, derived);
        // Of two that are as strong, the later is taken.
        let readings = [(&plain, false)].into_iter().chain(sided.iter().map(|own| (own, true)));
        let rows =
            readings.flat_map(|(reading, has_sides)| Row::all(things.len(), has_sides).map(move |row| (reading, row)));
        let rated = rows.filter_map(|(reading, row)| Some((reading, row, reading.rate(row, view)?)));
        let strength =
            |&(_, row, (mended, cost)): &(_, Row, (u64, u64))| row.pairs() as f64 * cost as f64 / mended as f64;
        let (reading, row, (mended, cost)) = rated.max_by(|a, b| strength(a).total_cmp(&strength(b)))?;
        Some(Breakpoints {
            bytes: reading.additives(row.length, derived, words),
            row,
            mended,
            cost: cost.min(u32::MAX.into()),
        })
    }

    pub fn raise(&self, states: &[u64], bounds: &mut [i64]) {
        let (mut sums, mut bytes) = (vec![Vec::new(); self.bytes.len()], [0; 256]);
        at_full_speed(
            #[inline(always)]
            || {
                for (additive, out) in self.bytes.iter().zip(&mut sums) {
                    additive.sums(states, out);
                }
                for (at, bound) in bounds.iter_mut().enumerate() {
                    for (own, lanes) in bytes.as_chunks_mut::<{ 4 * LANES }>().0.iter_mut().zip(&sums) {
                        *own = bytemuck::cast(lanes[at].map(u32::to_le));
                    }
                    *bound = (*bound).max((self.row.parted(&bytes) as u64 * self.cost).div_ceil(self.mended) as i64);
                }
            },
        );
    }
}
