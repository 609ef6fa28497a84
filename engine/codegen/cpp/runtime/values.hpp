// Appends the moves. With dice, a choice that can neither change nor gain anything is left out.
void append_moves(State from, std::vector<Edge>& edges) {
	size_t first = edges.size();
	each_successor(from, [&](const Edge& edge) { edges.push_back(edge); });
	if (!HAS_CHANCE) return;
	size_t kept = first;
	for (size_t at = first, end = at; at < edges.size(); at = end) {
		bool is_idle = true;
		for (; end < edges.size() && edges[end].choice == edges[at].choice; ++end)
			is_idle &= edges[end].to == from && !edges[end].gain;
		while (!is_idle && at < end) edges[kept++] = edges[at++];
	}
	edges.resize(kept);
}

// States that all lead to each other, with their moves.
struct Component {
	std::vector<State> states;
	std::vector<std::vector<Edge>> moves;
};

// Works out each state's value from those that it leads to, depth first, by Tarjan's strong components. A `Tally` takes
// in the moves of one state, and its `solve` settles a component that has a cycle.
template <class Tally>
class Values {
	using Value = typename Tally::Value;
	// A mark is 0 for a state not met, and its place in `open` plus one until it is settled.
	struct Entry {
		Value value;
		int mark;
	};
	struct Frame {
		State state;
		size_t first, next;
		int place, lowest;
		bool has_cycle;
		Tally tally;
	};
	Table<Entry> entries;
	std::vector<Edge> edges;
	std::vector<Frame> frames;
	std::vector<State> open;
	int changes = 0;
	void enter(State state) {
		open.push_back(state);
		int place = entries[state].mark = int(open.size());
		size_t first = edges.size();
		append_moves(state, edges);
		frames.push_back({state, first, first, place, place, false, Tally(state, edges.size() > first)});
	}
	void leave() {
		Frame frame = frames.back();
		frames.pop_back();
		edges.resize(frame.first);
		if (!frame.has_cycle) return open.pop_back(), set(frame.state, frame.tally.result());
		entries[frame.state].mark = frame.lowest;
		if (frame.lowest < frame.place) return;
		Component component{{open.rbegin(), open.rend() - (frame.place - 1)}, {}};
		open.resize(frame.place - 1);
		for (State state : component.states) append_moves(state, component.moves.emplace_back());
		Tally::solve(component, *this);
	}
public:
	void set(State state, Value value) { entries[state] = {value, changes -= changes > INT_MIN}; }
	bool was_settled_before(State a, State b) {
		int mark = entries[a].mark;
		return mark > entries[b].mark;
	}
	Value of(State root) {
		if (const Entry& entry = entries[root]; entry.mark < 0) return entry.value;
		for (enter(root); !frames.empty();) {
			Frame& top = frames.back();
			if (top.next == edges.size() || (!top.has_cycle && top.tally.is_decided())) {
				leave();
			} else if (Entry entry = entries[edges[top.next].to]; !entry.mark) {
				enter(edges[top.next].to);
			} else if (entry.mark < 0) {
				top.tally.take(edges[top.next++], entry.value);
			} else {
				top.lowest = std::min(top.lowest, entry.mark), top.has_cycle = true, ++top.next;
			}
		}
		return entries[root].value;
	}
	// Values each state again from the others, and says whether any changed.
	bool improve(const Component& component) {
		bool has_changed = false;
		for (size_t at = 0; at < component.states.size(); ++at) {
			Tally tally(component.states[at], true);
			for (const Edge& edge : component.moves[at]) tally.take(edge, entries[edge.to].value);
			if (Value value = tally.result(); Tally::differs(value, entries[component.states[at]].value))
				set(component.states[at], value), has_changed = true;
		}
		return has_changed;
	}
};

