//! The definitions that come from the spec: its globals, its literals and its functions.

use super::expression::{Expressions, number};
use super::names::{Names, escaped, in_words};
use super::simplify::simplify;
use super::statement::{Nearest, Statements};
use super::tree::{self, Callee, Effects, Expr, Stmt};
use super::usage::usages;
use crate::codegen::middle::lower::standalone::Standalone;
use crate::codegen::middle::shape::{CHUNK, LETTERS, Shapes, none_of};
use crate::codegen::middle::{Function, Word};
use crate::lang::{Type, Value};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::rc::Rc;

const NAMES_A_LINE: usize = 12;

struct Writer {
    names: Names,
    globals: FxHashMap<i64, String>,
    callees: Vec<Rc<Callee>>,
    /// By their text without the name. Helpers for types of one shape come out the same.
    known: FxHashMap<String, Rc<Callee>>,
    definitions: Vec<String>,
}

pub fn definitions(lowered: &Standalone) -> Vec<String> {
    let mut writer = Writer {
        names: Names::default(),
        globals: FxHashMap::default(),
        callees: Vec::new(),
        known: FxHashMap::default(),
        definitions: Vec::new(),
    };
    for address in BTreeSet::from_iter(lowered.globals.keys()) {
        let name = writer.names.take(&lowered.globals[address]);
        writer.definitions.push(format!("static Int {name};"));
        writer.globals.insert(*address, name);
    }
    for (place, value) in &lowered.literals {
        let wanted = if let Value::Text(text) = value {
            format!("text {}", crate::lang::shortened(text, 12))
        } else {
            place.ty.to_string()
        };
        for (address, word) in (place.address..).zip(words(value, &place.ty, lowered.shapes)) {
            let name = writer.names.take(&wanted);
            writer.definitions.push(format!("static const Int {name} = {word};"));
            writer.globals.insert(address, name);
        }
    }
    for function in &lowered.program.functions {
        let callee = writer.define(function);
        writer.callees.push(callee);
    }
    writer.definitions
}

fn words(value: &Value, ty: &Type, shapes: Shapes) -> Vec<String> {
    let list = |items: &[Value], item: &Type| {
        let all = Vec::from_iter(items.iter().flat_map(|own| words(own, item, shapes)));
        vec![format!("constant_list({}, {{{}}})", items.len(), all.join(", "))]
    };
    let chunked = |members: &[Value]| {
        let chunks = Vec::from_iter(members.chunks(CHUNK as usize).map(|chunk| Value::list(chunk.iter().cloned())));
        [list(&chunks, &Type::list(shapes.member(ty).unwrap_or(Type::Unknown))), vec![members.len().to_string()]]
            .concat()
    };
    match value {
        Value::Set(members) => chunked(members),
        Value::Table(entries) => {
            chunked(&Vec::from_iter(entries.iter().map(|(key, own)| Value::record([key.clone(), own.clone()]))))
        }
        Value::Bool(truth) => vec![number((*truth).into())],
        Value::Int(own) => vec![number(*own)],
        Value::Variant(variant) => vec![variant.rank.to_string()],
        Value::Cell(point) | Value::Dir(point) => point.axes()[3 - shapes.axes..].iter().copied().map(number).collect(),
        Value::Text(text) if let Ok(letter) = text.parse::<char>() => vec![number(LETTERS + letter as i64)],
        Value::Text(text) if text.contains('\0') => list(&Vec::from_iter(text.chars().map(Value::symbol)), ty),
        Value::Text(text) => vec![format!("constant_text(U\"{}\")", escaped(text))],
        Value::List(items) => list(items, &ty.item().unwrap_or(Type::Unknown)),
        Value::Record(fields) if fields.is_empty() => vec![number(0)],
        Value::Record(fields) => fields
            .iter()
            .zip(shapes.parts(ty).unwrap_or_default())
            .flat_map(|(own, ty)| words(own, &ty, shapes))
            .collect(),
        _ => vec![number(none_of(ty)); shapes.width(ty) as usize],
    }
}

