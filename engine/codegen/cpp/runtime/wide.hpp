// The bits of all variables, end to end. Where those pass one word, it is the number of a state in `state_pool`.
using State = Int;

// The words of such a wide state, or else 0.
static size_t state_words;

// So many are kept, and the next is being made.
static State wide_states;

static Bits* state_pool;

// An open hash table. An entry has a state's number plus one, and a part of its hash in the bits that are left.
static std::vector<unsigned> state_numbers;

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

inline Bits hash_of(const Bits* own) {
	Bits hash = 0;
	for (size_t at = 0; at < state_words; ++at) hash = (hash ^ hash >> 29 ^ own[at]) * 0x9e3779b97f4a7c15;
	return (hash ^ hash >> 32) * 0x9e3779b97f4a7c15;
}

// The entry of the table where a wide state is, or belongs.
unsigned& entry_of(State state, unsigned& tag) {
	const Bits* own = &state_pool[state * state_words];
	Bits hash = hash_of(own), mask = state_numbers.size() - 1;
	tag = unsigned((hash ^ hash >> 17) & ~mask);
	for (size_t at = hash >> 32;; ++at) {
		unsigned& entry = state_numbers[at & mask];
		if (!entry) return entry;
		if ((entry ^ tag) <= mask && std::equal(own, own + state_words, &state_pool[(entry - tag - 1) * state_words]))
			return entry;
	}
}

inline unsigned* first_entry(const Bits* own) {
	return &state_numbers[hash_of(own) >> 32 & (state_numbers.size() - 1)];
}

void make_room_for_states(size_t size) {
	state_numbers = std::vector<unsigned>();
	state_pool = static_cast<Bits*>(std::realloc(state_pool, (size / 4 * 3 + 2) * state_words * sizeof(Bits)));
	if (!state_pool || size > UINT_MAX) throw std::bad_alloc();
	state_numbers.resize(size);
}

State intern_draft() {
	unsigned tag, &entry = entry_of(wide_states, tag);
	if (entry) return State(entry - tag - 1);
	entry = tag + unsigned(++wide_states);
	if (size_t size = state_numbers.size(); size_t(wide_states) > size / 4 * 3) {
		make_room_for_states(2 * size);
		for (State state = 0; state < wide_states; ++state) {
			__builtin_prefetch(first_entry(&state_pool[std::min(state + 16, wide_states - 1) * state_words]));
			unsigned& free = entry_of(state, tag);
			free = tag + unsigned(state + 1);
		}
	}
	return wide_states - 1;
}

inline State finish(State draft) { return state_words ? intern_draft() : draft; }

// Wide drafts wait here, each with a note, while their entries are fetched from memory.
static std::vector<Bits> waiting_drafts;

template <class Take>
inline void finish_soon(State draft, size_t note, Take take) {
	if (!state_words) return take(draft, note);
	const Bits* own = &state_pool[draft * state_words];
	__builtin_prefetch(first_entry(own));
	waiting_drafts.insert(waiting_drafts.end(), own, own + state_words), waiting_drafts.push_back(note);
}

template <class Take>
void finish_waiting(Take take) {
	for (size_t at = 0; at < waiting_drafts.size(); at += state_words + 1) {
		std::copy_n(&waiting_drafts[at], state_words, &state_pool[wide_states * state_words]);
		take(intern_draft(), waiting_drafts[at + state_words]);
	}
	waiting_drafts.clear();
}

// State 0 has no bit set. It gives the number of possible states, or 0 if they are wide.
State begin_states(int bits) {
	state_words = bits > NARROW_BITS ? (bits + 63) / 64 : 0, wide_states = 0;
	if (!state_words) return State(1) << bits;
	make_room_for_states(16);
	std::fill_n(state_pool, state_words, 0);
	return intern_draft();
}
