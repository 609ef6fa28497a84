//! A domain and a problem with their names resolved. What `:requirements` declares does not matter.

use super::formula::{Atom, Effect, Formula, Parameter, Scope, number, refused};
use super::tree::{Node, Read, typed};
use crate::lang::{Diagnostic, Span, nearest};
use fixedbitset::FixedBitSet;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

pub type Object = usize;
/// A predicate or a function, and its arguments.
pub type Fact = (usize, Vec<Object>);

#[derive(Default)]
pub struct Names {
    /// With the types that each is directly a kind of.
    types: IndexMap<String, Vec<usize>>,
    pub objects: IndexMap<String, Vec<usize>>,
    /// With their numbers of arguments.
    pub predicates: IndexMap<String, usize>,
    pub functions: IndexMap<String, usize>,
}

/// An action, or a rule for a derived predicate, whose one effect adds its head.
pub struct Schema {
    pub name: String,
    pub span: Span,
    pub parameters: Vec<Parameter>,
    pub condition: Formula,
    pub effects: Vec<Effect>,
}

pub struct Task {
    pub name: String,
    pub names: Names,
    pub actions: Vec<Schema>,
    pub axioms: Vec<Schema>,
    pub initial: Vec<Fact>,
    pub amounts: FxHashMap<Fact, i64>,
    pub goal: (Formula, Span),
    /// Otherwise every action costs 1.
    pub has_metric: bool,
}

const DOMAIN_PARTS: &[&str] =
    &[":requirements", ":types", ":constants", ":predicates", ":functions", ":action", ":derived"];
const PROBLEM_PARTS: &[&str] = &[":domain", ":requirements", ":objects", ":init", ":goal", ":metric", ":length"];

pub fn position<T>(known: &IndexMap<String, T>, name: &Node, kind: &str) -> Read<usize> {
    let word = name.word()?;
    known.get_index_of(word).ok_or_else(|| {
        let meant = nearest(word, known.keys().map(String::as_str)).map(|meant| format!("did you mean `{meant}`?"));
        meant.into_iter().fold(error!("no {kind} is named `{word}`").at(name.span), Diagnostic::hint)
    })
}

/// The name and the parts of the file's `(define (kind name) ...)`.
fn definition<'n>(file: &'n Node, kind: &str, known: &[&str]) -> Read<(&'n Node, &'n [Node])> {
    let is_own = |node: &&Node| matches!(node.form(), Ok(("define", [head, ..])) if head.form().is_ok_and(|(own, _)| own == kind));
    let missing = || {
        error!("this file has no `(define ({kind} name) ...)`")
            .at(file.span)
            .hint("the domain comes first, and then the problem")
    };
    let (_, parts) = file.list()?.iter().find(is_own).ok_or_else(missing)?.form()?;
    for part in &parts[1..] {
        match part.form()?.0 {
            word if known.contains(&word) => {}
            ":durative-action" | ":process" | ":event" => return Err(refused("time", part.span)),
            ":constraints" => return Err(refused("constraints on a plan", part.span)),
            _ => return Err(part.list()?.first().unwrap_or(part).expected(&format!("one of {}", known.join(", ")))),
        }
    }
    Ok((&parts[0].operands::<1>()?[0], &parts[1..]))
}

fn named<'n>(parts: &'n [Node], word: &'n str) -> impl Iterator<Item = &'n Node> {
    parts.iter().filter(move |part| part.form().is_ok_and(|(own, _)| own == word))
}

fn typed_items<'n>(parts: &'n [Node], word: &'n str) -> Read<Vec<(&'n Node, Option<&'n Node>)>> {
    Ok(named(parts, word).map(|part| typed(part.form()?.1)).collect::<Read<Vec<_>>>()?.concat())
}

/// A type, or those of an `either`.
fn alternatives(ty: &Node) -> Read<&[Node]> {
    match ty.form() {
        Ok(("either", types)) => Ok(types),
        _ => ty.word().map(|_| std::slice::from_ref(ty)),
    }
}

impl Names {
    fn new(domain: &[Node], problem: &[Node]) -> Read<Names> {
        let mut names = Names { types: IndexMap::from([("object".to_owned(), Vec::new())]), ..Names::default() };
        for (name, parent) in typed_items(domain, ":types")? {
            let parents = parent.map_or(Ok(&[][..]), alternatives)?;
            parents
                .iter()
                .try_for_each(|parent| parent.word().map(|word| _ = names.types.entry(word.to_owned()).or_default()))?;
            let parents = names.types_of(parent)?;
            names.types.entry(name.word()?.to_owned()).or_default().extend(parents);
        }
        for (name, ty) in [typed_items(domain, ":constants")?, typed_items(problem, ":objects")?].concat() {
            let types = names.types_of(ty)?;
            names.objects.entry(name.word()?.to_owned()).or_default().extend(types);
        }
        for (word, known) in [(":predicates", &mut names.predicates), (":functions", &mut names.functions)] {
            for (declared, ty) in typed_items(domain, word)? {
                if let Some(ty) = ty.filter(|ty| ty.word().ok() != Some("number")) {
                    return Err(refused("functions that give objects", ty.span));
                }
                let (name, parameters) = declared.form()?;
                known.insert(name.to_owned(), typed(parameters)?.len());
            }
        }
        names.functions.entry("total-cost".to_owned()).or_default();
        Ok(names)
    }

