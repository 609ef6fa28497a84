//! The values of a spec's parameters, and how strictly to read.

use super::Reader;
use super::cursor::Read;
use crate::lang::{Expr, Op, Spec, Type, Value, nearest};

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Names and values, as the user wrote them. The last of a name counts.
    pub params: Vec<(String, String)>,
    /// Refuse input that is not laid out exactly as the spec says.
    pub strict: bool,
    pub ignores_indexes: bool,
    /// See `Constants::evaluator`.
    pub evaluator: Option<crate::lang::Evaluator>,
}

impl Reader<'_> {
    pub(super) fn apply_settings(&mut self, spec: &Spec) -> Read<()> {
        if let Some((name, _)) = self.settings.params.iter().find(|(name, _)| !spec.params.contains_key(name)) {
            let names: Vec<&str> = spec.params.keys().map(String::as_str).collect();
            let hint = match nearest(name, names.iter().copied()) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None if names.is_empty() => "it has no parameters".to_owned(),
                None => format!("its parameters are {}", names.join(", ")),
            };
            return Err(error!("`{}` has no parameter `{name}`", spec.name).hint(hint).into());
        }
        for (name, param) in &spec.params {
            let ty = &spec.constants[param.constant].1;
            let value = match self.settings.params.iter().rfind(|(set, _)| set == name) {
                None => self.evaluate(|machine| machine.eval(&param.default))?,
                Some((_, text)) => parsed(text, ty)
                    .ok_or_else(|| error!("`{name}` takes {}, not `{text}`", ty.described()).at(param.default.span))?,
            };
            if let Some(range) = &param.range {
                let test = Expr::apply(
                    Op::In,
                    [Expr::literal(value.clone(), Type::Unknown, range.span), range.clone()],
                    Type::Bool,
                    range.span,
                );
                if !self.evaluate(|machine| machine.test(&test))? {
                    return Err(error!("`{name}` cannot be {value}")
                        .at(range.span)
                        .label("it must be one of these")
                        .into());
                }
            }
            self.case.constants.values[param.constant] = value;
        }
        Ok(())
    }
}

fn parsed(text: &str, ty: &Type) -> Option<Value> {
    let unquoted = ['"', '\''].iter().find_map(|&quote| text.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(text);
    match ty {
        Type::Int => text.replace('_', "").parse().ok().map(Value::Int),
        Type::Bool => text.parse().ok().map(Value::Bool),
        Type::Enum(_, variants) => variants.as_slice()?.iter().find(|variant| variant.word() == Some(text)).cloned(),
        _ => Some(Value::text(unquoted)),
    }
}
