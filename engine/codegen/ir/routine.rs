//! A finished piece of IR, with only the nodes and tables that it uses. Cases whose routines are equal share machine code.

use super::arrays::Arrays;
use super::table::Table;
use super::{Builder, Node, Stmt, V};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Routine {
    /// The words of a state.
    pub words: usize,
    pub nodes: Vec<Node>,
    pub tables: Vec<TablePlace>,
    pub body: Vec<Stmt>,
}

/// Where a table lies in the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TablePlace {
    pub offset: usize,
    /// A power of two.
    pub entries: usize,
    pub width: usize,
}

impl Routine {
    /// About how many instructions it comes to.
    pub fn size(&self) -> usize {
        fn size_of(body: &[Stmt]) -> usize {
            let size = |stmt: &Stmt| match stmt {
                Stmt::Block(inner) | Stmt::Loop(_, inner) => size_of(inner),
                Stmt::Emit(words, _) => words.len(),
                _ => 0,
            };
            body.iter().map(|stmt| 2 + size(stmt)).sum()
        }
        self.nodes.len() + size_of(&self.body)
    }

    /// The bytes of data that it may read.
    pub fn data_length(&self) -> usize {
        self.tables.iter().map(|table| table.offset + table.entries * table.width).max().unwrap_or(0)
    }
}

fn for_each_use(body: &mut [Stmt], visit: &mut dyn FnMut(&mut V)) {
    for stmt in body {
        match stmt {
            Stmt::Require(v) | Stmt::Expect(v) | Stmt::Bail(v, _) | Stmt::Until(v) | Stmt::Yield(v) => visit(v),
            Stmt::Emit(words, cost) => words.iter_mut().chain(cost).for_each(&mut *visit),
            Stmt::Fetch { index, into: other, .. } | Stmt::Store { index, value: other, .. } => {
                [index, other].into_iter().for_each(&mut *visit)
            }
            Stmt::Count => {}
            Stmt::Block(inner) => for_each_use(inner, visit),
            Stmt::Loop(carries, inner) => {
                carries.iter_mut().flat_map(|c| [&mut c.initial, &mut c.inside, &mut c.after]).for_each(&mut *visit);
                for_each_use(inner, visit);
                carries.iter_mut().for_each(|carry| visit(&mut carry.next));
            }
        }
    }
}

impl Builder {
    /// The routine and its data. Nodes are numbered by first use, so that how they came to be made leaves no trace.
    pub fn finish(mut self, mut body: Vec<Stmt>, words: usize) -> (Routine, Vec<u8>) {
        const UNSEEN: u32 = u32::MAX;
        let (mut numbers, mut table_numbers) = (vec![UNSEEN; self.nodes.len()], vec![UNSEEN; self.tables.len()]);
        let (mut nodes, mut used, mut pending) = (Vec::new(), Vec::new(), Vec::new());
        let mut arrays = Arrays::default();
        for_each_use(&mut body, &mut |root| {
            pending.push(*root);
            while let Some(&v) = pending.last() {
                self.replace_chain(v, &mut arrays);
                numbers.resize(self.nodes.len(), UNSEEN);
                let (node, waiting) = (self.node(v), pending.len());
                node.for_each_operand(|operand| {
                    pending.extend((numbers[operand.0 as usize] == UNSEEN).then_some(operand))
                });
                if pending.len() > waiting {
                    continue;
                }
                pending.pop();
                if let Node::Bounded(same, ..) = node {
                    numbers[v.0 as usize] = numbers[same.0 as usize];
                }
                if numbers[v.0 as usize] != UNSEEN {
                    continue;
                }
                numbers[v.0 as usize] = nodes.len() as u32;
                nodes.push(match node.map(|operand| V(numbers[operand.0 as usize])) {
                    Node::Carried(_) => Node::Carried(0),
                    Node::Load { table, index } => {
                        if table_numbers[table as usize] == UNSEEN {
                            table_numbers[table as usize] = used.len() as u32;
                            used.push(table as usize);
                        }
                        Node::Load { table: table_numbers[table as usize], index }
                    }
                    other => other,
                });
            }
            *root = V(numbers[root.0 as usize]);
        });
        let (tables, data) = self.lay_out(&used);
        (Routine { words, nodes, tables, body }, data)
    }

    /// Puts these tables end to end. The zeros after each are never written, so most of them take no memory.
    fn lay_out(&mut self, used: &[usize]) -> (Vec<TablePlace>, Vec<u8>) {
        let mut end = 0usize;
        let place = |&table: &usize| {
            let (offset, Table { entries, width, .. }) = (end.next_multiple_of(8), &self.tables[table]);
            end = offset + entries * width;
            TablePlace { offset, entries: *entries, width: *width }
        };
        let places: Vec<TablePlace> = used.iter().map(place).collect();
        let mut data = vec![0; end];
        for (place, &table) in places.iter().zip(used) {
            let bytes = std::mem::take(&mut self.tables[table].bytes);
            data[place.offset..][..bytes.len()].copy_from_slice(&bytes);
        }
        (places, data)
    }
}
