inline Int reward_of(const Edge& edge, bool is_first) {
	return REWARD == Reward::cost ? edge.cost : is_first ? edge.gain : -edge.gain;
}

// What it is worth that play ends here. `NONE` stands for an infinite cost.
Int worth_of_ending(State state) {
	if (REWARD == Reward::success) return IS_GAME ? objective(state) > 0 : is_goal(state);
	return REWARD == Reward::objective ? objective(state) : REWARD == Reward::gain || is_goal(state) ? 0 : NONE;
}

std::unordered_map<State, size_t> places_in(const Component& component) {
	std::unordered_map<State, size_t> places;
	for (State state : component.states) places.emplace(state, places.size());
	return places;
}

bool has_no_choice(const Component& component) {
	return std::all_of(component.moves.begin(), component.moves.end(),
		[](const std::vector<Edge>& moves) { return moves[0].choice == moves.back().choice; });
}

// Gaussian elimination, with no subtraction, for a component that has a way out and no choice. It gives up after
// `steps`.
template <class Tally>
bool eliminate(const Component& component, Values<Tally>& values, Int steps) {
	using Number = typename Tally::Value;
	struct Row {
		std::map<size_t, Number> chances;
		Number reward{}, leaving{};
		std::vector<size_t> users;
	};
	std::vector<Row> rows(component.states.size());
	auto places = places_in(component);
	auto lead = [&](size_t from, size_t to, Number chance) {
		auto [entry, is_new] = rows[from].chances.emplace(to, Number{});
		entry->second = entry->second + chance;
		if (is_new) rows[to].users.push_back(from);
	};
	for (size_t at = 0; at < rows.size(); ++at) {
		for (const Edge& edge : component.moves[at]) {
			Number chance = Number(edge.share) / Number(edge.whole);
			Number reward = Number(reward_of(edge, is_first_to_move(component.states[at])));
			if (auto inside = places.find(edge.to); inside != places.end())
				lead(at, inside->second, chance);
			else
				reward = reward + values.of(edge.to), rows[at].leaving = rows[at].leaving + chance;
			rows[at].reward = rows[at].reward + chance * reward;
		}
	}
	for (size_t at = 0; at < rows.size(); ++at) {
		Row& row = rows[at];
		row.chances.erase(at);
		Number moving = row.leaving;
		for (const auto& entry : row.chances) moving = moving + entry.second;
		row.reward = row.reward / moving, row.leaving = row.leaving / moving;
		for (auto& entry : row.chances) entry.second = entry.second / moving;
		for (size_t user : row.users) {
			if (user <= at) continue;
			if ((steps -= Int(row.chances.size())) < 0) return false;
			Number weight = rows[user].chances.extract(at).mapped();
			rows[user].reward = rows[user].reward + weight * row.reward;
			rows[user].leaving = rows[user].leaving + weight * row.leaving;
			for (const auto& entry : row.chances) lead(user, entry.first, weight * entry.second);
		}
	}
	for (size_t at = rows.size(); at--;) {
		for (const auto& entry : rows[at].chances)
			rows[at].reward = rows[at].reward + entry.second * rows[entry.first].reward;
		values.set(component.states[at], rows[at].reward);
	}
	return true;
}

// The states of a component that have a choice whose outcomes are all allowed and one wanted, again and again. Both
// tests are told whether the outcome is such a state. With `is_least`, a wanted outcome must come in the end.
template <class IsAllowed, class IsWanted>
std::vector<bool> states_that_can(const Component& component, bool is_least, IsAllowed is_allowed, IsWanted is_wanted) {
	auto places = places_in(component);
	std::vector<bool> left(places.size(), true), found;
	auto has = [&](const std::vector<bool>& set, State state) { return places.count(state) && set[places[state]]; };
	auto passes = [&](const std::vector<Edge>& moves) {
		for (size_t at = 0, end = 0; at < moves.size(); at = end) {
			bool is_safe = true, leads_on = false;
			for (; end < moves.size() && moves[end].choice == moves[at].choice; ++end) {
				is_safe &= is_allowed(moves[end], has(left, moves[end].to), places.count(moves[end].to));
				leads_on |=
					!is_least || has(found, moves[end].to) || is_wanted(moves[end], places.count(moves[end].to));
			}
			if (is_safe && leads_on) return true;
		}
		return false;
	};
	for (; found != left; found.swap(left)) {
		found.assign(left.size(), false);
		for (bool has_grown = true; std::exchange(has_grown, false);)
			for (size_t at = 0; at < left.size(); ++at)
				if (left[at] && !found[at] && passes(component.moves[at])) found[at] = has_grown = true;
	}
	return left;
}

