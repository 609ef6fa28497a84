struct Step {
	State state;
	Int cost;
	std::string label;
};

// What the searches have found of a case.
struct Answer {
	State end = -1;
	Int cost = NONE, best = NONE, goals = 0, states = 0, start = 0;
	bool is_solved = false, is_unbounded = false;
	double expectation = 0;
	std::string solutions = "0";
	std::vector<Step> path;
	std::vector<std::pair<State, Int>> reached;
};

static Answer answer;

inline Int is_solved() { return answer.is_solved; }

inline Int is_unbounded() { return answer.is_unbounded; }

inline Int final_cost() { return answer.cost; }

inline Int best_value() { return answer.best; }

inline Int goal_count() { return answer.goals; }

inline Int states_found() { return answer.states; }

inline Int chosen_start() { return answer.start; }

void offer_solutions() { offer(answer.solutions); }

inline Int path_length() { return Int(answer.path.size()); }

inline Int path_state(Int at) { return answer.path[at].state; }

inline Int path_cost(Int at) { return answer.path[at].cost; }

void offer_label(Int at) { offer(answer.path[at].label); }

inline Int reached_length() { return Int(answer.reached.size()); }

inline Int reached_state(Int at) { return answer.reached[at].first; }

inline Int reached_cost(Int at) { return answer.reached[at].second; }

inline Int as_word(double number) {
	Int word;
	std::memcpy(&word, &number, sizeof word);
	return word;
}

inline Int expected_value() { return as_word(answer.expectation); }

// A number that is within its rounding errors of where a digit changes is taken to lie there.
void offer_decimal(Int word, Int places, Int rounds) {
	double number;
	std::memcpy(&number, &word, sizeof word);
	if (std::isinf(number)) return void(offer("infinite"));
	long double units = std::fabs(number) * std::pow(10.0L, places);
	char digits[512];
	std::snprintf(digits, sizeof digits, "%0*.0Lf", int(places + 1),
		std::floor(units + std::min(units * 1e-11L, 1e-4L) + rounds * 0.5L));
	std::string text = digits;
	if (places) text.insert(text.size() - places, ".");
	offer(number < 0 && text.find_first_not_of("0.") != text.npos ? "-" + text : text);
}

// These give what the output asks for as it runs.
Int value_of_state(State state);

Int expected_residue(Int modulus);

void offer_ways(State state);

Int first_starts(State state, Int at);
