//! The `input` block, and the constants and checks that go with it.

use super::binder::{MAX_BINDERS, parts_of, too_many_binders};
use super::code::{Binder, Expr, ExprKind};
use super::expr::plain_text;
use super::scope::{Binding, distinct};
use super::spec::{Alphabet, Format, GridCells, GridFormat, Length, Setup};
use super::types::{Legend, Type};
use super::{Checked, Declarations, Nested, Role, Stage, fail};
use crate::lang::syntax::ast::{self, FieldKind, FormatKind, Name};
use crate::lang::{Span, Value};
use std::sync::Arc;

const MAX_SYMBOLS: usize = 1 << 16;

pub fn symbol_range(first: &str, last: &str, span: Span) -> Checked<Vec<char>> {
    match (first.parse::<char>(), last.parse::<char>()) {
        (Ok(first), Ok(last)) if first <= last && (last as usize - first as usize) < MAX_SYMBOLS => {
            Ok((first..=last).collect())
        }
        _ => {
            fail(error!("a range of symbols runs from one character up to another").at(span).hint("as in `'a'..='z'`"))
        }
    }
}

impl<'a> Declarations<'a> {
    /// An expression that is the same for the whole case.
    pub fn constant(&mut self, expr: &'a ast::Expr, wanted: &Type) -> Checked<Expr> {
        self.in_stage(Stage::Setup, |checker| checker.code.expect(expr, wanted))
    }

    pub fn new_constant(&mut self, name: &Name, ty: Type) -> (usize, Binding<'a>) {
        let index = self.spec.constants.len();
        self.spec.constants.push((name.text.clone(), ty.clone()));
        self.boardless.extend((!self.has_board).then(|| (name.span, ty.clone())));
        (index, Binding::Fixed(Expr::new(ExprKind::Constant(index), ty, name.span)))
    }

    /// `binders` are those of the `for`s around the field.
    pub fn field(&mut self, field: &'a ast::Field, binders: &mut Vec<Binder>) -> Checked<()> {
        let step = match &field.kind {
            FieldKind::Check { condition, sanction, message, at } => Setup::Check {
                sanction: *sanction,
                binders: binders.to_vec(),
                condition: self.code.expect(condition, &Type::Bool)?,
                message: self.code.expect(message, &Type::Text)?,
                at: at.as_ref().map(|at| self.code.expr(at)).transpose()?,
            },
            FieldKind::For(inner, fields) => {
                return self.scoped(|checker| {
                    let mut binders = [&binders[..], &checker.code.binders(inner)?].concat();
                    fields.iter().try_for_each(|field| checker.field(field, &mut binders))
                });
            }
            _ if binders.len() > MAX_BINDERS => return fail(too_many_binders(field.span)),
            // A loop over the one value gives it a name for the checks that follow.
            FieldKind::Let(pattern, value) if !binders.is_empty() => {
                let expr = self.code.expr(value)?;
                let slot = self.code.scope.new_slot(expr.ty.clone());
                binders.push(Binder::new(slot, expr.alone(value.span), None));
                let whole = self.code.scope.slot(slot, value.span);
                return self.code.bind_pattern(pattern, whole, Role::Local, |_, part| Binding::Fixed(part));
            }
            _ if !binders.is_empty() => {
                let error = error!("a `for` in the input can hold only `check` and `let`").at(field.span);
                return fail(error.hint("to read several values, write `name: [format; count]`"));
            }
            &FieldKind::Read { ref name, ref format, new_line } => {
                let binding = self.format(format).map(|(format, ty)| {
                    let (constant, binding) = self.new_constant(name, ty);
                    self.spec.setup.push(Setup::Read { constant, format, new_line });
                    binding
                });
                self.declare_global(name, Role::Field, binding);
                return Ok(());
            }
            FieldKind::Let(pattern, value) => {
                let parts = self.code.expr(value).and_then(|whole| parts_of(pattern, whole));
                let mut parts = self.code.mistakes.report(parts).into_iter().flatten();
                for name in pattern.names() {
                    let binding = parts.next().map(|part| {
                        let (constant, binding) = self.new_constant(name, part.ty.clone());
                        self.spec.setup.push(Setup::Let { constant, value: part });
                        binding
                    });
                    self.declare_global(name, Role::Constant, binding.ok_or(None));
                }
                return Ok(());
            }
            FieldKind::SkipLine => Setup::SkipLine,
            FieldKind::Expect { text, new_line } => Setup::Expect { text: plain_text(text)?, new_line: *new_line },
        };
        self.spec.setup.push(step);
        Ok(())
    }

