// A value for each key, which begins as zero. It is a hash table until it is clear that the keys lie close together,
// and then an array, as far as that fits in memory. A reference lasts until the next key is added.
template <class T>
class Table {
	static constexpr int PAGE = 512;
	using Slot = std::pair<Int, T>;
	std::vector<Slot> slots;
	size_t used = 0;
	int shift = 64 - 8;
	Int keys, pages_held = 0;
	std::vector<std::unique_ptr<T[]>> pages;
	Int bytes_held() const { return pages_held * PAGE * Int(sizeof(T)); }
	Slot& slot_of(Int key) {
		size_t at = Bits(key) * 0x9e3779b97f4a7c15 >> shift;
		while (slots[at].first && slots[at].first != key + 1) at = (at + 1) & (slots.size() - 1);
		return slots[at];
	}
	bool is_dense() const {
		if (pages_held || keys > 1 << 29) return false;
		std::vector<bool> has_key(keys / PAGE + 1);
		size_t count = 0;
		for (const Slot& slot : slots)
			if (slot.first && !has_key[(slot.first - 1) / PAGE]) has_key[(slot.first - 1) / PAGE] = true, ++count;
		return count * PAGE <= 32 * used;
	}
	T& find_or_add(Int key) {
		if (slots.empty() && keys > MAX_BYTES / Int(sizeof(T)) && bytes_held() > MAX_BYTES / 2)
			slots.resize(256), shift = 64 - 8;
		if (slots.empty()) {
			if (size_t(key / PAGE) >= pages.size()) pages.resize(key / PAGE + 1);
			pages[key / PAGE].reset(new T[PAGE]());
			return ++pages_held, (*this)[key];
		}
		Slot& slot = slot_of(key);
		if (slot.first) return slot.second;
		if (++used < slots.size() / 4 * 3) return slot.first = key + 1, slot.second;
		std::vector<Slot> old(is_dense() ? 0 : 2 * slots.size());
		old.swap(slots), --shift, used = 0;
		for (Slot& own : old)
			if (own.first) (*this)[own.first - 1] = std::move(own.second);
		return (*this)[key];
	}
public:
	// No key is past `keys`. With 0, it is an array from the start.
	explicit Table(Int keys = possible_states) : slots(keys * 1.0 * sizeof(T) > 1 << 18 ? 256 : 0), keys(keys) {}
	T& operator[](Int key) {
		size_t page = Bits(key) / PAGE;
		return page < pages.size() && pages[page] ? pages[page][key & (PAGE - 1)] : find_or_add(key);
	}
	// Visits the keys of an array in order, and forgets them. Later keys may be added meanwhile.
	template <class Visit>
	bool drain(Visit visit) {
		for (size_t page = 0; page < pages.size(); ++page) {
			if (!pages[page]) continue;
			for (int at = 0; at < PAGE; ++at)
				if (!visit(Int(page) * PAGE + Int(at), pages[page][at])) return false;
			pages[page].reset(), --pages_held;
			if (bytes_held() > MAX_BYTES) return false;
		}
		return true;
	}
};

// A bit for each state. Where those fit in memory they are one array, whose pages cost nothing until they are used.
class StateSet {
	static void release(Bits* words) { std::free(words); }
	std::unique_ptr<Bits, void (*)(Bits*)> array{nullptr, release};
	Table<Bits> table{possible_states / 64};
public:
	StateSet() {
		if (possible_states && possible_states / 8 <= MAX_BYTES * 2 / 3)
			array.reset(static_cast<Bits*>(std::calloc(possible_states / 64 + 1, sizeof(Bits))));
	}
	// Says whether it is new.
	bool insert(State state) {
		Bits &word = array ? array.get()[state >> 6] : table[state >> 6], bit = Bits(1) << (state & 63);
		return !(std::exchange(word, word | bit) & bit);
	}
};
