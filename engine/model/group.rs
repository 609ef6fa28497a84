//! Interchangeable members of a list. A state keeps them nameless and in one canonical order.

use super::domain::Domain;
use crate::lang::Value;
use std::ops::Range;

/// Members that have the same domain, and so can take each other's places.
#[derive(Debug)]
pub struct Group {
    /// Positions in the list, ascending.
    pub members: Vec<usize>,
    /// The fields of each member, among those of the variable.
    pub fields: Vec<Range<usize>>,
}

pub fn groups(domain: &Domain, alike: &[bool]) -> Vec<Group> {
    let Domain::Tuple { parts, .. } = domain else { return Vec::new() };
    let (mut groups, mut first) = (Vec::<Group>::new(), 0);
    for (at, part) in parts.iter().enumerate() {
        let fields = first..first + part.fields();
        first = fields.end;
        if alike.get(at) == Some(&true) {
            match groups.iter_mut().find(|group| parts[group.members[0]] == *part) {
                Some(group) => {
                    group.members.push(at);
                    group.fields.push(fields);
                }
                None => groups.push(Group { members: vec![at], fields: vec![fields] }),
            }
        }
    }
    groups.retain(|group| group.members.len() > 1);
    groups
}

impl Group {
    /// Sorts the members by their codes, and `order` with them. An insertion sort, since a move disturbs few.
    pub fn sort(&self, codes: &mut [u64], mut order: Option<&mut Vec<usize>>) {
        for next in 1..self.members.len() {
            for at in (1..=next).rev() {
                let (before, here) = (self.fields[at - 1].clone(), self.fields[at].clone());
                if codes[before.clone()] <= codes[here.clone()] {
                    break;
                }
                before.zip(here).for_each(|(a, b)| codes.swap(a, b));
                if let Some(order) = &mut order {
                    order.swap(self.members[at - 1], self.members[at]);
                }
            }
        }
    }
}

/// The value with each piece in it named as its counterpart in `names` is, or nameless.
pub fn renamed(value: &Value, names: Option<&Value>) -> Value {
    match (value, names) {
        (Value::Piece(piece), Some(Value::Piece(named))) => Value::Piece(piece.named(named.shape.name.clone())),
        (Value::Piece(piece), _) => Value::Piece(piece.named("".into())),
        (Value::Record(fields), _) => Value::record(
            fields
                .iter()
                .enumerate()
                .map(|(at, field)| renamed(field, names.and_then(|named| named.as_slice()?.get(at)))),
        ),
        _ => value.clone(),
    }
}
