// A list is the place of its first item here. It counts its owners, and is copied before a change unless it has one.
static Int* heap;

inline Int& length_of(Int list) { return heap[list - 1]; }

inline Int& owners_of(Int list) { return heap[list - 2]; }

void grow_heap(Int top) {
	top += top / 4;
	heap = static_cast<Int*>(std::realloc(heap, (top + 1) * sizeof(Int)));
	if (!heap) throw std::bad_alloc();
	heap[HEAP_END] = top;
}

void open_heap() {
	if (heap) return;
	grow_heap(FIRST_BLOCK);
	std::fill_n(heap, FIRST_BLOCK, 0);
	heap[HEAP_TOP] = heap[HEAP_END] = FIRST_BLOCK;
	owners_of(EMPTY) = LLONG_MAX / 2;
}

inline void move_words(Int to, Int from, Int count) { std::memmove(heap + to, heap + from, count * sizeof(Int)); }

// Sorts items by their first words, and keeps equal ones in order. Many are dealt out by a few bits at a time.
void sort_by_words(Int list, Int width, Int keys) {
	Int *first = heap + list, size = length_of(list) * width;
	auto is_less = [&](Int* a, Int* b) { return std::lexicographical_compare(a, a + keys, b, b + keys); };
	Int* next = first + std::min(width, size);
	for (; next < first + size && (size < 64 * width || !is_less(next, next - width)); next += width)
		for (Int* at = next; at > first && is_less(at, at - width); at -= width) std::swap_ranges(at - width, at, at);
	if (next == first + size) return;
	std::vector<Int> spare(size);
	Int *from = first, *to = spare.data();
	for (Int key = keys; key--;) {
		Bits differing = 0;
		for (Int at = 0; at < size; at += width) differing |= from[at + key] ^ from[key];
		for (int shift = 0; shift < 64 && differing >> shift; shift += 11, std::swap(from, to)) {
			auto digit = [&](Int at) { return Bits(from[at + key] ^ LLONG_MIN) >> shift & 2047; };
			Int places[2049] = {};
			for (Int at = 0; at < size; at += width) places[digit(at) + 1] += width;
			std::partial_sum(places, places + 2049, places);
			for (Int at = 0; at < size; at += width)
				for (Int word = 0, &place = places[digit(at)]; word < width; ++word) to[place++] = from[at + word];
		}
	}
	if (from != first) std::copy_n(from, size, first);
}

// A list that is never changed or freed.
Int constant_list(Int length, const std::vector<Int>& words) {
	open_heap();
	Int list = heap[HEAP_TOP] + 3, top = list + Int(words.size());
	if (top > heap[HEAP_END]) grow_heap(top);
	heap[list - 3] = 0, owners_of(list) = LLONG_MAX / 2, length_of(list) = length, heap[HEAP_TOP] = top;
	std::copy(words.begin(), words.end(), heap + list);
	return list;
}

// Text is a list of letters, or one letter alone.
constexpr Int letter(char32_t code) { return LETTERS + code; }

Int constant_text(std::u32string_view text) {
	std::vector<Int> letters;
	for (char32_t code : text) letters.push_back(letter(code));
	return constant_list(Int(letters.size()), letters);
}

void append_utf8(std::string& out, Int letter) {
	Int code = letter - LETTERS, more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
	out += char(more ? 0xff80 >> more | code >> 6 * more : code);
	while (more--) out += char(0x80 | (code >> 6 * more & 63));
}

std::string spelling(Int text) {
	std::string out;
	if (text < 0) append_utf8(out, text);
	for (Int at = 0; text > 0 && at < length_of(text); ++at) append_utf8(out, heap[text + at]);
	return out;
}

// Takes the first letter off some UTF-8.
inline Int take_letter(std::string_view& text) {
	Int code = text[0] & 255, more = (code >= 0xc0) + (code >= 0xe0) + (code >= 0xf0);
	if (more) code &= 63 >> more;
	for (text.remove_prefix(1); more-- && !text.empty(); text.remove_prefix(1)) code = code << 6 | (text[0] & 63);
	return letter(char32_t(code));
}

// Text on its way to the rules.
static std::vector<Int> offered;

Int offer(std::string_view text) {
	for (offered.clear(); !text.empty();) offered.push_back(take_letter(text));
	return 1;
}

inline Int offered_length() { return Int(offered.size()); }

inline Int offered_letter(Int at) { return offered[at]; }

// What the case has printed so far.
static std::string printout;

void print(Int letters) {
	for (Int at = 0; at < length_of(letters); ++at) append_utf8(printout, heap[letters + at]);
	printout += '\n';
}

void flush_printout() {
	std::fwrite(printout.data(), 1, printout.size(), stdout);
	printout.clear();
}