// What a position is worth to the first player. A win is worth less for each move that it takes, if a line is wanted.
struct Minimax {
	using Value = std::conditional_t<IS_SCORED, Int, int>;
	static constexpr Int WIN = IS_SCORED ? 1 : 1 << 30;
	bool maximizes;
	Int best;
	Minimax(State state, bool has_moves)
		: maximizes(is_first_to_move(state)),
		  best(!has_moves  ? objective(state) * WIN
			   : maximizes ? LLONG_MIN
						   : LLONG_MAX) {}
	static Int earlier(Int value) { return IS_SCORED || !WANTS_PATH ? value : value - (value > 0) + (value < 0); }
	void take(const Edge&, Int value) {
		best = maximizes ? std::max(best, earlier(value)) : std::min(best, earlier(value));
	}
	bool is_decided() const { return !IS_SCORED && best == (maximizes ? WIN : -WIN); }
	Value result() const { return Value(best); }
	static bool differs(Int a, Int b) { return a != b; }
	// Play that never ends is worth 0.
	static void solve(const Component& component, Values<Minimax>& values) {
		for (State state : component.states) values.set(state, 0);
		while (values.improve(component)) continue;
	}
};

static std::unique_ptr<Values<Minimax>> positions;

Int result_of_game(State state) {
	Int value = positions->of(state);
	return IS_SCORED ? value : (value > 0) - (value < 0);
}

void play_game() {
	if (starts.empty()) stop("the game cannot begin");
	positions = std::make_unique<Values<Minimax>>();
	answer.is_solved = true, answer.best = result_of_game(starts[0].state), answer.cost = NONE;
}

// Each takes the first move that keeps the value. If that stalls a game that is not drawn, they must also make
// progress.
void find_best_line() {
	for (bool hurries : {false, true}) {
		std::vector<State> states = {starts[0].state};
		StateSet met;
		bool has_ended = false;
		while (!has_ended && met.insert(states.back())) {
			State from = states.back();
			std::vector<Edge> edges;
			append_moves(from, edges);
			auto best = std::find_if(edges.begin(), edges.end(), [&](const Edge& edge) {
				return Minimax::earlier(positions->of(edge.to)) == positions->of(from) &&
					   (!hurries || positions->was_settled_before(edge.to, from));
			});
			if (!(has_ended = best == edges.end())) states.push_back(best->to);
		}
		if (!has_ended && answer.best != 0) continue;
		follow(states, is_cheaper);
		answer.cost = has_ended ? answer.path.back().cost : NONE;
		return;
	}
}

// The gain of the best way on, and the least cost of such a way.
struct Total {
	static constexpr Int NO_WAY = -1, UNBOUNDED = -2;
	Int gain, cost;
	bool operator==(const Total& other) const { return gain == other.gain && cost == other.cost; }
};

// A way is judged by its gain less this ratio of its cost.
static Total ratio;

struct BestTotal {
	using Value = Total;
	bool is_first;
	Total best;
	BestTotal(State state, bool has_moves)
		: is_first(is_first_to_move(state)), best{0, (IS_GAME ? !has_moves : is_goal(state)) ? 0 : Total::NO_WAY} {}
	static Int merit(Total own) {
		return SEEKS_RATIO ? subtract(multiply(own.gain, ratio.cost), multiply(own.cost, ratio.gain)) : own.gain;
	}
	bool is_better(Total a, Total b) const {
		if (a.cost < 0 || b.cost < 0)
			return a.cost != b.cost && (a.cost == Total::UNBOUNDED || b.cost == Total::NO_WAY);
		return merit(a) == merit(b) ? a.cost < b.cost : (merit(a) > merit(b)) == (MAXIMIZES == is_first);
	}
	Total through(const Edge& edge, Total next) const {
		return next.cost < 0
				   ? next
				   : Total{add(next.gain, is_first || HAS_TOTAL ? edge.gain : -edge.gain), add(next.cost, edge.cost)};
	}
	void take(const Edge& edge, Total next) {
		if (next = through(edge, next); is_better(next, best)) best = next;
	}
	bool is_decided() const { return false; }
	Total result() const { return best; }
	static bool differs(Total a, Total b) { return !(a == b); }
	// By the method of Bellman and Ford.
	static void solve(const Component& component, Values<BestTotal>& values) {
		if (IS_GAME || SEEKS_RATIO) stop("the moves must never lead back to a state");
		for (State state : component.states) values.set(state, {0, Total::NO_WAY});
		for (size_t round = 0; round <= component.states.size(); ++round)
			if (!values.improve(component)) return;
		for (State state : component.states) values.set(state, {0, Total::UNBOUNDED});
	}
};

