// The rows of the grid being read, as they stand in the input or in `written_out`.
static std::vector<std::string_view> grid_rows;

static std::deque<std::string> written_out;

// What may stand in that grid.
static std::string grid_symbols;

inline bool is_symbol(char c) { return grid_symbols.find(c) != grid_symbols.npos; }

inline Int width_of(std::string_view row) {
	Int width = 0;
	for (char c : row) width += (c & 0xc0) != 0x80;
	return width;
}

void begin_grid(Int symbols) {
	end_line();
	grid_symbols = spelling(symbols);
	grid_rows.clear();
	written_out.clear();
}

// Adds the line as a row. Spaces at its end are cells up to `width`, if they are cells at all.
void take_row(Int width) {
	std::string_view row = rest_of_line();
	drop_line();
	auto is_gap = [](char c) { return (is_blank(c) || is_mark(c)) && !is_symbol(c); };
	for (Int left = width_of(row); !row.empty() && (is_gap(row.back()) || (row.back() == ' ' && left > width)); --left)
		row.remove_suffix(1);
	for (char gap : {' ', '\t', ',', ';'}) {
		if (is_symbol(' ') || !is_gap(gap) || row.find(gap) == row.npos) continue;
		std::string& cells = written_out.emplace_back(row);
		cells.erase(std::remove_if(cells.begin(), cells.end(), is_gap), cells.end());
		row = cells;
	}
	grid_rows.push_back(row);
}

// The cells may also stand all on one line.
void read_rows(Int rows, Int columns, Int is_ragged, Int is_one_line) {
	for (Int row = 0; row < rows && columns; ++row) {
		if (!(is_symbol(' ') && !rest_of_line().empty()) && !find_content()) bad_input("a row");
		take_row(is_one_line ? rows * columns : columns);
		Int width = width_of(grid_rows.back());
		if (row == 0 && width == rows * columns && !is_ragged) return;
		if (width > columns || (width < columns && !is_ragged)) --cursor, bad_input("a row of another length");
	}
}

// Writes out counts and brackets, as in `2(3#-)`.
std::string expand_runs(std::string_view& text, int depth) {
	std::string out;
	while (!text.empty() && (text[0] != ')' || is_symbol(')'))) {
		size_t count = 1;
		if (!is_symbol(text[0]))
			text.remove_prefix(std::from_chars(&text[0], &text[0] + text.size(), count).ptr - &text[0]);
		if (text.empty() || depth > 64) bad_input("a symbol");
		std::string run;
		append_utf8(run, take_letter(text));
		if (run == "(" && !is_symbol('(')) {
			run = expand_runs(text, depth + 1);
			if (text.empty()) bad_input("`)`");
			text.remove_prefix(1);
		}
		if (count > MAX_ITEMS || out.size() + count * run.size() > MAX_ITEMS) bad_input("a smaller grid");
		while (count--) out += run;
	}
	return out;
}

// As `take_row`, for a line that may have several rows in run-length form.
void take_encoded_rows() {
	std::string_view text = rest_of_line();
	text = text.substr(0, text.find_last_not_of(" \t|") + 1);
	std::string_view rows = written_out.emplace_back(expand_runs(text, 0));
	if (!text.empty()) bad_input("`(`");
	for (size_t bar; !is_symbol('|') && (bar = rows.find('|')) != rows.npos; rows.remove_prefix(bar + 1))
		grid_rows.push_back(rows.substr(0, bar));
	grid_rows.push_back(rows);
	drop_line();
}

void take_plain_row() { take_row(0); }

// Whether a grid of no stated size has another row. If it ends the input, it goes on past blank lines.
Int has_next_row(Int is_first, Int is_last_field) {
	if (is_first && !find_content()) bad_input("a grid");
	if (is_last_field) find_content();
	return !is_at_line_end() && !(HAS_COMMENTS && !is_first && input[cursor] == ';');
}

