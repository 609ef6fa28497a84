// What New begins with: a small puzzle that can be played and painted at once.

const SPEC = `/// Walk to the exit.
puzzle untitled

input {
  board: grid of { wall '#', floor '.', player '@', exit 'E' }
}

piece player: board.cells - board.wall = one(board.player)

move step(d in orthogonal) as "{d}" {
  player += d
  require player in board.cells - board.wall
}

goal player in board.exit

draw {
  paint board.wall as '#' in gray
  paint board.exit as 'E' in green
  paint player as '@' in blue
}
`;

/** @returns {import("./engine.js").Puzzle} */
export function starter() {
  return { name: "untitled", spec: SPEC, levels: [{ name: "first", text: "######\n#@.#E#\n#....#\n######\n" }] };
}
