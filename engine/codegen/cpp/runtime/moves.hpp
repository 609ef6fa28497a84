// The spec's `limit`.
static Int most_moves;

inline bool may_move(Int cost) { return !HAS_LIMIT || COUNTS_MOVES || cost / std::max<Int>(STEP_COST, 1) < most_moves; }

inline State with_moves_made(State state, Int count) {
	return COUNTS_MOVES ? finish(put_bits(draft_of(state), offsets[VARIABLES], widths[VARIABLES], count)) : state;
}

// As searches keep it.
inline State canonical(State draft) { return finish(with_members_sorted(draft)); }

inline bool is_end_of_play(State state) { return (HAS_CHANCE && is_goal(state)) || is_dead(state); }

// A move that changes nothing is no move.
template <class Visit>
inline void each_successor(State from, Visit visit) {
	Int made = COUNTS_MOVES ? get_bits(from, offsets[VARIABLES], widths[VARIABLES]) : 0;
	if ((COUNTS_MOVES && made == most_moves) || is_end_of_play(from)) return;
	each_move(from, [&](Edge edge) {
		edge.to = canonical(edge.to);
		if (edge.to == from && !edge.gain && edge.share == edge.whole) return;
		edge.to = with_moves_made(edge.to, made + 1);
		visit(edge);
	});
}

// The moves with their labels, each to a state whose members are in the order of the input.
std::vector<std::pair<Edge, std::string>> labelled_moves(State from) {
	std::vector<std::pair<Edge, std::string>> all;
	is_labelling = true;
	each_move(from, [&](Edge edge) {
		edge.to = finish(edge.to);
		if (edge.to != from || edge.gain) all.emplace_back(edge, last_label);
	});
	is_labelling = false;
	return all;
}

// Plays the moves of `start after`.
State after_opening(State state) {
	for (Int at = 0; at < opening_length(); ++at) {
		std::string wanted = spelling(opening_label(at));
		State next = -1;
		for (const auto& [edge, label] : labelled_moves(state)) {
			if (label == wanted && next >= 0 && next != edge.to) stop("two different moves have one label");
			if (label == wanted) next = edge.to;
		}
		if (next < 0) stop("move " + std::to_string(at + 1) + " before the start is not legal");
		state = next;
	}
	return state;
}

struct Start {
	State state, as_given;
	Int index;
};

static std::vector<Start> starts;

void find_starts(const std::vector<int>& order) {
	lay_out(order);
	starts.clear();
	for (Int index = 0; index < start_count(); ++index) {
		State state = start_draft(index);
		if (state < 0) continue;
		state = played_to_start(finish(state));
		if (!is_hopeless(state)) starts.push_back({canonical(draft_of(state)), state, index});
	}
}

void begin_search() {
	answer = Answer();
	std::vector<int> order(VARIABLES + 1);
	std::iota(order.begin(), order.end(), 0);
	forget_members();
	prepare_states();
	most_moves = move_limit();
	widths[VARIABLES] = COUNTS_MOVES ? int(bits_for(most_moves)) : 0;
	// States that differ only in a few small variables then lie side by side.
	int* widest = std::max_element(widths, widths + VARIABLES + 1);
	if (std::accumulate(widths, widths + VARIABLES + 1, -*widest) <= 6) std::swap(order[widest - widths], order.back());
	find_starts(order);
}

// Plays a solution again, for its labels. Of moves between the same two states, `is_better` picks one.
template <class IsBetter>
void follow(const std::vector<State>& states, IsBetter is_better) {
	const Start& start = *std::find_if(starts.begin(), starts.end(), [&](Start own) { return own.state == states[0]; });
	answer.start = start.index;
	answer.path = {{start.as_given, 0, ""}};
	for (size_t at = 1; at < states.size(); ++at) {
		std::pair<Edge, std::string> best = {{-1, 0}, ""};
		State wanted = with_moves_made(states[at], 0);
		for (auto& own : labelled_moves(answer.path.back().state))
			if (canonical(draft_of(own.first.to)) == wanted &&
				(best.first.to < 0 || is_better(at, own.first, best.first)))
				best = own;
		answer.path.push_back({best.first.to, answer.path.back().cost + best.first.cost, best.second});
	}
}

inline bool is_cheaper(size_t, const Edge& a, const Edge& b) { return a.cost < b.cost; }

// The way to a state, where each has its parent plus one.
std::vector<State> way_to(State end, Table<State>& parents) {
	std::vector<State> states;
	for (State state = end; state >= 0; state = parents[state] - 1) states.push_back(state);
	return {states.rbegin(), states.rend()};
}
