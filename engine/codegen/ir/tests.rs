//! The passes over the IR, held against plain arithmetic on random graphs.

use super::{Binary, Builder, Node, Part, Routine, Schedule, Specialization, Stmt, Unary, V};
use fastrand::Rng;

const BINARY: [Binary; 19] = {
    use Binary::*;
    [Add, Sub, Mul, MulHigh, Quotient, And, Or, Xor, Shl, Shr, Sar, Min, Max, Eq, Ne, Lt, Le, Below, NotBelow]
};

/// The items of an array are set in order, so the last `With` is that of its last item.
fn item_at(routine: &Routine, array: V, index: u64) -> V {
    match routine.nodes[array.0 as usize] {
        Node::With { array, at, .. } if index < u64::from(at) => item_at(routine, array, index),
        Node::With { item, .. } => item,
        other => panic!("{other:?} has no item"),
    }
}

/// What a node of a finished routine comes to in a state of one word.
fn evaluate(routine: &Routine, data: &[u8], state: u64) -> Vec<i64> {
    let mut values: Vec<i64> = Vec::new();
    for node in &routine.nodes {
        let of = |v: V| values[v.0 as usize];
        values.push(match *node {
            Node::Const(number) => number,
            Node::State(_) | Node::StateAt(_) => state as i64,
            Node::Load { table, index } => {
                let place = routine.tables[table as usize];
                let entry =
                    &data[place.offset + (of(index) as usize & (place.entries - 1)) * place.width..][..place.width];
                entry.iter().rev().fold(0, |number, &byte| number << 8 | i64::from(byte))
            }
            Node::Unary(op, a) => op.fold(of(a)),
            Node::Binary(op, a, b) => op.fold(of(a), of(b)),
            Node::Select(test, a, b) => of(if of(test) == 1 { a } else { b }),
            Node::Array { .. } | Node::With { .. } => 0,
            Node::Item { array, index } => of(item_at(routine, array, of(index) as u64)),
            Node::Input(_) | Node::Carried(_) | Node::Bounded(..) => {
                panic!("{node:?} has no place in a straight routine")
            }
        });
    }
    values
}

/// Finishes a routine that yields these nodes, and checks each against its expected value in the state.
pub fn assert_yields(builder: Builder, expected: &[(V, i64)], state: u64) {
    for &(v, value) in expected {
        let (low, high) = builder.range(v);
        assert!((low..=high).contains(&value), "{:?} is {value}, outside {low}..={high}", builder.node(v));
    }
    let (routine, data) = builder.finish(expected.iter().map(|&(v, _)| Stmt::Yield(v)).collect(), 1);
    let values = evaluate(&routine, &data, state);
    for (stmt, (_, value)) in routine.body.iter().zip(expected) {
        let Stmt::Yield(v) = stmt else { panic!("only yields were put in") };
        assert_eq!(values[v.0 as usize], *value, "{:?} in state {state:#x}", routine.nodes[v.0 as usize]);
    }
}

#[test]
fn tests_of_bits_are_joined_under_a_mask() {
    let mut joined = 0;
    for seed in 0..2000 {
        let (random, mut builder) = (&mut Rng::with_seed(seed), Builder::new(Specialization::ToCase));
        let (state, word) = (random.i64(0..32), builder.state(0, 5));
        let mut known = Vec::from_iter((0..5).map(|bit| (builder.extract(word, bit, 1), state >> bit & 1)));
        builder.joins_tests = true;
        for _ in 0..20 {
            let [(a, x), (b, y)] = [(); 2].map(|()| known[random.usize(..known.len())]);
            let op = [Binary::And, Binary::Or][random.usize(..2)];
            known.push(if random.u8(..3) == 0 {
                (builder.not(a), 1 - x)
            } else {
                (builder.binary(op, a, b), op.fold(x, y))
            });
        }
        joined += known.iter().filter(|(v, _)| matches!(builder.node(*v), Node::Binary(Binary::Eq, ..))).count();
        assert_yields(builder, &known, state as u64);
    }
    assert!(joined > 2000, "{joined}");
}

#[test]
fn simplifying_and_ranges_keep_every_value() {
    for seed in 0..3000 {
        let (random, mut builder) = (&mut Rng::with_seed(seed), Builder::new(Specialization::ToCase));
        let state = random.u64(..1 << 20);
        let word = builder.state(0, 20);
        let mut known = vec![(word, state as i64), (builder.extract(word, 3, 4), state as i64 >> 3 & 15)];
        builder.joins_tests = seed % 2 == 0;
        for _ in 0..30 {
            let [(a, x), (b, y), (c, z)] = [(); 3].map(|()| known[random.usize(..known.len())]);
            let constant = [0, 1, -1, 2, 7, 10, 63, i64::MAX, i64::MIN][random.usize(..9)];
            let op = BINARY[random.usize(..BINARY.len())];
            known.push(match random.u8(..8) {
                0 => (builder.unary(Unary::Ones, a), Unary::Ones.fold(x)),
                1 if builder.is_bool(c) => (builder.select(c, a, b), if z == 1 { x } else { y }),
                1..5 => (builder.apply(op, a, constant), op.fold(x, constant)),
                _ => (builder.binary(op, a, b), op.fold(x, y)),
            });
        }
        assert_yields(builder, &known, state);
    }
}