static std::unique_ptr<Values<BestTotal>> totals;

Int total_gain(State state) { return totals->of(state).cost < 0 ? NONE : totals->of(state).gain; }

// It leaves the best start in `answer.end`.
void find_best_total() {
	totals = std::make_unique<Values<BestTotal>>();
	Total best = {0, Total::NO_WAY};
	for (const Start& start : starts)
		if (Total own = totals->of(start.state); BestTotal(start.state, true).is_better(own, best))
			best = own, answer.end = start.state;
	answer.is_solved = best.cost != Total::NO_WAY, answer.is_unbounded = best.cost == Total::UNBOUNDED;
	answer.best = best.cost < 0 ? NONE : best.gain, answer.cost = best.cost < 0 ? NONE : best.cost;
}

// For a sweep: the best gain on the way to a state, and the least cost of that.
struct Richest {
	Int gain, cost;
	static Richest at_start(Int) { return {0, 1}; }
	void take(const Richest& from, const Edge& edge) {
		Richest own = {add(from.gain, edge.gain), add(from.cost, edge.cost)};
		if (!cost || (own.gain == gain ? own.cost < cost : (own.gain > gain) == MAXIMIZES)) *this = own;
	}
};

void sweep_or_find_best_total() {
	Richest best = {0, 0};
	auto visit = [&](State state, const Richest& own) {
		if (is_goal(state)) best.take(own, {state, 0});
		return true;
	};
	if (!sweep_states<Richest>(visit)) return find_best_total();
	if (best.cost) answer.is_solved = true, answer.best = best.gain, answer.cost = best.cost - 1;
}

// States that differ only in a running total are worth the same from there on, unless moves go round a cycle.
bool solve_without_total(void (*find_gain)()) try {
	is_total_kept = false;
	begin_search();
	find_gain();
	if (answer.best != NONE) answer.best = add(answer.best, initial_total());
	if (IS_GAME) answer.cost = NONE;
	return !answer.is_unbounded && !starts.empty();
} catch (const Failure&) {
	return false;
}

// By Dinkelbach's method: each round finds the way that most exceeds the ratio of the last. The first finds the
// dearest.
void find_best_ratio() {
	ratio = {MAXIMIZES ? -1 : 1, 0};
	for (find_best_total(); answer.is_solved;) {
		if (answer.cost == 0) stop("the best way costs nothing, so it has no ratio");
		Answer before = answer;
		auto values_before = std::move(totals);
		ratio = {answer.best, answer.cost};
		find_best_total();
		if (BestTotal::merit({answer.best, answer.cost}) != 0) continue;
		if (answer.cost == 0) answer = before, totals = std::move(values_before);
		return;
	}
}

// A best way with the fewest moves.
void find_best_way() {
	if (answer.cost == NONE) return;
	Table<State> parents;
	StateSet seen;
	std::vector<State> queue = {answer.end};
	seen.insert(answer.end);
	auto is_best = [](State from, State to, const Edge& edge) {
		Total next = totals->of(to);
		return BestTotal(from, true).through(edge, next) == totals->of(from);
	};
	for (size_t next = 0;; ++next) {
		State from = queue[next];
		std::vector<Edge> edges;
		append_moves(from, edges);
		if (BestTotal(from, !edges.empty()).result() == totals->of(from)) {
			std::vector<State> way = way_to(from, parents);
			return follow(way, [&](size_t at, const Edge& a, const Edge& b) {
				return is_best(way[at - 1], way[at], a) && !is_best(way[at - 1], way[at], b);
			});
		}
		for (const Edge& edge : edges)
			if (is_best(from, edge.to, edge) && seen.insert(edge.to))
				parents[edge.to] = from + 1, queue.push_back(edge.to);
	}
}
