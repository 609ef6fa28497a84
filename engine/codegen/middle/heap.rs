//! Where things lie in a program's heap.
//!
//! Its only objects are lists. A list is the address of its first item, and has three words before that. It lies
//! somewhere in a block of a power of two words, whose first word is that power, so it can grow at either end.

/// Offsets from a list: its items, the values that own it, and its block.
pub const LENGTH: i64 = -1;
pub const OWNERS: i64 = -2;
pub const BLOCK: i64 = -3;
/// The words of a block that are not items.
pub const OVERHEAD: i64 = 4;
pub const LEAST_POWER: i64 = 3;

/// A list of no items, with too many owners to be changed or freed. The words before it are zeros. The length of a list
/// that is `none` is read from those, so indexing it fails with no test of its own.
pub const EMPTY: i64 = 100;
/// The first address that no block has had, and the address up to which the heap may be used.
pub const TOP: i64 = 101;
pub const END: i64 = 102;
/// In the engine, the rounds that a `while` may run before the program fails.
pub const MOST_ROUNDS: i64 = 103;
/// For each power, the first free block. The second word of that is the next.
pub const FREE: i64 = 104;
/// The program's own words begin here.
pub const GLOBALS: i64 = 168;
