"""Boards and solutions as HTML for a notebook. There is no script, so they still work in a saved or exported one.

A board is a table, since Jupyter strips `svg` and `style` elements from a notebook that is not trusted.
"""

from html import escape
from itertools import groupby
from typing import NamedTuple
from uuid import uuid4

Cell = tuple[int, int, int]
# Runs of cells along a row, a symbol, a colour, whether it is rigid, and whether it is scenery.
Shape = tuple[list[tuple[Cell, int]], str, str | None, bool, bool]

CELL_PIXELS = 32
MOST_PIXELS = 560
# On a larger board the symbols are too small to read.
MOST_LETTERED_CELLS = 3000
FLOOR = "#eeebe4"
WALL = "#59616f"
SIDES = {(-1, 0): "top", (1, 0): "bottom", (0, -1): "left", (0, 1): "right"}
# The spec's names of colours are those of CSS, whose own shades of these are hard to read text on.
SHADES = {"yellow": "goldenrod", "cyan": "darkcyan", "pink": "hotpink", "blue": "royalblue", "red": "crimson"}


class Picture(NamedTuple):
    corners: tuple[Cell, Cell] | None
    shapes: list[Shape]
    walls: list[tuple[Cell, Cell]]
    lines: list[str]

    def html(self) -> str:
        text = escape("\n".join(self.lines))
        return (Board(self, *self.corners).html() if self.corners else "") + (f"<pre>{text}</pre>" if text else "")


class Tile(NamedTuple):
    fill: str = FLOOR
    ink: str = WALL
    text: str = ""
    borders: str = ""

    def html(self, span: int, pixels: int) -> str:
        style = f"padding:0;text-align:center;color:{self.ink};background-color:{self.fill};{self.borders}"
        return (
            f'<td colspan="{span}" width="{span * pixels}" height="{pixels}" style="{style}">{escape(self.text)}</td>'
        )


class Board:
    """Layers lie side by side, a cell apart."""

    def __init__(self, picture: Picture, first: Cell, last: Cell) -> None:
        self.first, self.last = first, last
        layers, rows, self.columns = (high - low + 1 for low, high in zip(first, last, strict=True))
        self.is_lettered = layers * rows * self.columns <= MOST_LETTERED_CELLS
        self.tiles = [(([Tile()] * self.columns + [Tile("transparent")]) * layers)[:-1] for _ in range(rows)]
        for shape in picture.shapes:
            self.paint(*shape)
        for cell, (_, down, right) in picture.walls:
            (x, y), side = self.place(cell), SIDES[down, right]
            tile = self.tiles[y][x]
            self.tiles[y][x] = tile._replace(borders=f"{tile.borders}border-{side}:3px solid {WALL};")

    def place(self, cell: Cell) -> tuple[int, int]:
        layer, row, column = (along - low for along, low in zip(cell, self.first, strict=True))
        return layer * (self.columns + 1) + column, row

    def holds(self, cell: Cell) -> bool:
        return all(low <= along <= high for low, along, high in zip(self.first, cell, self.last, strict=True))

    def paint(
        self, runs: list[tuple[Cell, int]], symbol: str, color: str | None, is_rigid: bool, is_scenery: bool
    ) -> None:
        is_wall = is_scenery and (symbol == "#" or color == "gray")
        is_faint = not is_wall and (is_scenery or (color is None and symbol.strip() in ("", ".")))
        paint = SHADES.get(color or "", color) or ("steelblue" if not is_scenery else WALL)
        tile = Tile(FLOOR, paint) if is_faint else Tile(paint, WALL if color == "white" else "white")
        every = ((layer, row, column + along) for (layer, row, column), length in runs for along in range(length))
        cells = [self.place(cell) for cell in every if self.holds(cell)]
        for at, (x, y) in enumerate(cells):
            is_lettered = self.is_lettered and not is_wall and (not is_rigid or at == len(cells) // 2)
            self.tiles[y][x] = tile._replace(text=symbol.strip()) if is_lettered else tile

    def html(self) -> str:
        pixels = max(1, min(CELL_PIXELS, MOST_PIXELS // max(len(self.tiles), len(self.tiles[0]))))

        def row(tiles: list[Tile]) -> str:
            runs = (
                [(tile, 1) for tile in tiles] if self.is_lettered else [(t, len([*run])) for t, run in groupby(tiles)]
            )
            return f"<tr>{''.join(tile.html(span, pixels) for tile, span in runs)}</tr>"

        style = f"border-collapse:collapse;font-weight:bold;font-size:{pixels // 2}px"
        return f'<table style="{style}">{"".join(map(row, self.tiles))}</table>'


def stepper(output: str, labels: list[str], pictures: list[Picture]) -> str:
    """A frame for each picture. A group of radio buttons says which one is shown, so the arrow keys step too."""
    group = f"puz-{uuid4().hex}"
    last = len(pictures) - 1

    def button(text: str, frame: int) -> str:
        # Without the style sheet it would do nothing.
        return f'<label for="{group}-{max(0, min(frame, last))}" style="display:none">{text}</label>'

    def frame(at: int) -> str:
        caption = f"Move {at} of {len(labels)}: {escape(labels[at - 1])}" if at else "Start"
        is_cut = at == last < len(labels)
        buttons = button("First", 0) + button("Back", at - 1) + button("Next", at + 1) + button("Last", last)
        return (
            f'<input type="radio" name="{group}" id="{group}-{at}"{"" if at else " checked"}>'
            f"<div><p>{buttons} {caption}{' (the rest are in `states`)' if is_cut else ''}</p>{pictures[at].html()}</div>"
        )

    style = (
        f"#{group}{{position:relative}} #{group}>input{{position:absolute;opacity:0}}"
        f"#{group}>input:not(:checked)+div{{display:none}}"
        f"#{group} label{{display:inline!important;margin-right:6px;padding:2px 10px;border:1px solid gray;"
        "border-radius:6px;cursor:pointer;user-select:none}"
    )
    frames = "".join(map(frame, range(len(pictures))))
    return f'<style>{style}</style><div id="{group}"><pre>{escape(output)}</pre>{frames}</div>'
