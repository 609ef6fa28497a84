//! Words outside the functions: constants, literals, and what is worked out once for a case. And the names of words.

use super::{Lowerer, Place, Val, evaluating};
use crate::codegen::middle::{Int, Word};
use crate::lang::{CASE, Expr, Slot, Type, Value};

/// A number that a case fixes.
#[derive(Clone, Copy)]
pub enum Fixed {
    Known(i64),
    Global(i64),
}

impl<'b> Lowerer<'b> {
    /// What is added to a value's name for each of its words.
    fn word_names(&self, ty: &Type) -> Vec<String> {
        let axes = |names: [&str; 3]| Vec::from_iter(names[3 - self.shapes.axes..].iter().map(|&name| name.to_owned()));
        let own = match ty {
            Type::Cell | Type::Dir => axes(["layer", "row", "column"]),
            Type::Grid(..) => [axes(["layers", "rows", "columns"]), vec![String::new()]].concat(),
            Type::Piece => ["name", "shape", ""].map(str::to_owned).to_vec(),
            Type::Record(fields) => {
                fields.iter().zip(0..).map(|((name, _), at)| name.clone().unwrap_or(format!("part{at}"))).collect()
            }
            _ => ["", "count"].map(str::to_owned).to_vec(),
        };
        let Some(parts) = self.shapes.parts(ty) else { return vec![String::new()] };
        let within = |(own, part): (&String, &Type)| {
            Vec::from_iter(self.word_names(part).iter().map(|inner| format!("{own} {inner}")))
        };
        own.iter().zip(&parts).flat_map(within).collect()
    }

    pub fn name_slot(&self, slot: Slot, value: &Val<'b>) {
        if let Some(name) = self.standalone.slot_names.get(&slot) {
            value
                .words
                .iter()
                .zip(self.word_names(&value.ty))
                .for_each(|(word, part)| word.name(format!("{name} {part}")));
        }
    }

    pub fn new_global(&self, name: &str, ty: &Type) -> Place {
        let place = self.reserve(ty);
        let names = self.word_names(ty).into_iter().map(|part| format!("{name} {part}"));
        self.standalone.globals.borrow_mut().extend((place.address..).zip(names));
        place
    }

    /// The same for each `key`.
    pub fn keyed_global(&self, key: String, name: &str, ty: &Type) -> Place {
        let Word::Const(address) = self.address_of(key, || self.new_global(name, ty).address).word else {
            unreachable!("it is a constant")
        };
        Place { address, ty: ty.clone() }
    }

    pub fn named_global(&self, name: &str, ty: &Type) -> Place {
        self.keyed_global(format!("global {name}"), name, ty)
    }

    /// For one that is not `none`.
    pub fn global(&self, place: &Place) -> Val<'b> {
        Val { is_some: true, ..self.load(self.int(place.address), &place.ty) }
    }

    pub fn set_global(&self, place: &Place, value: Val<'b>) {
        let taken = self.take(self.coerced(&value, &place.ty));
        self.release(&self.global(place));
        self.store(self.int(place.address), &taken);
    }

    pub fn keep(&self, name: &str, value: Val<'b>) -> Place {
        let place = self.new_global(name, &value.ty);
        self.set_global(&place, value);
        place
    }

    pub fn fix(&self, name: &str, number: Int<'b>) -> Fixed {
        match number.word {
            Word::Const(known) => Fixed::Known(known),
            _ => Fixed::Global(self.keep(name, Val::int(number)).address),
        }
    }

    pub fn fixed(&self, number: Fixed) -> Int<'b> {
        match number {
            Fixed::Known(known) => self.int(known),
            Fixed::Global(address) => self.int(address).load(0),
        }
    }

    /// The board's extents.
    pub fn board(&self) -> Place {
        let axes = ["layers", "rows", "columns"][3 - self.shapes.axes..].iter();
        self.named_global(
            "board",
            &Type::Record(Vec::from_iter(axes.map(|&name| (Some(name.to_owned()), Type::Int))).into()),
        )
    }

    /// Whether writing `none` is a mistake just now.
    pub fn refusing_none(&self) -> Place {
        self.named_global("refuses none", &Type::Bool)
    }

    pub fn place_of_constant(&self, at: usize) -> Place {
        let (name, ty) = &self.spec.constants[at];
        self.keyed_global(format!("constant {at}"), name, ty)
    }

    pub fn case_number(&self) -> Int<'b> {
        self.ask("current_case", &[])
    }

    pub fn own_constant(&self, at: usize) -> Val<'b> {
        match self.spec.params.values().any(|param| param.constant == at) {
            _ if at == CASE => Val::int(self.case_number()),
            true => self.literal(&self.question().parameters[at], &self.spec.constants[at].1),
            false => self.global(&self.place_of_constant(at)),
        }
    }

    pub fn own_cached(&self, index: usize, inner: &Expr, ty: &Type) -> Val<'b> {
        let text = self.spec.sources.of(inner.span).text.get(inner.span.range()).unwrap_or_default();
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.starts_with(char::is_alphabetic));
        let name = Vec::from_iter(words.take(2)).join(" ");
        // What is written alike, in a place that gives its names the same meanings, is worked out once.
        let mut constants = Vec::new();
        inner.constants_read(&mut constants);
        let is_plain = matches!(&inner.kind, crate::lang::ExprKind::Apply(crate::lang::Op::Class | crate::lang::Op::CellsOf, own) if matches!(own[0].kind, crate::lang::ExprKind::Constant(_)));
        let key = if is_plain { format!("{text} {constants:?}") } else { index.to_string() };
        self.once(&key, &name, inner, ty, || self.typed(inner, ty))
    }

    /// A value that is made when a case first needs it. `source` is the code that `make` runs.
    pub fn once(&self, key: &str, name: &str, source: &Expr, ty: &Type, make: impl FnOnce() -> Val<'b>) -> Val<'b> {
        let place = self.keyed_global(format!("once {key}"), name, ty);
        let stamp = self.keyed_global(format!("stamp {key}"), &format!("{name} case"), &Type::Int);
        self.code.when(self.global(&stamp).word().is_not(self.case_number()), || {
            self.call(&format!("once {name}: {key}"), &[], |_| {
                self.set_global(&place, self.apart(&evaluating([source]), &[], make));
                self.set_global(&stamp, Val::int(self.case_number()));
                self.int(0)
            });
        });
        self.global(&place)
    }

    /// A literal that has no word of its own.
    pub fn built(&self, value: &Value, ty: &Type) -> Val<'b> {
        let is_data = !ty.has_part(&|part| self.shapes.is_region(part) || matches!(part, Type::Grid(..) | Type::Piece));
        match (value, self.shapes.parts(ty)) {
            (Value::Int(_), _) => self.failure(ty),
            (Value::Set(members), _) if members.is_empty() => self.empty_set(ty),
            (Value::Record(fields), Some(types)) => {
                self.joined(ty, &Vec::from_iter(fields.iter().zip(&types).map(|(field, ty)| self.literal(field, ty))))
            }
            (Value::Text(_) | Value::List(_) | Value::Set(_) | Value::Table(_), _) if is_data => {
                let address =
                    self.address_of(format!("literal {ty} {value:?}"), || self.place_given(value.clone(), ty));
                Val { is_some: true, ..self.load(address, ty) }
            }
            _ => self.refuse("the export has no form of this value", ty),
        }
    }
}