#[test]
fn tests_on_neighbouring_fields_are_made_at_once() {
    for seed in 0..2000 {
        let (random, mut builder) = (&mut Rng::with_seed(seed), Builder::new(Specialization::ToCase));
        let (bits, count, state) = (random.u32(1..=3), random.u32(6..=20), random.u64(..1 << 60));
        let (word, wanted) = (builder.state(0, 60), random.i64(0..1 << bits));
        let holds: Vec<bool> =
            (0..count).map(|at| (state >> (at * bits)) as i64 & ((1 << bits) - 1) == wanted).collect();
        let fields: Vec<V> = (0..count).map(|at| builder.extract(word, at * bits, bits)).collect();
        let tests: Vec<V> = fields.into_iter().map(|field| builder.eq(field, wanted)).collect();
        let before = builder.len();
        let total = builder.count(&tests);
        assert!(builder.len() - before <= 12, "the work must not grow with the fields");
        let expected = [
            (total, holds.iter().filter(|&&holds| holds).count() as i64),
            (builder.any(&tests), holds.contains(&true).into()),
            (builder.all(&tests), (!holds.contains(&false)).into()),
            (builder.first(&tests), holds.iter().position(|&holds| holds).unwrap_or(holds.len()) as i64),
        ];
        assert_yields(builder, &expected, state);
    }
}

#[test]
fn fields_are_moved_to_their_places() {
    for seed in 0..1000 {
        let (random, mut builder) = (&mut Rng::with_seed(seed), Builder::new(Specialization::ToCase));
        let (state, word, mut order) = (random.u64(..1 << 40), builder.state(0, 40), Vec::from_iter(0..8));
        random.shuffle(&mut order[..seed as usize % 9]);
        let part =
            |(to, &from): (u32, &u32)| Part { value: builder.extract(word, 5 * from, 5), shift: 5 * to, bits: 5 };
        let parts: Vec<Part> = (0..).zip(&order).map(part).collect();
        let expected = (0..).zip(&order).map(|(to, from)| (state as i64 >> (5 * from) & 31) << (5 * to)).sum();
        let moved = builder.assemble(&parts);
        assert_yields(builder, &[(moved, expected)], state);
    }
}

#[test]
fn a_lookup_gives_its_entry_in_either_specialization() {
    for seed in 0..2000 {
        let random = &mut Rng::with_seed(seed);
        let mut builder = Builder::new([Specialization::ToCase, Specialization::ToForm][seed as usize % 2]);
        let (bits, span) = (random.u32(1..=5), [2, 3, 300, 1 << 20, i64::MAX][random.usize(..5)]);
        let (state, low) = (random.u64(..1 << bits), random.i64(-1..=0));
        let entry = |at: u64| {
            (at == state || random.u8(..4) > 0)
                .then(|| if seed % 7 == 0 { 3 * at as i64 - 4 } else { random.i64(low..span) })
        };
        let entries: Vec<Option<i64>> = (0..1 << bits).map(entry).collect();
        let index = builder.state(0, bits);
        let found = builder.lookup(index, &entries);
        assert_yields(builder, &[(found, entries[state as usize].unwrap())], state);
    }
}

#[test]
fn a_node_is_placed_after_the_guard_and_before_the_loop() {
    let mut builder = Builder::new(Specialization::ToCase);
    let word = builder.state(0, 8);
    let (guard, invariant) = (builder.lt(word, 9), builder.mul(word, 3));
    let (inside, after) = (builder.carried((0, 999)), builder.carried((0, 999)));
    let (next, is_done) = (builder.add(inside, invariant), builder.lt(99, inside));
    let carries = vec![super::Carry { inside, after, initial: V::ZERO, next }];
    let body = vec![Stmt::Require(guard), Stmt::Loop(carries, vec![Stmt::Until(is_done)]), Stmt::Yield(after)];
    let routine = builder.finish(body, 1).0;
    let schedule = Schedule::new(&routine);
    let place_of = |wanted: Binary| {
        let has_it = |placed: &Vec<V>| {
            placed.iter().any(|v| matches!(routine.nodes[v.0 as usize], Node::Binary(op, ..) if op == wanted))
        };
        (0..).zip(&schedule.scopes).find_map(|(scope, places)| Some((scope, places.iter().position(has_it)?)))
    };
    assert_eq!([place_of(Binary::Mul), place_of(Binary::Add)], [Some((0, 1)), Some((1, 1))]);
}

#[test]
fn a_long_choice_by_one_index_becomes_an_array() {
    for state in 0..16 {
        let mut builder = Builder::new(Specialization::ToCase);
        let index = builder.state(0, 4);
        let items: Vec<V> = (0..9).map(|at| builder.xor(index, 100 + at)).collect();
        let chosen = builder.nth(&items, index);
        let (routine, data) = builder.finish(vec![Stmt::Yield(chosen)], 1);
        assert!(matches!(routine.nodes.last(), Some(Node::Item { .. })));
        let expected = state ^ (100 + if state < 9 { state } else { 0 });
        assert_eq!(evaluate(&routine, &data, state as u64).last(), Some(&expected));
    }
}
