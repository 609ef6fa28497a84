// Shared by the hand-written solvers: input, visited sets and a layered BFS loop.
#pragma once
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>
using u8 = uint8_t;
using u32 = uint32_t;
using u64 = uint64_t;
using u128 = unsigned __int128;

[[noreturn]] inline void die(const char* why) { fprintf(stderr, "%s\n", why); exit(2); }
inline bool wants_explore(int argc, char** argv) { return argc > 1 && !strcmp(argv[1], "explore"); }
inline int bits_for(int values) { int b = 1; while ((1 << b) < values) b++; return b; }
template <class T> T* zeroed(size_t n) {
    void* p = calloc(n, sizeof(T));
    if (!p) die("out of memory");
    return (T*)p;
}

// One line of standard input without its line end; false when the input has ended.
inline bool read_line(std::string& s) {
    static char* buf = nullptr;
    static size_t cap = 0;
    static char buffer[1 << 16];
    static bool buffered = !setvbuf(stdin, buffer, _IOFBF, sizeof buffer);
    (void)buffered;
    ssize_t n = getline(&buf, &cap, stdin);
    if (n < 0) return false;
    while (n && (buf[n - 1] == '\n' || buf[n - 1] == '\r')) n--;
    s.assign(buf, n);
    return true;
}
// The next blank-separated word; empty when the input has ended.
inline std::string read_word() {
    static std::string line;
    static size_t at = 0;
    for (;;) {
        at += strspn(line.c_str() + at, " \t");
        if (at < line.size()) break;
        if (!read_line(line)) return "";
        at = 0;
    }
    size_t n = strcspn(line.c_str() + at, " \t");
    at += n;
    return line.substr(at - n, n);
}
inline int read_int() { return atoi(read_word().c_str()); }

// A packed state of W machine words.
template <int W> struct Wide {
    u64 w[W];
    bool operator==(const Wide& o) const {
        u64 d = 0;
        for (int i = 0; i < W; i++) d |= w[i] ^ o.w[i];
        return !d;
    }
    u64& word(int bit) { return w[W == 1 ? 0 : bit >> 6]; }
    u64 from(int bit) const { return w[W == 1 ? 0 : bit >> 6] >> (bit & 63); }
    void flip(int bit, u64 v = 1) { word(bit) ^= v << (bit & 63); }  // v must not cross a word
};
inline u64 hash_of(u64 x) { return (x ^ x >> 31) * 0x9E3779B97F4A7C15ull; }
inline u64 hash_of(u128 x) { return hash_of(hash_of(u64(x >> 64)) ^ u64(x)); }
template <int W> u64 hash_of(const Wide<W>& x) {
    u64 h = 0;
    for (int i = 0; i < W; i++) h = hash_of(h ^ x.w[i]);
    return h;
}

struct Bitmap {
    u64* w;
    explicit Bitmap(int key_bits) : w(zeroed<u64>((1ull << key_bits) / 64 + 1)) {}
    Bitmap(const Bitmap&) = delete;
    ~Bitmap() { free(w); }
    bool insert(u64 k) {
        u64 b = 1ull << (k & 63);
        if (w[k >> 6] & b) return false;
        w[k >> 6] |= b;
        return true;
    }
};

// Open addressing with linear probing; doubles when half full. An all-zero slot is free.
template <class K> struct Table {
    int shift = 64 - 10;
    size_t mask = 1023, used = 0;
    K* slot = zeroed<K>(1024);
    bool has_zero = false;
    Table() = default;
    Table(const Table&) = delete;
    ~Table() { free(slot); }
    [[gnu::always_inline]] bool insert(const K& k) {
        if (k == K{}) return !has_zero && (has_zero = true);
        size_t i = hash_of(k) >> shift;
        for (;; i = (i + 1) & mask) {
            if (slot[i] == k) return false;
            if (slot[i] == K{}) break;
        }
        slot[i] = k;
        if (++used * 2 > mask) grow();
        return true;
    }
    [[gnu::noinline]] void grow() {
        K* old = slot;
        size_t n = mask + 1;
        shift--, mask = 2 * n - 1;
        slot = (K*)malloc(2 * n * sizeof(K));
        if (!slot) die("out of memory");
        explicit_bzero(slot, 2 * n * sizeof(K));  // one page fault a page; calloc would take two
        for (size_t j = 0; j < n; j++) {
            if (old[j] == K{}) continue;
            size_t i = hash_of(old[j]) >> shift;
            while (!(slot[i] == K{})) i = (i + 1) & mask;
            slot[i] = old[j];
        }
        free(old);
    }
};

// BFS a layer at a time. expand(state, emit) calls emit for each successor. Prints the distance
// to a goal or -1; when exploring, the number of states and the greatest depth.
template <class S, class Seen, class Expand, class Goal>
[[gnu::flatten]] void bfs(bool explore, S start, Seen& seen, Expand expand, Goal goal) {
    std::vector<S> layer{start}, next;
    seen.insert(start);
    bool found = !explore && goal(start);
    u64 states = 0;
    int depth = 0;
    for (; !found && !layer.empty(); depth++) {
        states += layer.size();
        for (S s : layer) {
            expand(s, [&](const S t) {
                if (!seen.insert(t)) return;
                next.push_back(t);
                if (!explore && goal(t)) found = true;
            });
            if (found) break;
        }
        layer.swap(next);
        next.clear();
    }
    if (explore) printf("states: %llu\ndepth: %d\n", (unsigned long long)states, depth - 1);
    else printf("%d\n", found ? depth : -1);
}
