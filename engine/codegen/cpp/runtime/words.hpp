// Every value is made of such words.
using Int = long long;

using Bits = unsigned long long;

// Ends the program, or else a shortcut that has gone where the plain search need not.
struct Failure {
	std::string message;
};

static Int case_number;

// Where the rule that is running stands, in the comment at the top.
static int line;

[[noreturn]] void stop(const std::string& why) { throw Failure{why + ", in case " + std::to_string(case_number)}; }

[[noreturn]] void fail() { stop("the spec fails at line " + std::to_string(line)); }

inline void check(bool holds) {
	if (!holds) fail();
}

inline Int add(Int a, Int b) {
	check(!__builtin_add_overflow(a, b, &a) && a > NONE);
	return a;
}

inline Int subtract(Int a, Int b) {
	check(!__builtin_sub_overflow(a, b, &a) && a > NONE);
	return a;
}

inline Int multiply(Int a, Int b) {
	check(!__builtin_mul_overflow(a, b, &a) && a > NONE);
	return a;
}

inline Int nonzero(Int divisor) {
	check(divisor != 0);
	return divisor;
}

inline Int difference(Int a, Int b) { return Int(Bits(a) - Bits(b)); }

inline Int shift_left(Int a, Int places) { return Int(Bits(a) << (places & 63)); }

inline Int shift_right(Int a, Int places) { return a >> (places & 63); }

inline bool is_below(Int index, Int end) { return Bits(index) < Bits(end); }

template <class... Words>
inline Int pick(Int at, Words... words) {
	const Int all[] = {words...};
	return all[at];
}

inline Int count_ones(Int word) { return __builtin_popcountll(word); }

inline Int lowest_one(Int word) { return word ? __builtin_ctzll(word) : 64; }

inline Int bits_for(Int largest) { return largest ? 64 - __builtin_clzll(largest) : 0; }

inline Int current_case() { return case_number; }

inline Bits ones(Int bits) { return bits < 64 ? (Bits(1) << bits) - 1 : ~Bits(0); }
