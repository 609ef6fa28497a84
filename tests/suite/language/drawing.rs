//! What `draw` and `about` say to a page.

use super::parse;
use puz::{Drawing, Options};

const RULES: &str = "board[1, 3]\npiece dot = cell(0, 0)\nmove hop(c in board.cells) as \"{c.column}\" { dot = c }\n\
                     goal dot.column == 2\n";

fn drawing(body: &str) -> Drawing {
    let spec = parse(&format!("{RULES}draw {{\n{body}\n}}")).unwrap();
    spec.cases(&b""[..], &Options::new()).next().unwrap().unwrap().start().unwrap().drawing().unwrap()
}

fn mistake(declarations: &str) -> String {
    parse(&format!("{RULES}{declarations}")).unwrap_err().to_string()
}

#[test]
fn looks_and_overlays_leave_the_text_as_it_was() {
    let drawn = drawing("paint dot as '@' in red like \"🧙\"\npaint cell(-1, 2) like 3");
    assert_eq!(drawn.to_string(), "@..");
    assert_eq!(drawn.shapes().iter().map(|shape| shape.look.as_deref()).collect::<Vec<_>>(), [Some("🧙")]);
    let overlay = &drawn.overlays()[0];
    assert_eq!((overlay.runs[0].0.row, overlay.look.as_deref(), overlay.is_scenery), (-1, Some("3"), true));
}

#[test]
fn a_button_has_text_taps_and_a_key() {
    let drawn = drawing("button \"2\" as \"Hop {1 + 1}\" at dot, board.cells - dot key 12\nbutton \"1\" key right");
    let [far, near] = &drawn.buttons()[..] else { panic!("two buttons") };
    assert_eq!((&*far.label, far.text.as_deref(), far.keys.as_deref()), ("2", Some("Hop 2"), Some("12")));
    assert_eq!(far.taps.iter().map(Vec::len).collect::<Vec<_>>(), [1, 2]);
    assert_eq!((near.direction.map(|step| step.column), near.keys.as_deref()), (Some(1), None));
}

#[test]
fn the_new_words_are_still_names() {
    let drawn = drawing(
        "let (button, like, key, about) = (dot, 'L', 'k', 0)\nbutton = cell(0, 1 + about)\n\
         paint button as like like like\nbutton \"1\" at button key key",
    );
    assert_eq!((drawn.to_string(), drawn.buttons()[0].keys.as_deref()), (".L.".to_owned(), Some("k")));
}

#[test]
fn a_variant_has_a_story_of_its_own() {
    let spec = parse(&format!("{RULES}about {{\ntitle \"Hop\"\nmessage 2 \"a\"\nmessage \"Attic\" \"b\"\n}}")).unwrap();
    assert_eq!(spec.story().title.as_deref(), Some("Hop"));
    assert_eq!(spec.story().messages, [("2".into(), "a".into()), ("Attic".into(), "b".into())]);
    assert_eq!(puz::Spec::parse("v.puz", "puzzle v extends sokoban").unwrap().story().title, None);
}

#[test]
fn mistakes_are_named() {
    for (declarations, expected) in [
        ("draw { paint dot like \"#x\\n##\" }", "`x` is not a pixel"),
        ("draw { paint dot like \"#\\n##\" }", "differ in length"),
        ("draw { button \"1\" }", "says nothing of its move"),
        ("draw { button \"1\" at 3 }", "a cell, piece, region"),
        ("draw { button \"1\" key dot }", "or a direction"),
        ("after { button \"1\" key 1 }", "`button` belongs in `draw`"),
        ("about { name \"x\" }", "cannot say `name`"),
        ("about { message \"x\" }", "names no level"),
        ("about { message 0 \"x\" }", "numbered from 1"),
        ("about { title 1 \"x\" }", "takes one text"),
        ("about {\ntitle \"x\"\ntitle \"y\"\n}", "only one `title`"),
    ] {
        assert!(mistake(declarations).contains(expected), "{}", mistake(declarations));
    }
}

#[test]
fn by_default_each_member_is_drawn_as_the_input_did() {
    let spec = "puzzle p
input { map: grid of { floor '.', hero 'AB12*', mark 'x*', key 'kl' } }
piece heroes = list(map.hero)
interchangeable heroes
state keys: set of map.key = map.key
move step(hero in heroes, d in [down, right]) as \"{number(hero)}{d}\" {
  hero += d
  require hero in map.cells
  keys -= hero
}
goal is_empty(keys)
example \"letters\" {
  input \"AB*\\nk.l\"
  play \"1D 1R\"
  shows \".BA\\n.Al\"
}
example \"digits\" {
  input \"21\\nkl\"
  play \"1D\"
  shows \".1\\n2l\"
}";
    crate::harness::with_spec("test", spec, &[], "").ok();
}
