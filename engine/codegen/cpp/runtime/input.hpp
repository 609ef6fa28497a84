// All the input. It ends with a line end, and has no other kind than LF.
static std::string input;

static size_t cursor;

void load_input() {
	char chunk[1 << 16];
	while (size_t size = std::fread(chunk, 1, sizeof chunk, stdin)) input.append(chunk, size);
	if (input.compare(0, 3, "\xef\xbb\xbf") == 0) input.erase(0, 3);
	if (size_t kept = input.find('\r'); kept != input.npos) {
		for (size_t at = kept; at < input.size(); ++at)
			if (input[at] != '\r' || input[at + 1] != '\n') input[kept++] = input[at] == '\r' ? '\n' : input[at];
		input.resize(kept);
	}
	if (!input.empty() && input.back() == '\x1a') input.pop_back();
	if (!input.empty() && input.back() != '\n') input += '\n';
}

[[noreturn]] void bad_input(const std::string& wanted) {
	auto number = std::count(input.begin(), input.begin() + cursor, '\n') + 1;
	stop("expected " + wanted + " at line " + std::to_string(number) + " of the input");
}

[[noreturn]] void bad_field(Int name) { bad_input(spelling(name)); }

// A message of the spec's own.
[[noreturn]] void refuse_input(Int message) {
	std::string text = spelling(message);
	std::replace_if(
		text.begin(), text.end(), [](char c) { return c >= 0 && c < ' '; }, ' ');
	stop(text);
}

inline bool is_blank(char c) { return c == ' ' || c == '\t'; }

inline bool is_mark(char c) { return c == ',' || c == ';'; }

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

inline bool is_at_line_start() { return cursor == 0 || input[cursor - 1] == '\n'; }

inline Int input_place() { return Int(cursor); }

inline void return_to(Int place) { cursor = place; }

std::string_view rest_of_line() { return {&input[cursor], std::min(input.find('\n', cursor), input.size()) - cursor}; }

void drop_line() { cursor = std::min(cursor + rest_of_line().size() + 1, input.size()); }

inline Int is_at_line_end() {
	size_t at = cursor;
	while (is_blank(input[at]) || (is_mark(input[at]) && !is_at_line_start())) ++at;
	return input[at] == '\n' || at == input.size();
}

// Leaves a line that has been begun.
void end_line() {
	if (is_at_line_start()) return;
	if (!is_at_line_end()) bad_input("the end of the line");
	drop_line();
}

// Moves to a line that has something left on it, and says whether there is one.
inline Int find_content() {
	while (cursor < input.size() && is_at_line_end()) drop_line();
	return cursor < input.size();
}

// As `find_content`, and past comments too.
Int find_data() {
	while (find_content() && HAS_COMMENTS && is_at_line_start() && input[input.find_first_not_of(" \t", cursor)] == ';')
		drop_line();
	return cursor < input.size();
}

void skip_comments() {
	size_t before = cursor;
	if (find_data() && input.find(';', before) >= cursor) cursor = before;
}

void expect_input_end() {
	end_line();
	if (find_data()) bad_input("the end");
}

void skip_line() {
	end_line();
	if (cursor == input.size()) bad_input("a line");
	drop_line();
}

// Moves to the next item of a list, or past the blank line that ends them.
Int paragraph_goes_on() {
	if (!is_at_line_end()) return 1;
	end_line();
	if (!is_at_line_end()) return 1;
	drop_line();
	return 0;
}

inline bool is_letter(char c) { return c & 128 || ((c | 32) >= 'a' && (c | 32) <= 'z'); }

// Whether this text stands here, and not just as the start of a longer word or number.
bool stands_at(size_t at, const std::string& text) {
	if (input.compare(at, text.size(), text) != 0) return false;
	char last = text.back(), next = input[at + text.size()];
	return !(is_letter(last) && is_letter(next)) && !(is_digit(last) && is_digit(next));
}

// The fixed texts that follow the value being read.
static std::vector<std::string> stops;

void set_stops(Int texts) {
	stops.clear();
	for (Int at = 0; at < length_of(texts); ++at) stops.push_back(spelling(heap[texts + at]));
}

Int is_at_stop() {
	for (const std::string& text : stops)
		for (const char* gap : {" \t", " \t,;"})
			if (stands_at(std::min(input.find_first_not_of(gap, cursor), input.size()), text)) return 1;
	return 0;
}

// Fixed text ends a word, but letters end only a number.
bool is_stopped(size_t start) {
	for (const std::string& text : stops) {
		bool is_number = input.find_first_not_of("+-0123456789", start) >= cursor && is_digit(input[cursor - 1]);
		if (input.compare(cursor, text.size(), text) == 0 && (is_number || !(is_letter(text[0]) || is_digit(text[0]))))
			return true;
	}
	return false;
}

// `marks` has 1 if a comma may be part of it, and 2 for a semicolon. It is empty if there is none.
inline std::string_view next_word(Int marks) {
	auto parts = [&](char c) { return is_mark(c) && !(marks & (c == ',' ? 1 : 2)); };
	if (!find_content()) return {};
	bool may_have_mark = !is_at_line_start();
	while (is_blank(input[cursor]) || (parts(input[cursor]) && std::exchange(may_have_mark, false))) ++cursor;
	size_t start = cursor++;
	while (input[cursor] != '\n' && !is_blank(input[cursor]) && !parts(input[cursor]))
		if (!stops.empty() && is_stopped(start))
			break;
		else
			++cursor;
	return {&input[start], cursor - start};
}

// The readers give `NONE` or 0 for what does not fit.
Int read_number() {
	std::string_view word = next_word(0);
	if (word.size() > 1 && word[0] == '+' && is_digit(word[1])) word.remove_prefix(1);
	Int number = NONE;
	return std::from_chars(word.data(), word.data() + word.size(), number).ptr == word.data() + word.size() &&
				   number > NONE
			   ? number
			   : NONE;
}

Int read_word(Int marks) {
	std::string_view word = next_word(marks);
	return !word.empty() && offer(word);
}

Int read_line() {
	if (!find_content()) return 0;
	cursor = input.find_first_not_of(" \t", cursor);
	std::string_view text = rest_of_line();
	cursor += text.size();
	return offer(text.substr(0, text.find_last_not_of(" \t") + 1));
}

Int read_literal(Int text, Int marks) { return next_word(marks) == spelling(text); }

// It needs no blank before or after it.
Int read_fixed(Int text, Int marks) {
	std::string wanted = spelling(text);
	auto start = [] { return std::min(input.find_first_not_of(" \t", cursor), input.size()); };
	if (!stands_at(start(), wanted)) find_content();
	if (!stands_at(start(), wanted)) return read_literal(text, marks);
	cursor = start() + wanted.size();
	return 1;
}
