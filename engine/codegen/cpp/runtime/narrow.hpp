// The bits of all variables, end to end.
using State = Int;

inline Int get_bits(State state, Int at, Int bits) { return state >> at & ((Int(1) << bits) - 1); }

inline State put_bits(State state, Int at, Int bits, Int code) {
	return (state & ~(((Int(1) << bits) - 1) << at)) | code << at;
}

inline State draft_of(State state) { return state; }

inline State finish(State draft) { return draft; }

template <class Take>
inline void finish_soon(State draft, size_t note, Take take) {
	take(draft, note);
}

template <class Take>
void finish_waiting(Take) {}

// It gives the number of possible states.
State begin_states(int bits) { return State(1) << bits; }
