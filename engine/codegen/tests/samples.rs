//! Random inputs for the specs of `phrases.txt`, and random states of any case.

use crate::lang::{Board, Piece, Value};
use crate::model::{Domain, Problem};
use fastrand::Rng;

/// Layers, rows and columns, on both sides of each size at which the compiler changes its ways. Larger is rarer.
fn board(random: &mut Rng) -> [usize; 3] {
    let sizes: &[[usize; 3]] = match random.u8(..std::env::var("LARGE").map_or(64, |_| 7)) {
        0 => &[[1, 65, 66]],
        1..7 => &[[1, 33, 35], [1, 32, 33], [2, 23, 23]],
        7..17 => &[[1, 7, 9], [1, 8, 8], [1, 5, 13], [1, 12, 11]],
        _ => &[[1, 1, 7], [1, 2, 4], [1, 3, 3], [1, 3, 4], [1, 4, 3], [1, 4, 4], [2, 3, 3]],
    };
    sizes[random.usize(..sizes.len())]
}

/// Three cases. The later ones are compiled to share code, and have one size so that they may.
pub fn input(random: &mut Rng) -> String {
    let (size, n) = (board(random), random.usize(2..=6));
    input_of(size, n, random)
}

/// The same, for a board of this size and a list of `n` numbers.
pub fn input_of([layers, rows, columns]: [usize; 3], n: usize, random: &mut Rng) -> String {
    let cells = layers * rows * columns;
    let drawn =
        |symbols: Vec<char>| symbols.chunks(columns).flat_map(|row| row.iter().chain(&['\n'])).collect::<String>();
    let case = |_| {
        let mut map: Vec<char> = (0..cells).map(|_| if random.u8(..5) == 0 { '#' } else { '.' }).collect();
        let (first, mut offsets) =
            (random.usize(..cells), [0, 1, 2, 3, columns, columns + 1, columns + 2, 4, 5, 6].to_vec());
        offsets.iter_mut().for_each(|offset| *offset = (first + *offset) % cells);
        let mut places: Vec<usize> = offsets.into_iter().collect::<indexmap::IndexSet<_>>().into_iter().collect();
        random.shuffle(&mut places);
        places.into_iter().zip("SABccAcBAC".chars()).for_each(|(at, symbol)| map[at] = symbol);
        let numbers: Vec<String> = (0..n).map(|_| random.u8(..=5).to_string()).collect();
        let heights = drawn((0..cells).map(|_| random.digit(4)).collect());
        format!("{n} {layers} {rows} {columns}\n{}\n{}{heights}", numbers.join(" "), drawn(map))
    };
    (0..3).map(case).collect()
}

/// A state that the domains allow, whether or not moves can reach it.
pub fn state(problem: &Problem, random: &mut Rng) -> Option<Vec<u64>> {
    let (board, mut state) = (problem.case.constants.board?, vec![0; problem.layout.words]);
    for stored in &problem.layout.variables {
        let value = member(&stored.domain, &board, random)?;
        stored.pack(&value, &mut state, &mut Vec::new(), None).ok()?;
    }
    Some(state)
}

fn member(domain: &Domain, board: &Board, random: &mut Rng) -> Option<Value> {
    let mut several =
        |item: &Domain, count| (0..count).map(|_| member(item, board, random)).collect::<Option<Vec<_>>>();
    Some(match domain {
        Domain::Array { item, length, form } => form.build(several(item, *length)?),
        Domain::List { item, most } => Value::list(several(item, *most)?.into_iter().take(random.usize(..=*most))),
        Domain::Tuple { parts, form } => {
            form.build(parts.iter().map(|part| member(part, board, random)).collect::<Option<_>>()?)
        }
        Domain::Optional(inner) => member(inner, board, random).filter(|_| random.u8(..3) > 0).unwrap_or_default(),
        Domain::Bool => Value::Bool(random.bool()),
        Domain::Range { low, high } => {
            let choices = [*low, *high, random.i64(-3..=6), random.i64(low..=high), random.i64(low..=high)];
            Value::Int(*random.choice(&choices)?.clamp(low, high))
        }
        Domain::OneOf(values) => random.choice(values.iter())?.clone(),
        Domain::Cells { size, .. } => {
            let choices = [0, size.cells() - 1, random.usize(..size.cells()), random.usize(..size.cells())];
            Value::Cell(size.cell(random.choice(choices)?))
        }
        Domain::Placed { shapes, size, .. } => {
            Value::Piece(Piece { shape: random.choice(shapes)?.clone(), at: size.cell(random.usize(..size.cells())) })
        }
        Domain::Subset(members) => subset(members.to_vec(), board, random),
        Domain::Area(allowed) => subset(allowed.cells().map(Value::Cell).collect(), board, random),
    })
}

fn subset(mut members: Vec<Value>, board: &Board, random: &mut Rng) -> Value {
    random.shuffle(&mut members);
    let most = if random.bool() { 3 } else { members.len().min(100) };
    members.truncate(random.usize(..=most));
    Value::set(members, Some(board))
}
