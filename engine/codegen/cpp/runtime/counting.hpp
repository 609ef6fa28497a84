static Bits ways_modulus;

template <class Number>
struct Remainder {
	Number value = 0;
	static Remainder of_start(Int) { return {Number(1 % ways_modulus)}; }
	void operator+=(const Remainder& other) {
		Bits sum = Bits(value) + other.value;
		value = Number(sum >= ways_modulus ? sum - ways_modulus : sum);
	}
	std::string digits() const { return std::to_string(value); }
};

// Eighteen decimal digits to a word, the lowest first.
struct BigCount {
	static constexpr Bits BASE = 1000000000000000000;
	Bits low = 0;
	std::vector<Bits> high;
	static BigCount of_start(Int) { return {1, {}}; }
	void operator+=(const BigCount& other) {
		Bits carry = (low += other.low) / BASE;
		low -= carry * BASE;
		for (size_t at = 0; carry || at < other.high.size(); ++at) {
			if (at == high.size()) high.push_back(0);
			carry = (high[at] += carry + (at < other.high.size() ? other.high[at] : 0)) / BASE;
			high[at] -= carry * BASE;
		}
	}
	std::string digits() const {
		std::string text;
		for (size_t at = high.size(); at--;) text += std::to_string(BASE + high[at]).substr(1);
		text += std::to_string(BASE + low).substr(1);
		return text.substr(std::min(text.find_first_not_of('0'), text.size() - 1));
	}
};

// The cheapest paths to each state. They are added up once all the edges that end them are known, in an order in which
// a state comes after those before it. One that is never ready lies past a cycle of free moves.
template <class Ways>
struct CheapestWays {
	struct Entry {
		Ways ways;
		Int waiting = 0, origin = 0;
		bool is_open = false;
	};
	Table<Int> costs;
	Table<Entry> entries;
	// `settle` is as for the search. With `stops_at_ties`, no move goes on from where two starts meet.
	template <class Settle>
	CheapestWays(Settle settle, bool stops_at_ties) {
		auto open = [&](State state, Int cost, bool& is_over) {
			bool goes_on = settle(state, cost, is_over) && !is_over && !(stops_at_ties && !entries[state].origin);
			return entries[state].is_open = goes_on && may_move(cost);
		};
		search_cheapest_first(costs, open, [&](State from, State to, bool is_better) {
			Int origin = from < 0 ? from : entries[from].origin;
			Entry& entry = entries[to];
			entry.waiting = is_better ? 1 : entry.waiting + 1;
			entry.origin = is_better || entry.origin == origin ? origin : 0;
		});
		std::vector<State> ready;
		auto arrive = [&](State state, const Ways& ways) {
			Entry& entry = entries[state];
			entry.ways += ways;
			if (!--entry.waiting && entry.is_open) ready.push_back(state);
		};
		for (const Start& start : starts) arrive(start.state, Ways::of_start(start.index));
		while (!ready.empty()) {
			State state = ready.back();
			ready.pop_back();
			Int cost = costs[state];
			Ways ways = entries[state].ways;
			each_successor(state, [&](const Edge& edge) {
				if (costs[edge.to] == cost + edge.cost) arrive(edge.to, ways);
			});
		}
	}
};

// A solution ends at the first goal that it meets. With an objective, the goals are those of the best value.
template <class Ways>
void count_solutions() {
	if (HAS_OBJECTIVE && !answer.is_solved) return;
	Int least = LLONG_MAX;
	Ways total;
	auto is_end = [](State state) { return is_goal(state) && (!HAS_OBJECTIVE || objective(state) == answer.best); };
	auto visit = [&](State state, const Cheapest<Ways>& ways) {
		Int cost = ways.cost - 1;
		if (cost > least || !is_end(state)) return cost <= least;
		if (cost < least) least = cost, total = Ways();
		return total += ways, false;
	};
	bool is_infinite = false;
	if (WANTS_PATH || LISTS_STATES || !sweep_states<Cheapest<Ways>>(visit)) {
		std::vector<State> ends;
		least = LLONG_MAX, total = Ways();
		auto settle = [&](State state, Int cost, bool& is_over) {
			if (!(is_over = cost > least) && is_end(state)) return least = cost, ends.push_back(state), false;
			return true;
		};
		CheapestWays<Ways> found(settle, false);
		for (State end : ends) total += found.entries[end].ways, is_infinite |= found.entries[end].waiting > 0;
	}
	answer.solutions = is_infinite ? "infinite" : total.digits();
	if (least < LLONG_MAX) answer.is_solved = true, answer.cost = least;
}

struct Arrivals {
	BigCount ways;
	std::vector<Int> starts;
	static Arrivals of_start(Int index) { return {BigCount::of_start(index), {index}}; }
	void operator+=(const Arrivals& other) {
		ways += other.ways;
		std::vector<Int> both;
		std::set_union(
			starts.begin(), starts.end(), other.starts.begin(), other.starts.end(), std::back_inserter(both));
		starts = both;
	}
};

static std::unique_ptr<CheapestWays<Arrivals>> arrivals;

void survey_arrivals(bool stops_at_ties) {
	answer.states = 0, answer.reached.clear();
	auto settle = [](State state, Int cost, bool&) {
		return ++answer.states, answer.reached.emplace_back(state, cost), true;
	};
	arrivals = std::make_unique<CheapestWays<Arrivals>>(settle, stops_at_ties);
}

void offer_ways(State state) {
	offer(arrivals->entries[state].waiting ? "infinite" : arrivals->entries[state].ways.ways.digits());
}

// It gives -1 past the last.
Int first_starts(State state, Int at) {
	if (arrivals->entries[state].waiting) stop("a cycle of free moves hides where a path began");
	const std::vector<Int>& all = arrivals->entries[state].ways.starts;
	return at < Int(all.size()) ? all[at] : -1;
}