    fn format(&mut self, format: &'a ast::Format) -> Checked<(Format, Type)> {
        Ok(match &format.kind {
            FormatKind::Among(values) if self.code.scope.type_word(values) == Some(Type::Int) => {
                (Format::Among(None), Type::Int)
            }
            FormatKind::Among(values) => {
                self.spelled_values(values).map(|(values, ty)| (Format::Among(Some(values)), ty))?
            }
            FormatKind::Word(symbols) => (Format::Word(optional_symbols(symbols)?), Type::Text),
            FormatKind::Letters(symbols) => (Format::Letters(optional_symbols(symbols)?), Type::list(Type::Text)),
            FormatKind::Digits(range) => {
                (Format::Digits(self.code.expect(range, &Type::list(Type::Int))?), Type::list(Type::Int))
            }
            FormatKind::Line => (Format::Line, Type::Text),
            FormatKind::Literal(text, value) => {
                let value = self.code.expr(value.as_ref().unwrap_or(text))?;
                let ty = value.ty.clone();
                (Format::Literal(plain_text(text)?, value), ty)
            }
            FormatKind::Either(choices) => {
                let (mut formats, mut ty) = (Vec::new(), Type::Unknown);
                for choice in choices {
                    let (format, own) = self.format(choice)?;
                    let error =
                        error!("this gives {}, but the choice before it gives {}", own.described(), ty.described());
                    ty = ty.unify(&own).ok_or(
                        error.at(choice.span).hint("give a fixed word a value of that type, as in `\"-\" => 0`"),
                    )?;
                    if matches!(format, Format::Grid(_)) {
                        return fail(error!("a grid cannot be one of several choices").at(choice.span));
                    }
                    formats.push(format);
                }
                (Format::Either(formats), ty)
            }
            FormatKind::List(item, length) => {
                let (item, ty) = self.format(item)?;
                let length = match length {
                    ast::Length::Exactly(count) => Length::Exactly(self.code.expect(count, &Type::Int)?),
                    ast::Length::ToLineEnd => Length::ToLineEnd,
                    ast::Length::ToBlankLine => Length::ToBlankLine,
                    ast::Length::ToInputEnd => Length::ToInputEnd,
                };
                (Format::List(Box::new(item), length), Type::list(ty))
            }
            FormatKind::Record(fields) => self.scoped(|checker| {
                distinct(fields.iter().flat_map(|(name, _)| name))?;
                let (mut formats, mut types) = (Vec::new(), Vec::new());
                let mut before = fixed_texts(fields)?;
                for (at, (name, field)) in fields.iter().enumerate() {
                    let Some(name) = name else { continue };
                    let ((mut format, ty), after) = (checker.format(field)?, fixed_texts(&fields[at + 1..])?);
                    if !before.is_empty() || !after.is_empty() {
                        format = Format::Framed(std::mem::take(&mut before), Box::new(format), after);
                    }
                    formats.push((
                        name.text.clone(),
                        checker.code.scope.declare_slot(name, Role::Field, ty.clone()),
                        format,
                    ));
                    types.push((Some(name.text.clone()), ty));
                }
                Checked::Ok((Format::Record(formats), Type::Record(Arc::new(types))))
            })?,
            FormatKind::Grid { sizes, cells, options } => self.grid_format(sizes, cells, options, format.span)?,
        })
    }

    /// A collection of values that an input can spell as words.
    fn spelled_values(&mut self, values: &'a ast::Expr) -> Checked<(Expr, Type)> {
        if let ast::ExprKind::Name(word) = &values.kind
            && ["string", "str", "text", "char", "integer", "number", "bool", "grid", "list", "cell"]
                .contains(&word.as_str())
            && self.code.scope.peek(word).is_none()
        {
            let error = error!("`{word}` is not a format").at(values.span);
            return fail(
                error.hint("write `1..=100`, `int`, `word`, `line`, `[format; count]` or `grid of { wall '#', ... }`"),
            );
        }
        let values = self.code.expr(values)?;
        match values.ty.item() {
            Some(ty @ (Type::Int | Type::Text | Type::Enum(..) | Type::Dir)) => Ok((values, ty)),
            _ => fail(
                values
                    .mismatch("the values that the input may give")
                    .hint("such as `1..=100`, `int`, `word` or an enum's name"),
            ),
        }
    }

