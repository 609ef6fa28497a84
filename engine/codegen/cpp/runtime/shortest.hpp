// Takes note of a state and its least cost. It says whether a search in order of cost can end.
inline bool note_state(State state, Int cost) {
	++answer.states;
	if (LISTS_STATES) answer.reached.emplace_back(state, cost);
	if (!is_goal(state)) return false;
	Int value = objective(state);
	if (!answer.is_solved || (MAXIMIZES ? value > answer.best : value < answer.best))
		answer.is_solved = true, answer.best = value, answer.cost = LLONG_MAX, answer.goals = 0;
	if (value == answer.best && (++answer.goals, cost < answer.cost)) answer.cost = cost, answer.end = state;
	return !VISITS_ALL;
}

// It keeps two layers, or all of them for a path.
void search_breadth_first() {
	StateSet seen;
	std::vector<State> queue;
	std::vector<unsigned> parents;
	size_t size = 0, next = 0, noted = 0, end = 0;
	// Whether a state is new is hard to foretell, so no branch depends on that.
	auto arrive = [&](State state, size_t parent) {
		if (size == queue.size()) queue.resize(size + 256), parents.resize(WANTS_PATH ? size + 256 : 0);
		queue[size] = state;
		if (WANTS_PATH) parents[size] = unsigned(parent);
		size += seen.insert(state);
	};
	auto is_over = [&](Int depth) {
		for (clock_time = depth; noted < size; ++noted) {
			bool ends = note_state(queue[noted], depth * STEP_COST);
			if (WANTS_PATH && answer.end == queue[noted]) end = noted + 1;
			if (ends) return true;
		}
		return false;
	};
	// An error past the first goal does not count.
	auto expand_until = [&](size_t last, Int depth) {
		try {
			for (clock_time = depth; next < last;)
				if (State from = queue[next++]; !is_end_of_play(from))
					each_move(from, [&](const Edge& edge) { finish_soon(with_members_sorted(edge.to), next, arrive); });
		} catch (const Failure&) {
			if (finish_waiting(arrive); is_over(depth + 1)) return true;
			throw;
		}
		finish_waiting(arrive);
		return is_over(depth + 1);
	};
	for (const Start& start : starts) arrive(start.state, 0);
	bool has_ended = is_over(0);
	for (Int depth = 0; !has_ended && next < size && may_move(depth * STEP_COST); ++depth) {
		if (!WANTS_PATH && next)
			std::copy(&queue[next], queue.data() + size, &queue[0]), noted = size -= next, next = 0;
		for (size_t layer_end = size; !has_ended && next < layer_end;)
			has_ended = expand_until(std::min(next + 64, layer_end), depth);
	}
	std::vector<State> back;
	for (; end; end = parents[end - 1]) back.push_back(queue[end - 1]);
	follow_if_wanted({back.rbegin(), back.rend()});
}

// Dijkstra's search, or A* with a hint. `costs` has each cost plus one. `settle` says whether to go on from a state,
// and may set `is_over`. `relax` sees each edge that is as good as any so far.
template <class Settle, class Relax>
void search_cheapest_first(Table<Int>& costs, Settle settle, Relax relax) {
	using Entry = std::pair<Int, State>;
	std::priority_queue<Entry, std::vector<Entry>, std::greater<Entry>> queue;
	auto arrive = [&](State from, State to, Int cost) {
		Int& known = costs[to];
		if (known && known <= cost) return;
		bool is_better = std::exchange(known, cost + 1) != cost + 1;
		relax(from, to, is_better);
		if (Int rest = is_better ? lower_bound_of(to) : NONE; rest != NONE) queue.emplace(add(cost, rest), to);
	};
	for (const Start& start : starts) arrive(-1 - start.index, start.state, 0);
	for (bool is_over = false; !is_over && !queue.empty();) {
		State state = queue.top().second;
		Int cost = queue.top().first - lower_bound_of(state);
		queue.pop();
		if (costs[state] != cost + 1 || !settle(state, cost, is_over) || is_over || !may_move(cost)) continue;
		each_successor(state, [&](const Edge& edge) { arrive(state, edge.to, add(add(cost, 1), edge.cost) - 1); });
	}
}

