//! Decides where each node is worked out: as late as all its uses allow, so that a failed guard skips it and moves
//! share it, but outside every loop that it does not depend on.

use super::{Node, Routine, Stmt, V};

/// Scopes are numbered as they open: 0 is the routine's body, and each block and loop takes the next number.
pub struct Schedule {
    /// For each scope, the nodes to work out before each statement, and last those to work out at its end.
    pub scopes: Vec<Vec<Placed>>,
}

/// In an order in which operands come first.
pub type Placed = Vec<V>;

#[derive(Clone, Copy)]
struct Position {
    scope: usize,
    before: usize,
}

struct Scope {
    parent: Position,
    depth: usize,
    is_loop: bool,
    length: usize,
}

struct Scheduler {
    scopes: Vec<Scope>,
    latest: Vec<Option<Position>>,
    /// The depth of the innermost scope that each node cannot leave.
    floor: Vec<usize>,
}

impl Schedule {
    pub fn new(routine: &Routine) -> Schedule {
        let count = routine.nodes.len();
        let mut scheduler = Scheduler { scopes: Vec::new(), latest: vec![None; count], floor: vec![0; count] };
        scheduler.note_uses(&routine.body, Position { scope: 0, before: 0 }, false);
        for (at, node) in routine.nodes.iter().enumerate() {
            node.for_each_operand(|operand| {
                scheduler.floor[at] = scheduler.floor[at].max(scheduler.floor[operand.0 as usize])
            });
        }
        let mut scopes: Vec<Vec<Placed>> =
            scheduler.scopes.iter().map(|scope| vec![Vec::new(); scope.length + 1]).collect();
        for (at, node) in routine.nodes.iter().enumerate().rev() {
            let (Some(latest), false) = (scheduler.latest[at], matches!(node, Node::Const(_) | Node::Carried(_)))
            else {
                continue;
            };
            let position = scheduler.hoisted(latest, scheduler.floor[at]);
            scopes[position.scope][position.before].push(V(at as u32));
            node.for_each_operand(|operand| scheduler.used(operand, position));
        }
        scopes.iter_mut().flatten().for_each(|placed| placed.reverse());
        Schedule { scopes }
    }
}

impl Scheduler {
    /// Notes every use in a new scope, and returns its end.
    fn note_uses(&mut self, body: &[Stmt], parent: Position, is_loop: bool) -> Position {
        let (scope, depth) = (self.scopes.len(), self.scopes.get(parent.scope).map_or(0, |outer| outer.depth + 1));
        self.scopes.push(Scope { parent, depth, is_loop, length: body.len() });
        for (before, stmt) in body.iter().enumerate() {
            let here = Position { scope, before };
            match stmt {
                Stmt::Require(v) | Stmt::Expect(v) | Stmt::Bail(v, _) | Stmt::Until(v) | Stmt::Yield(v) => {
                    self.used(*v, here)
                }
                Stmt::Emit(words, cost) => words.iter().chain(cost).for_each(|&v| self.used(v, here)),
                Stmt::Fetch { index, into, .. } => {
                    self.floor[into.0 as usize] = depth;
                    self.used(*index, here);
                }
                Stmt::Store { index, value, .. } => [index, value].into_iter().for_each(|&v| self.used(v, here)),
                Stmt::Count => {}
                Stmt::Block(inner) => drop(self.note_uses(inner, here, false)),
                Stmt::Loop(carries, inner) => {
                    let end = self.note_uses(inner, here, true);
                    for carry in carries {
                        (self.floor[carry.inside.0 as usize], self.floor[carry.after.0 as usize]) = (depth + 1, depth);
                        self.used(carry.initial, here);
                        self.used(carry.next, end);
                    }
                }
            }
        }
        Position { scope, before: body.len() }
    }

    fn used(&mut self, v: V, mut a: Position) {
        let mut b = self.latest[v.0 as usize].unwrap_or(a);
        while a.scope != b.scope {
            let deeper = if self.scopes[a.scope].depth > self.scopes[b.scope].depth { &mut a } else { &mut b };
            *deeper = self.scopes[deeper.scope].parent;
        }
        self.latest[v.0 as usize] = Some(Position { scope: a.scope, before: a.before.min(b.before) });
    }

    fn hoisted(&self, latest: Position, floor: usize) -> Position {
        let (mut best, mut scope) = (latest, &self.scopes[latest.scope]);
        while scope.depth > floor {
            best = if scope.is_loop { scope.parent } else { best };
            scope = &self.scopes[scope.parent.scope];
        }
        best
    }
}
