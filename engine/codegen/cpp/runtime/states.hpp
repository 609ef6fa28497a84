// Where each variable lies. One more counts the moves, if a limit needs that.
static int offsets[VARIABLES + 1], widths[VARIABLES + 1];

inline Int offset_of(Int variable) { return offsets[variable]; }

void declare_variable(Int variable, Int bits) {
	if (bits > 1 << 20) stop("a state takes too many bits");
	widths[variable] = int(bits);
}

State clear_bits(State state, Int at, Int bits) {
	for (; bits > 0; at += 62, bits -= 62) state = put_bits(state, at, std::min<Int>(bits, 62), 0);
	return state;
}

// It is 0 where states are numbered as they are met.
static State possible_states;

// The first variable of `order` gets the lowest bits.
void lay_out(const std::vector<int>& order) {
	int bits = 0;
	for (int variable : order) offsets[variable] = std::exchange(bits, bits + widths[variable]);
	possible_states = begin_states(bits);
}

// Interchangeable members of a variable, by where they lie in it.
struct Group {
	Int variable, first, bits;
	std::vector<Int> members;
};

static std::vector<Group> groups;

// `first` is the index of the first member that this one can stand for.
void declare_member(Int variable, Int first, Int index, Int bits) {
	if (first == index) groups.push_back({variable, first, bits, {}});
	for (Group& group : groups)
		if (group.variable == variable && group.first == first) group.members.push_back(index * bits);
}

// Swaps two members if the later is the less.
inline bool put_in_order(State& draft, Int a, Int b, Int bits) {
	bool is_swapped = false;
	for (; bits > 0; a += 62, b += 62, bits -= 62) {
		Int part = std::min<Int>(bits, 62), ours = get_bits(draft, a, part), theirs = get_bits(draft, b, part);
		if (!is_swapped && ours < theirs) break;
		if ((is_swapped |= ours > theirs)) draft = put_bits(put_bits(draft, a, part, theirs), b, part, ours);
	}
	return is_swapped;
}

State sort_members(State draft) {
	for (const auto& [variable, first, bits, members] : groups)
		for (size_t next = 1, base = offsets[variable]; next < members.size(); ++next)
			for (size_t at = next; at && put_in_order(draft, base + members[at - 1], base + members[at], bits);) --at;
	return draft;
}

// One way for a move to turn out.
struct Edge {
	State to;
	Int cost, gain = 0, share = 1, whole = 1, choice = 0;
};

// Set while moves are played again for their labels.
static bool is_labelling;

static std::string last_label;

inline Int wants_label() { return is_labelling; }

void set_label(Int text) { last_label = spelling(text); }

// The moves made so far, for rules with a clock.
static Int clock_time;

inline Int read_clock() { return clock_time; }

// Whether a state holds the running total that is to be made best. Otherwise a move gains what it adds to that.
static bool is_total_kept;

inline Int keeps_total() { return is_total_kept; }
