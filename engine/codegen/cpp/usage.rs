//! How a function uses each of its variables.

use super::tree::{Expr, Stmt};

#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub sets: usize,
    pub uses: usize,
    /// Whether it is first met where it is set, and after that only further down the same body. It can be declared there.
    pub is_local: bool,
    /// The number of that body.
    body: usize,
}

struct Walk {
    usages: Vec<Usage>,
    open_bodies: Vec<usize>,
    bodies: usize,
}

pub fn usages(body: &[Stmt], parameters: u32, variables: u32) -> Vec<Usage> {
    let mut walk = Walk { usages: vec![Usage::default(); variables as usize], open_bodies: Vec::new(), bodies: 0 };
    walk.usages[..parameters as usize].iter_mut().for_each(|parameter| parameter.sets = 1);
    walk.body(body);
    walk.usages
}

impl Walk {
    fn body(&mut self, body: &[Stmt]) {
        self.bodies += 1;
        let own = self.bodies;
        self.open_bodies.push(own);
        for stmt in body {
            for head in stmt.heads() {
                head.descend(&mut |part| {
                    if let Expr::Variable(variable) = part {
                        self.meet(*variable).uses += 1
                    }
                });
            }
            if let Stmt::Set(variable, _) = stmt {
                let usage = self.meet(*variable);
                if usage.sets + usage.uses == 0 {
                    (usage.is_local, usage.body) = (true, own);
                }
                usage.sets += 1;
            }
            stmt.bodies().into_iter().for_each(|inner| self.body(inner));
        }
        self.open_bodies.pop();
    }

    fn meet(&mut self, variable: u32) -> &mut Usage {
        let usage = &mut self.usages[variable as usize];
        usage.is_local &= self.open_bodies.contains(&usage.body);
        usage
    }
}