    fn grid_format(
        &mut self,
        sizes: &'a [ast::Expr],
        cells: &'a ast::GridCells,
        options: &[(Name, Option<ast::Expr>)],
        span: Span,
    ) -> Checked<(Format, Type)> {
        self.has_board = true;
        let (cells, ty) = match cells {
            ast::GridCells::Legend(classes) => {
                let (legend, alphabet) = self.legend(classes, span)?;
                (GridCells::Symbols(legend.clone(), alphabet), Type::Grid(Arc::new(Type::Text), legend))
            }
            ast::GridCells::Digits(range) => {
                (GridCells::Digits(self.code.expect(range, &Type::list(Type::Int))?), Type::grid(Type::Int))
            }
            ast::GridCells::Numbers(values) if self.code.scope.type_word(values) == Some(Type::Int) => {
                (GridCells::Words(Box::new(Format::Among(None))), Type::grid(Type::Int))
            }
            ast::GridCells::Numbers(values) => {
                let (values, ty) = self.spelled_values(values)?;
                (GridCells::Words(Box::new(Format::Among(Some(values)))), Type::grid(ty))
            }
        };
        let sizes = self.sizes(sizes)?;
        let mut grid = GridFormat {
            sizes,
            cells,
            one_line: false,
            ragged: false,
            run_length: false,
            thin_walls: false,
            marker: None,
        };
        for (name, argument) in options {
            let symbol = argument.as_ref().map(plain_text).transpose()?;
            let (sized, symbolic) = (!grid.sizes.is_empty(), matches!(grid.cells, GridCells::Symbols(..)));
            let characters = !matches!(grid.cells, GridCells::Words(_));
            match (name.text.as_str(), symbol.map(|text| text.parse::<char>())) {
                ("one_line", None) if sized && characters && options.len() == 1 => grid.one_line = true,
                ("thin_walls", None) if grid.sizes.len() == 2 && characters && options.len() == 1 => {
                    grid.thin_walls = true
                }
                ("ragged", None) if symbolic => grid.ragged = true,
                ("run_length", None) if symbolic && !sized => grid.run_length = true,
                ("marker", Some(Ok(symbol))) if symbolic && !sized => (grid.marker, grid.ragged) = (Some(symbol), true),
                _ => {
                    let error = error!("`{}` is not an option for this grid", name.text).at(name.span);
                    return fail(error.hint(
                        "a grid of characters with a size takes `one_line` or `thin_walls`; one with a legend takes `ragged`, \
                         and if it has no size `run_length` and `marker '#'`",
                    ));
                }
            }
        }
        Ok((Format::Grid(grid), ty))
    }

    pub fn sizes(&mut self, sizes: &'a [ast::Expr]) -> Checked<Vec<Expr>> {
        if let Some(extra) = sizes.get(3) {
            return fail(error!("a board has at most layers, rows and columns").at(extra.span));
        }
        sizes.iter().map(|size| self.constant(size, &Type::Int)).collect()
    }

    fn legend(&mut self, classes: &[ast::Node<(Name, Vec<ast::Symbols>)>], span: Span) -> Checked<(Legend, Alphabet)> {
        let (mut legend, mut all) = (Vec::<(String, Value)>::new(), Vec::new());
        for ast::Node { kind: (name, symbols), .. } in classes {
            if legend.iter().any(|(earlier, _)| *earlier == name.text) {
                let error = error!("the class `{}` is declared twice", name.text).at(name.span);
                return fail(error.hint("give one class several symbols, as in `floor '.-'`"));
            }
            let symbols = self::symbols(symbols)?;
            legend.push((name.text.clone(), Value::list(symbols.iter().copied().map(Value::symbol))));
            all.extend(symbols);
        }
        let alphabet = Alphabet::new(all.into_iter().map(|symbol| (symbol, Value::symbol(symbol))));
        Ok((Arc::new(legend), alphabet.ok_or(error!("a legend may have at most 128 symbols outside ASCII").at(span))?))
    }
}

/// The fixed text that these entries of a record begin with.
fn fixed_texts(entries: &[(Option<Name>, ast::Format)]) -> Checked<Vec<String>> {
    let texts = entries.iter().map_while(|(name, entry)| match (name, &entry.kind) {
        (None, FormatKind::Literal(text, _)) => Some(plain_text(text)),
        _ => None,
    });
    texts.collect()
}

fn symbols(groups: &[ast::Symbols]) -> Checked<Vec<char>> {
    let mut all = Vec::new();
    for ast::Symbols { first, last } in groups {
        let text = plain_text(first)?;
        match last {
            Some(last) => all.extend(symbol_range(&text, &plain_text(last)?, first.span.to(last.span))?),
            None if text.is_empty() || text.contains(char::is_control) => {
                return fail(error!("expected one or more symbols that can be seen").at(first.span));
            }
            None => all.extend(text.chars()),
        }
    }
    Ok(all)
}

fn optional_symbols(groups: &[ast::Symbols]) -> Checked<Option<Vec<char>>> {
    Ok(Some(symbols(groups)?).filter(|symbols| !symbols.is_empty()))
}
