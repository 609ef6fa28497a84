//! Holds compiled output against the interpreter. The random specs of `codegen/tests` do that for moves.

use super::once::compiled;
use crate::lang::{Machine, Mark, Reader, Settings, Source, check};
use crate::limits::{Budget, Limits};
use std::sync::Arc;

/// The bodies of outputs, with a blank line between them.
const PROGRAMS: &str = include_str!("programs.txt");
pub const PRELUDE: &str = "puzzle test
enum Colour { red, green, blue }
input { map: grid of { floor '.', wall '#', box 'A'..='B' } }
def noise(i) = (i * 7919 + 13) * (i + 5) % 10007
def total(items) {
  let sum = 0
  for item in items { sum += item }
  return sum
}";

/// What the interpreter prints, and what the compiled code does. `None` stands for an error or a failure.
fn printed(body: &str) -> [Option<Vec<String>>; 2] {
    let source = Source::new("test.puz", &format!("{PRELUDE}\noutput {{\n{body}\n}}"));
    let spec = Arc::new(check::load(&source).unwrap_or_else(|mistakes| panic!("{}\n{body}", mistakes[0])));
    let (limits, output) = (Limits::default(), &spec.output.as_ref().unwrap().solved);
    [false, true].map(|is_compiled| {
        let mut reader = Reader::new(&spec, "input", &b"..#A\n.#BA\n...."[..], &Settings::default(), &limits);
        let (case, budget) = (reader.next().unwrap().unwrap(), Budget::new(&limits));
        let mut machine = Machine::new(&spec, &case.constants, &budget);
        if is_compiled { compiled(&spec, &mut machine, output, None)? } else { machine.eval(output) }.ok()?;
        Some(
            machine
                .marks
                .into_iter()
                .filter_map(|mark| if let Mark::Line(line) = mark { Some(line) } else { None })
                .collect(),
        )
    })
}

#[test]
fn compiled_output_prints_what_the_interpreter_does() {
    for body in PROGRAMS.split("\n\n") {
        let [interpreted, compiled] = printed(body);
        assert_eq!(interpreted.is_none(), body.contains("// fails"), "{body}");
        assert_eq!(compiled, interpreted, "{body}");
    }
}
