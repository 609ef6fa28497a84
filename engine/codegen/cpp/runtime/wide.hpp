// The bits of all variables, end to end. Where those pass one word, it is the number of a state in `state_pool`.
using State = Int;

// The words of such a wide state, or else 0.
static size_t state_words;

// So many are kept, and the next is being made.
static State wide_states;

static Bits* state_pool;

// An open hash table. An entry has a part of the hash, above a state's number plus one.
static std::vector<Bits> state_numbers;

Int get_wide(State state, Int at, Int bits) {
	const Bits* word = state_pool + state * state_words + at / 64;
	return bits ? Int((word[0] >> at % 64 | (at % 64 + bits > 64 ? word[1] << (64 - at % 64) : 0)) & ones(bits)) : 0;
}

void put_wide(State state, Int at, Int bits, Bits code) {
	Bits* word = state_pool + state * state_words + at / 64;
	if (bits) word[0] = (word[0] & ~(ones(bits) << at % 64)) | code << at % 64;
	if (at % 64 + bits > 64) word[1] = (word[1] & ~ones(at % 64 + bits - 64)) | code >> (64 - at % 64);
}

inline Int get_bits(State state, Int at, Int bits) {
	return state_words ? get_wide(state, at, bits) : state >> at & ((Int(1) << bits) - 1);
}

inline State put_bits(State state, Int at, Int bits, Int code) {
	if (state_words) return put_wide(state, at, bits, code), state;
	return (state & ~(((Int(1) << bits) - 1) << at)) | code << at;
}

// A copy to be changed, which `finish` makes a state again.
inline State draft_of(State state) {
	if (!state_words) return state;
	std::copy_n(&state_pool[state * state_words], state_words, &state_pool[wide_states * state_words]);
	return wide_states;
}

// The entry of the table where a wide state is, or belongs.
Bits& entry_of(State state, Bits& hash) {
	const Bits* own = &state_pool[state * state_words];
	hash = 0;
	for (size_t at = 0; at < state_words; ++at) hash = (hash ^ hash >> 29 ^ own[at]) * 0x9e3779b97f4a7c15;
	hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15 >> 32 << 32;
	for (size_t at = hash >> 32;; ++at) {
		Bits& entry = state_numbers[at & (state_numbers.size() - 1)];
		if (!entry) return entry;
		if ((entry ^ hash) >> 32 == 0 &&
			std::equal(own, own + state_words, &state_pool[(entry - hash - 1) * state_words]))
			return entry;
	}
}

void make_room_for_states(size_t size) {
	state_numbers = std::vector<Bits>();
	state_pool = static_cast<Bits*>(std::realloc(state_pool, size * state_words * sizeof(Bits)));
	if (!state_pool) throw std::bad_alloc();
	state_numbers.resize(size);
}

State intern_draft() {
	Bits hash, &entry = entry_of(wide_states, hash);
	if (entry) return State(entry - hash - 1);
	entry = hash + ++wide_states;
	if (size_t size = state_numbers.size(); size_t(wide_states) > size / 4 * 3) {
		make_room_for_states(2 * size);
		for (State state = 0; state < wide_states; ++state) {
			Bits& free = entry_of(state, hash);
			free = hash + state + 1;
		}
	}
	return wide_states - 1;
}

inline State finish(State draft) { return state_words ? intern_draft() : draft; }

// State 0 has no bit set. It gives the number of possible states, or 0 if they are wide.
State begin_states(int bits) {
	state_words = bits > NARROW_BITS ? (bits + 63) / 64 : 0, wide_states = 0;
	if (!state_words) return State(1) << bits;
	make_room_for_states(16);
	std::fill_n(state_pool, state_words, 0);
	return intern_draft();
}