void search_by_cost() {
	Table<Int> costs;
	Table<State> parents;
	StateSet noted;
	auto settle = [&](State state, Int cost, bool& is_over) {
		if (!COUNTS_MOVES || noted.insert(with_moves_made(state, 0))) is_over = note_state(state, cost);
		return true;
	};
	search_cheapest_first(costs, settle, [&](State from, State to, bool is_better) {
		if (WANTS_PATH && is_better) parents[to] = std::max<State>(from + 1, 0);
	});
	if (WANTS_PATH) follow_if_wanted(way_to(answer.end, parents));
}

// Finds an order of the variables in which some sampled moves all lead on, and lays the states out so. It gives the
// bits to turn over for the variables that fall, or -1.
Int find_sweep_order() {
	if (!possible_states || possible_states > 1 << 30) return -1;
	std::vector<std::pair<State, State>> sample;
	std::vector<State> pending;
	StateSet seen;
	for (size_t at = 0; at < starts.size() && at < 16; ++at) pending.push_back(starts[at].state);
	for (int round = 0; round < 256 && sample.size() < 1 << 14; ++round) {
		if (pending.empty()) return -1;
		std::swap(pending[size_t(round) * 7919 % pending.size()], pending.back());
		State from = pending.back();
		pending.pop_back();
		each_successor(from, [&](const Edge& edge) {
			sample.emplace_back(from, edge.to);
			if (seen.insert(edge.to)) pending.push_back(edge.to);
		});
	}
	std::vector<int> order(VARIABLES + 1), falling;
	std::iota(order.begin(), order.end(), 0);
	auto change = [](std::pair<State, State> edge, int own) {
		return get_bits(edge.second, offsets[own], widths[own]) - get_bits(edge.first, offsets[own], widths[own]);
	};
	for (auto open = order.end(); !sample.empty(); --open) {
		auto best = open;
		Int most = 0;
		for (auto own = order.begin(); own != open; ++own) {
			Int rises = 0, falls = 0;
			for (auto edge : sample) rises += change(edge, *own) > 0, falls += change(edge, *own) < 0;
			if (!(rises && falls) && rises + falls > std::abs(most)) most = rises - falls, best = own;
		}
		if (best == open) return -1;
		if (most < 0) falling.push_back(*best);
		sample.erase(
			std::remove_if(sample.begin(), sample.end(), [&](auto edge) { return change(edge, *best); }), sample.end());
		std::rotate(best, best + 1, open);
	}
	find_starts(order);
	Int flip = 0;
	for (int variable : falling) flip |= Int(ones(widths[variable]) << offsets[variable]);
	return flip;
}

// Visits the states in the order of their bits, with no queue, and keeps only those ahead. An entry's `cost` is 0 until
// it is reached, and then one more than the true one. `visit` says whether to go on from a state. It gives up if a move
// leads back, or meets an error that another search might not.
template <class Entry, class Visit>
bool sweep_states(Visit visit) try {
	Int flip = find_sweep_order();
	if (flip < 0) return false;
	Table<Entry> ahead(0);
	for (const Start& start : starts) ahead[start.state ^ flip].take(Entry::at_start(start.index), {start.state, 0});
	return ahead.drain([&](Int key, const Entry& entry) {
		if (!entry.cost || !visit(key ^ flip, entry) || !may_move(entry.cost - 1)) return true;
		bool leads_on = true;
		each_successor(key ^ flip, [&](const Edge& edge) {
			if ((leads_on &= (edge.to ^ flip) > key)) ahead[edge.to ^ flip].take(entry, edge);
		});
		return leads_on;
	});
} catch (const Failure&) {
	return false;
}

// The least cost of a state, and the ways that have it.
template <class Ways>
struct Cheapest : Ways {
	std::conditional_t<STEP_COST == 1, unsigned, Int> cost = 0;
	static Cheapest at_start(Int index) { return {Ways::of_start(index), 1}; }
	void take(const Cheapest& from, const Edge& edge) {
		Int own = add(from.cost, edge.cost);
		if (own == cost)
			*this += from;
		else if (!cost || own < cost)
			*this = from, cost = decltype(cost)(own);
	}
};

struct NoWays {
	static NoWays of_start(Int) { return {}; }
	void operator+=(NoWays) {}
};

void sweep_or_search() {
	auto visit = [](State state, Cheapest<NoWays> own) {
		return (VISITS_ALL || !answer.is_solved || own.cost <= answer.cost) && !note_state(state, own.cost - 1);
	};
	if (!sweep_states<Cheapest<NoWays>>(visit)) answer = Answer(), search_by_cost();
}