// Tells rows from titles and comments. A line that could be either is refused.
Int is_at_marked_row(Int marker, Int has_runs) {
	std::string_view text = rest_of_line();
	size_t visible = 0, known = 0, letters = 0;
	for (char c : text) {
		visible += !is_blank(c);
		known += !is_blank(c) && (is_symbol(c) || (has_runs && std::strchr("0123456789|()", c)));
		letters += is_letter(c) && !is_symbol(c);
	}
	bool has_marker = text.find(spelling(marker)) != text.npos;
	if (has_marker && known == visible) return 1;
	if (!visible || letters > 1 || text[0] == ';' || text.find_first_not_of("0123456789. ") == text.npos) return 0;
	if (has_marker || known == visible) bad_input("a plain row, or a comment after `;`");
	return 0;
}

Int find_marked_row(Int symbols, Int marker, Int has_runs) {
	grid_symbols = spelling(symbols);
	while (cursor < input.size() && !is_at_marked_row(marker, has_runs)) drop_line();
	return cursor < input.size();
}

inline Int grid_height() { return Int(grid_rows.size()); }

Int grid_width(Int is_ragged) {
	Int widest = 0;
	for (std::string_view row : grid_rows) widest = std::max(widest, width_of(row));
	for (std::string_view row : grid_rows)
		if (!is_ragged && width_of(row) < widest) bad_input("rows of one length");
	return widest;
}

// Each cell gets its letter less `zero`, and short rows are filled out.
void fill_grid(Int list, Int columns, Int zero, Int filler) {
	bool is_allowed[128] = {};
	for (char c : grid_symbols) is_allowed[c & 127] |= !(c & 128);
	Int* cell = heap + list;
	for (std::string_view row : grid_rows) {
		Int* end = cell + columns;
		while (!row.empty()) {
			std::string_view from = row;
			Int own = take_letter(row);
			if (from[0] & 128
					? grid_symbols.find(from.substr(0, from.size() - row.size())) == from.npos || own < letter(128)
					: !is_allowed[own - LETTERS])
				--cursor, bad_input("only the symbols of the grid, up to the row");
			*cell++ = own - zero;
		}
		while (cell < end) *cell++ = filler;
	}
}

// A grid with thin walls, as it is drawn.
static std::vector<std::vector<Int>> picture;

void read_picture(Int rows, Int columns) {
	picture.clear();
	for (Int y = 0; y <= 2 * rows; ++y, drop_line()) {
		if (!find_content()) bad_input("a line of the picture");
		std::string_view text = rest_of_line();
		offer(text.substr(0, text.find_last_not_of(" \t") + 1));
		if (Int(offered.size()) > 2 * columns + 1) bad_input("a shorter line");
		offered.resize(2 * columns + 1, letter(' '));
		std::string& cells = written_out.emplace_back();
		for (Int x = 0; x <= 2 * columns; ++x) {
			if (x % 2 && y % 2)
				append_utf8(cells, offered[x]);
			else if (offered[x] != letter(y % 2   ? '|'
										  : x % 2 ? '-'
												  : '+') &&
					 (offered[x] != letter(' ') || x % 2 == y % 2))
				bad_input("a wall or a space");
		}
		if (y % 2) grid_rows.push_back(cells);
		picture.push_back(offered);
	}
}

inline Int is_open_at(Int y, Int x) { return picture[y][x] == letter(' '); }

// Whether a grid of numbers has a digit for each cell, with no blanks.
Int has_joined_digits(Int columns, Int cells) {
	find_content();
	std::string_view text = rest_of_line();
	size_t first = text.find_first_not_of(" \t"), size = text.find_last_not_of(" \t") + 1 - first;
	return columns > 1 && first != text.npos && (Int(size) == columns || Int(size) == cells) &&
		   text.substr(first, size).find_first_not_of("0123456789") == text.npos;
}

Int read_digit() {
	if (!find_content()) return NONE;
	if (is_at_line_start()) cursor = input.find_first_not_of(" \t", cursor);
	return is_digit(input[cursor]) ? input[cursor++] - '0' : NONE;
}