    fn types_of(&self, ty: Option<&Node>) -> Read<Vec<usize>> {
        ty.map_or(Ok(vec![0]), |ty| alternatives(ty)?.iter().map(|own| position(&self.types, own, "type")).collect())
    }

    pub fn objects_of(&self, ty: Option<&Node>) -> Read<FixedBitSet> {
        let mut kinds = IndexSet::<usize>::from_iter(self.types_of(ty)?);
        for at in 0.. {
            let Some(&kind) = kinds.get_index(at) else { break };
            kinds.extend((0..self.types.len()).filter(|&own| kind == 0 || self.types[own].contains(&kind)));
        }
        Ok((0..self.objects.len())
            .filter(|&object| self.objects[object].iter().any(|own| kinds.contains(own)))
            .collect())
    }
}

impl Task {
    pub fn new(domain: &Node, problem: &Node) -> Read<Task> {
        let (domain_name, domain) = definition(domain, "domain", DOMAIN_PARTS)?;
        let (name, problem) = definition(problem, "problem", PROBLEM_PARTS)?;
        for part in named(problem, ":domain") {
            let ([wanted], own) = (part.operands()?, domain_name.word()?);
            (wanted.word()? == own).then_some(()).ok_or_else(|| wanted.expected(&format!("the domain `{own}`")))?;
        }
        let names = Names::new(domain, problem)?;
        let goal = named(problem, ":goal").next().ok_or_else(|| error!("this problem has no `:goal`").at(name.span))?;
        let mut task = Task {
            name: name.word()?.to_owned(),
            actions: named(domain, ":action").map(|part| action(part, &names)).collect::<Read<_>>()?,
            axioms: named(domain, ":derived").map(|part| axiom(part, &names)).collect::<Read<_>>()?,
            initial: Vec::new(),
            amounts: FxHashMap::default(),
            goal: (Scope::new(&names).formula(&goal.operands::<1>()?[0], true)?, goal.span),
            has_metric: named(problem, ":metric").map(metric).collect::<Read<Vec<()>>>()?.pop().is_some(),
            names,
        };
        named(problem, ":init")
            .try_for_each(|part| part.form()?.1.iter().try_for_each(|fact| task.add_initial(fact)))?;
        Ok(task)
    }

    fn add_initial(&mut self, fact: &Node) -> Read<()> {
        let scope = Scope::new(&self.names);
        match fact.form()? {
            ("not", _) => {}
            ("at", [_, literal]) if literal.list().is_ok() => return Err(refused("time", fact.span)),
            ("=", [function, amount]) => _ = self.amounts.insert(scope.function(function)?.under(&[]), number(amount)?),
            _ => self.initial.push(scope.atom(fact)?.under(&[])),
        }
        Ok(())
    }
}

fn metric(part: &Node) -> Read<()> {
    let [direction, value] = part.operands()?;
    let is_cost = direction.word()? == "minimize" && matches!(value.form(), Ok(("total-cost", [])));
    is_cost.then_some(()).ok_or_else(|| refused("a metric other than `minimize (total-cost)`", part.span))
}

fn action(part: &Node, names: &Names) -> Read<Schema> {
    let (name, fields) = part.form()?.1.split_first().ok_or_else(|| error!("this action has no name").at(part.span))?;
    let (mut scope, condition) = (Scope::new(names), Formula::All(Vec::new()));
    let mut action = Schema {
        name: name.word()?.to_owned(),
        span: name.span,
        parameters: Vec::new(),
        condition,
        effects: Vec::new(),
    };
    for field in fields.chunks(2) {
        match (field[0].word()?, field.get(1)) {
            (":parameters", Some(list)) => action.parameters.extend(scope.declare(list.list()?)?),
            (":precondition", Some(test)) => action.condition = scope.formula(test, true)?,
            (":effect", Some(effect)) => action.effects = scope.effects(effect)?,
            _ => return Err(field[0].expected("`:parameters`, `:precondition` or `:effect`, and what it is")),
        }
    }
    Ok(action)
}

fn axiom(part: &Node, names: &Names) -> Read<Schema> {
    let ([head, body], mut scope) = (part.operands()?, Scope::new(names));
    let (name, parameters) = head.form()?;
    let (parameters, predicate) =
        (scope.declare(parameters)?, position(&names.predicates, head.list()?.first().unwrap_or(head), "predicate")?);
    let effects = vec![Effect::adding(Atom::of_parameters(predicate, &parameters), head.span)];
    (parameters.len() == names.predicates[predicate])
        .then_some(())
        .ok_or_else(|| error!("`{name}` is declared with other arguments").at(head.span))?;
    Ok(Schema { name: name.to_owned(), span: head.span, parameters, condition: scope.formula(body, true)?, effects })
}
