//! Static types. Any value may also be `none`.

use crate::lang::Value;
use std::fmt;
use std::sync::Arc;

/// A grid's classes, each with the list of its symbols.
pub type Legend = Arc<Vec<(String, Value)>>;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// Not known yet: the type of `none`, and of the items of `[]`.
    Unknown,
    Int,
    Bool,
    Text,
    Cell,
    Dir,
    Piece,
    /// The enum's name, and the list of its variants.
    Enum(Arc<str>, Value),
    List(Arc<Type>),
    Set(Arc<Type>),
    Grid(Arc<Type>, Legend),
    Table(Arc<Type>, Arc<Type>),
    Record(Arc<Vec<(Option<String>, Type)>>),
}

impl Type {
    pub fn list(item: Type) -> Type {
        Type::List(Arc::new(item))
    }

    pub fn set(item: Type) -> Type {
        Type::Set(Arc::new(item))
    }

    pub fn grid(item: Type) -> Type {
        Type::Grid(Arc::new(item), Legend::default())
    }

    pub fn region() -> Type {
        Type::set(Type::Cell)
    }

    /// What a loop over a value of this type meets.
    pub fn item(&self) -> Option<Type> {
        match self {
            Type::List(item) | Type::Set(item) | Type::Grid(item, _) | Type::Table(item, _) => Some((**item).clone()),
            Type::Text => Some(Type::Text),
            Type::Piece => Some(Type::Cell),
            _ => None,
        }
    }

    /// Whether a value of this type stands for some cells.
    pub fn is_cells(&self) -> bool {
        match self {
            Type::List(item) | Type::Set(item) => **item == Type::Unknown || item.is_cells(),
            other => matches!(other, Type::Cell | Type::Piece),
        }
    }

    fn parts(&self) -> Vec<&Type> {
        match self {
            Type::List(item) | Type::Set(item) | Type::Grid(item, _) => vec![item],
            Type::Table(key, value) => vec![key, value],
            Type::Record(fields) => fields.iter().map(|(_, field)| field).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether this type, or any that it is made of, passes the test.
    pub fn has_part(&self, test: &dyn Fn(&Type) -> bool) -> bool {
        test(self) || self.parts().into_iter().any(|part| part.has_part(test))
    }

    pub fn is_known(&self) -> bool {
        !self.has_part(&|part| *part == Type::Unknown)
    }

    /// How many types this one is made of, counted up to `most`.
    pub fn size(&self, most: usize) -> usize {
        self.parts().into_iter().fold(1, |size, part| if size < most { size + part.size(most - size) } else { size })
    }

    /// The type that values of both types have, if there is one.
    pub fn unify(&self, other: &Type) -> Option<Type> {
        let both = |a: &Type, b: &Type| a.unify(b).map(Arc::new);
        Some(match (self, other) {
            (Type::Unknown, known) | (known, Type::Unknown) => known.clone(),
            (Type::List(a), Type::List(b)) => Type::List(both(a, b)?),
            (Type::Set(a), Type::Set(b)) => Type::Set(both(a, b)?),
            (Type::Grid(a, legend), Type::Grid(b, other)) => {
                Type::Grid(both(a, b)?, if legend.is_empty() { other } else { legend }.clone())
            }
            (Type::Table(a, x), Type::Table(b, y)) => Type::Table(both(a, b)?, both(x, y)?),
            (Type::Record(a), Type::Record(b)) if a.len() == b.len() => {
                let fields = a.iter().zip(b.iter()).map(|((name, x), (other, y))| {
                    let agree = name == other || name.is_none() || other.is_none();
                    Some((name.clone().or(other.clone()), x.unify(y).filter(|_| agree)?))
                });
                Type::Record(Arc::new(fields.collect::<Option<_>>()?))
            }
            _ if self == other => self.clone(),
            _ => return None,
        })
    }

    /// Whether the value has this type, as far as its first items show.
    pub fn admits(&self, value: &Value) -> bool {
        match (self, value) {
            (Type::Unknown, _) | (_, Value::None) => true,
            (Type::List(item), Value::List(items)) | (Type::Set(item), Value::Set(items)) => {
                items.first().is_none_or(|first| item.admits(first))
            }
            (Type::Set(member), Value::Region(_)) => matches!(**member, Type::Cell | Type::Unknown),
            (Type::Record(types), Value::Record(fields)) => {
                types.iter().zip(fields.iter()).all(|((_, ty), field)| ty.admits(field))
            }
            (Type::Int, Value::Int(_)) | (Type::Bool, Value::Bool(_)) | (Type::Text, Value::Text(_)) => true,
            (Type::Cell, Value::Cell(_)) | (Type::Dir, Value::Dir(_)) | (Type::Piece, Value::Piece(_)) => true,
            (Type::Enum(..), Value::Variant(_))
            | (Type::Grid(..), Value::Grid(_))
            | (Type::Table(..), Value::Table(_)) => true,
            _ => false,
        }
    }

    /// With its article: `an int`, `a list of cell`.
    pub fn described(&self) -> String {
        let name = self.to_string();
        match self {
            Type::Unknown => "`none`".to_owned(),
            Type::Text => name,
            Type::Record(_) => format!("a record {name}"),
            _ if name.starts_with(['i', 'A', 'E', 'I', 'O']) => format!("an {name}"),
            _ => format!("a {name}"),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Unknown => f.write_str("anything"),
            Type::Int => f.write_str("int"),
            Type::Bool => f.write_str("bool"),
            Type::Text => f.write_str("text"),
            Type::Cell => f.write_str("cell"),
            Type::Dir => f.write_str("dir"),
            Type::Piece => f.write_str("piece"),
            Type::Enum(name, _) => f.write_str(name),
            Type::List(item) => write!(f, "list of {item}"),
            Type::Set(item) if **item == Type::Cell => f.write_str("region"),
            Type::Set(item) => write!(f, "set of {item}"),
            Type::Grid(item, _) => write!(f, "grid of {item}"),
            Type::Table(key, value) => write!(f, "table from {key} to {value}"),
            Type::Record(fields) => {
                let field = |(name, ty): &(Option<String>, Type)| {
                    name.as_ref().map_or(ty.to_string(), |n| format!("{n}: {ty}"))
                };
                write!(f, "({})", fields.iter().map(field).collect::<Vec<_>>().join(", "))
            }
        }
    }
}