// The expected value under the best choices.
struct Expectation {
	using Value = double;
	State state;
	bool is_first;
	double best = NAN, sum = 0, leaving = 0;
	Int choice = 0;
	Expectation(State state, bool has_moves) : state(state), is_first(is_first_to_move(state)) {
		if (Int worth = has_moves ? 0 : worth_of_ending(state); !has_moves)
			best = worth == NONE ? INFINITY : double(worth);
	}
	// A choice that may change nothing is made again until it does.
	void end_choice() {
		if (leaving > 0) best = MAXIMIZES == is_first ? std::fmax(best, sum / leaving) : std::fmin(best, sum / leaving);
		sum = leaving = 0;
	}
	void take(const Edge& edge, double next) {
		if (std::exchange(choice, edge.choice) != edge.choice) end_choice();
		double chance = double(edge.share) / double(edge.whole);
		sum += chance * (double(reward_of(edge, is_first)) + (edge.to == state ? 0 : next));
		leaving += edge.to == state ? 0 : chance;
	}
	bool is_decided() const { return false; }
	double result() { return end_choice(), best; }
	static bool differs(double a, double b) { return a != b && !(std::fabs(a - b) <= 4e-16 * std::fabs(b)); }
	// Where play can go on for ever, a chance is 0, a cost is infinite, and a gain is infinite or left as it is.
	static std::vector<bool> finite_states(const Component& component, Values<Expectation>& values) {
		std::vector<bool> all(component.states.size(), true), none(all.size());
		auto is_exit = [&](const Edge& edge, bool is_inside) { return !is_inside && !std::isinf(values.of(edge.to)); };
		auto stays = [](const Edge& edge, bool is_left, bool) {
			return is_left && (REWARD != Reward::cost || !edge.cost);
		};
		if (REWARD == Reward::success) return all;
		bool is_endless = states_that_can(component, false, stays, is_exit) != none, has_loss = false,
			 is_infinite = false;
		if (REWARD == Reward::cost) {
			auto is_safe = [&](const Edge& edge, bool is_left, bool is_inside) {
				return is_left || is_exit(edge, is_inside);
			};
			all = states_that_can(component, true, is_safe, is_exit);
			if (is_endless && all != none) stop("an expected cost needs every cycle of moves to cost something");
			return all;
		}
		auto places = places_in(component);
		for (const auto& moves : component.moves)
			for (const Edge& edge : moves) {
				double next = places.count(edge.to) ? 0 : values.of(edge.to);
				has_loss |= edge.gain < 0 || next < 0, is_infinite |= std::isinf(next);
			}
		if (is_infinite || !is_endless) return is_infinite ? none : all;
		if (REWARD != Reward::gain || IS_GAME || !MAXIMIZES || has_loss)
			stop("play can go on for ever, which has no value");
		auto gains = [](const Edge& edge, bool) { return edge.gain > 0; };
		return states_that_can(component, true, stays, gains) == none ? all : none;
	}
	static void solve(const Component& whole, Values<Expectation>& values) {
		std::vector<bool> is_finite = finite_states(whole, values);
		Component component;
		for (size_t at = 0; at < is_finite.size(); ++at) {
			values.set(whole.states[at], is_finite[at] ? 0 : INFINITY);
			if (is_finite[at]) component.states.push_back(whole.states[at]), component.moves.push_back(whole.moves[at]);
		}
		auto places = places_in(component);
		bool has_exit = false;
		for (const auto& moves : component.moves)
			for (const Edge& edge : moves) has_exit |= !places.count(edge.to);
		if (!has_exit || (has_no_choice(component) && eliminate(component, values, 1 << 22))) return;
		while (values.improve(component)) continue;
	}
};

static std::unique_ptr<Values<Expectation>> expectations;

Int expectation_of(State state) { return as_word(expectations->of(state)); }

void find_expectation() {
	expectations = std::make_unique<Values<Expectation>>();
	answer.expectation = NAN, answer.cost = answer.best = NONE;
	for (const Start& start : starts) {
		double own = expectations->of(start.state);
		answer.expectation = MAXIMIZES ? std::fmax(answer.expectation, own) : std::fmin(answer.expectation, own);
	}
	answer.is_solved = !starts.empty() && (REWARD != Reward::cost || !std::isinf(answer.expectation));
}

// A fraction modulo a prime.
struct Residue {
	static inline Int modulus;
	Int value;
	Residue(Int number = 0) : value(number % modulus + (number % modulus < 0 ? modulus : 0)) {}
	Residue operator+(Residue other) const { return value - (modulus - other.value); }
	Residue operator*(Residue other) const {
		if (modulus < Int(1) << 31) return value * other.value;
		Residue product, doubled = *this;
		for (Int rest = other.value; rest; rest /= 2, doubled = doubled + doubled)
			if (rest % 2) product = product + doubled;
		return product;
	}
	Residue operator/(Residue other) const {
		Int a = other.value, b = modulus, x = 1, y = 0;
		while (a > 1) y -= b / a * x, b %= a, std::swap(a, b), std::swap(x, y);
		if (a == 0 && modulus > 1) stop("the value has no remainder modulo this number");
		return *this * x;
	}
};

struct ExactExpectation {
	using Value = Residue;
	bool is_first;
	Residue sum;
	Edge last = {-1, 0};
	ExactExpectation(State state, bool has_moves)
		: is_first(is_first_to_move(state)), sum(has_moves ? 0 : worth_of_ending(state)) {}
	void take(const Edge& edge, Residue next) {
		if (last.to >= 0 && last.choice != edge.choice) stop("a value modulo a prime cannot say which move is best");
		sum = sum + Residue(edge.share) / edge.whole * (next + reward_of(edge, is_first)), last = edge;
	}
	bool is_decided() const { return false; }
	Residue result() const { return sum; }
	static void solve(const Component& component, Values<ExactExpectation>& values) {
		if (!has_no_choice(component)) stop("a value modulo a prime cannot say which move is best");
		auto places = places_in(component);
		for (const auto& moves : component.moves)
			for (const Edge& edge : moves)
				if (!places.count(edge.to)) return void(eliminate(component, values, LLONG_MAX));
		for (State state : component.states) values.set(state, 0);
	}
};

Int expected_residue(Int modulus) {
	if (starts.empty() || std::isinf(answer.expectation)) return NONE;
	if (starts.size() > 1) stop("a value modulo a prime cannot say which start is best");
	Residue::modulus = std::abs(nonzero(modulus));
	return Values<ExactExpectation>().of(starts[0].state).value;
}