impl Writer {
    fn define(&mut self, function: &Function) -> Rc<Callee> {
        let (mut body, mut names) = (tree::body_of(function, &self.callees), vec![None; function.variables as usize]);
        function.names.iter().rev().for_each(|(variable, name)| names[*variable as usize] = Some(name.clone()));
        simplify(&mut body, function, &mut names);
        let entry = function.name.strip_prefix('=');
        let is_void = entry.is_none() && function.result == Word::Const(0);
        let (parameters, lines) = self.text(function, &body, &names, is_void);
        let key = format!("{is_void} {parameters} {lines}");
        if let Some(known) = self.known.get(&key).filter(|_| entry.is_none()) {
            return known.clone();
        }
        let name = entry.map_or_else(
            || self.names.take(&in_words(function.name.split(':').next().unwrap_or_default())),
            str::to_owned,
        );
        let (opening, more) =
            if name == "each_move" { ("template <class Emit>\n", ", [[maybe_unused]] Emit emit") } else { ("", "") };
        let kind = if is_void { "void" } else { "Int" };
        // What a case works out once stays out of the moves' way.
        let opening = if function.name.starts_with("once ") { "[[gnu::noinline]] " } else { opening };
        self.definitions.push(format!("{opening}inline {kind} {name}({parameters}{more}) {{{lines}}}"));
        let (mut effects, mut globals) = (Effects::default(), BTreeSet::new());
        for stmt in &body {
            stmt.descend(&mut |own| {
                effects = effects.and(own.own_effects());
                own.own_globals(&mut |own| globals.extend(own));
            });
        }
        let counts_owners = function.name == "retain" || function.name.starts_with("release");
        let callee = Rc::new(Callee { name, effects, globals, is_void, counts_owners });
        self.known.entry(key).or_insert(callee).clone()
    }

    /// The parameters, and what stands between the braces.
    fn text(&self, function: &Function, body: &[Stmt], names: &[Option<String>], is_void: bool) -> (String, String) {
        let (usages, parameters) =
            (usages(body, function.parameters, function.variables), function.parameters as usize);
        let is_met =
            |variable: usize| usages[variable].uses + usages[variable].sets > usize::from(variable < parameters);
        let (mut taken, mut temporaries) = (self.names.clone(), 0);
        let name_of = |(variable, name): (usize, &Option<String>)| match name {
            _ if !is_met(variable) => String::new(),
            Some(name) => taken.take(name),
            None => {
                temporaries += 1;
                format!("t{temporaries}")
            }
        };
        let variables = &Vec::from_iter(names.iter().enumerate().map(name_of));
        let early = Vec::from_iter(
            (parameters..variables.len())
                .filter(|&own| is_met(own) && !usages[own].is_local)
                .map(|own| format!("{} = 0", variables[own])),
        );
        let expressions = Expressions { variables, globals: &self.globals };
        let mut statements = Statements {
            expressions,
            usages: &usages,
            is_void,
            declared: Default::default(),
            targets: Default::default(),
        };
        let lines = Vec::from_iter(
            early
                .chunks(NAMES_A_LINE)
                .map(|own| format!("Int {};", own.join(", ")))
                .chain(statements.body(body, Nearest::default())),
        );
        let parameters =
            Vec::from_iter(variables[..parameters].iter().map(|name| format!("Int {name}").trim_end().to_owned()))
                .join(", ");
        match (body, &lines[..]) {
            ([Stmt::Return(_)] | [_, Stmt::Return(Expr::Const(_))], [only]) if only.ends_with(';') => {
                (parameters, format!(" {only} "))
            }
            _ => (parameters, lines.iter().map(|line| format!("\n\t{line}")).collect::<String>() + "\n"),
        }
    }
}
