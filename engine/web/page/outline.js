// The outline of a group of cells, as an SVG path with rounded corners.

/** Right, down, left and up: the order in which the sides of a cell are walked, clockwise from its top left. */
const HEADINGS = [
  [1, 0],
  [0, 1],
  [-1, 0],
  [0, -1],
];
const CORNERS = [
  [0, 0],
  [1, 0],
  [1, 1],
  [0, 1],
];

/**
 * @param {number[][]} cells Each is an x and a y.
 * @param {number} inset How far inside the cells the outline runs.
 * @param {number} radius
 */
export function outline(cells, inset, radius) {
  const key = (/** @type {number} */ x, /** @type {number} */ y) => y * 2 ** 26 + x;
  const filled = new Set(cells.map(([x, y]) => key(x, y)));
  const walked = new Set();
  let path = "";
  for (const first of cells) {
    // Every loop has a side that is the top of a cell, so each is found from one.
    if (filled.has(key(first[0], first[1] - 1)) || walked.has(key(first[0], first[1]))) continue;
    let [x, y, side, pen] = [first[0], first[1], 0, "M"];
    do {
      if (side === 0) walked.add(key(x, y));
      const [[dx, dy], [outX, outY], [cornerX, cornerY]] = [
        HEADINGS[side],
        HEADINGS[(side + 3) % 4],
        CORNERS[(side + 1) % 4],
      ];
      const [endX, endY, before] = [x + cornerX, y + cornerY, side];
      if (!filled.has(key(x + dx, y + dy))) side = (side + 1) % 4;
      else if (filled.has(key(x + dx + outX, y + dy + outY)))
        [x, y, side] = [x + dx + outX, y + dy + outY, (side + 3) % 4];
      else [x, y] = [x + dx, y + dy];
      if (side === before) continue;
      const [nextX, nextY] = HEADINGS[side];
      const [atX, atY] = [endX - (dy + nextY) * inset, endY + (dx + nextX) * inset];
      path += `${pen}${atX - dx * radius} ${atY - dy * radius}Q${atX} ${atY} ${atX + nextX * radius} ${atY + nextY * radius}`;
      pen = "L";
    } while (x !== first[0] || y !== first[1] || side !== 0);
    path += "Z";
  }
  return path;
}
