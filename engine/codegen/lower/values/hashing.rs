//! A perfect hash function of fixed numbers, by "hash and displace": a number's bucket has a seed, which is chosen so
//! that the numbers of that bucket land in slots of their own.

use crate::codegen::ir::{Builder, Numbers, V};
use crate::sorting::SharedSort;

const FOR_BUCKET: i64 = 0x9e37_79b9_7f4a_7c15_u64 as i64;
const FOR_SLOT: i64 = 0xd6e8_feb8_6659_fd93_u64 as i64;

/// How far a product is shifted to give a bucket, and a slot.
#[derive(Clone, Copy)]
pub struct Hashing {
    bucket_shift: u32,
    slot_shift: u32,
}

impl Hashing {
    fn bucket(self, number: i64) -> usize {
        (number.wrapping_mul(FOR_BUCKET) as u64 >> self.bucket_shift) as usize
    }

    fn slot(self, number: i64, seed: i64) -> usize {
        let mixed = number.wrapping_mul(FOR_BUCKET) ^ seed.wrapping_mul(FOR_SLOT);
        (mixed.wrapping_mul(FOR_SLOT) as u64 >> self.slot_shift) as usize
    }

    /// The same as code.
    pub fn emit_slot(self, code: &mut Builder, number: V, seeds: Numbers) -> V {
        let scrambled = code.mul(number, FOR_BUCKET);
        let bucket = code.shr(scrambled, i64::from(self.bucket_shift));
        let seed = code.fetch(seeds, bucket);
        let seed = code.mul(seed, FOR_SLOT);
        let mixed = code.xor(scrambled, seed);
        let product = code.mul(mixed, FOR_SLOT);
        code.shr(product, i64::from(self.slot_shift))
    }

    /// The function, the seed of each bucket, and for each slot the position of a number. That is the first of the
    /// slot's own number, or any if it has none.
    pub fn perfect(numbers: &[i64]) -> (Hashing, Vec<i64>, Vec<usize>) {
        let slots = (numbers.len() + numbers.len() / 2).next_power_of_two().max(8);
        let hash = Hashing { bucket_shift: 64 - (slots / 4).ilog2(), slot_shift: 64 - slots.ilog2() };
        let mut order: Vec<(usize, i64, usize)> =
            numbers.iter().zip(0..).map(|(&number, at)| (hash.bucket(number), number, at)).collect();
        order.sort_unstable();
        order.dedup_by_key(|(_, number, _)| *number);
        let mut buckets: Vec<_> = order.chunk_by(|a, b| a.0 == b.0).collect();
        buckets.sort_on(|bucket| std::cmp::Reverse(bucket.len()));

        let (mut seeds, mut owners) = (vec![0; slots / 4], vec![None; slots]);
        for bucket in buckets {
            let seed = &mut seeds[bucket[0].0];
            loop {
                let mut place = |&&(_, number, at): &&(usize, i64, usize)| {
                    *owners[hash.slot(number, *seed)].get_or_insert(at) == at
                };
                let placed = bucket.iter().take_while(&mut place).count();
                if placed == bucket.len() {
                    break;
                }
                bucket[..placed].iter().for_each(|&(_, number, _)| owners[hash.slot(number, *seed)] = None);
                *seed += 1;
            }
        }
        (hash, seeds, owners.into_iter().map(Option::unwrap_or_default).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::Hashing;

    #[test]
    fn each_number_finds_its_first_position() {
        for stride in [1, 26, 1 << 20, 1 << 45, 1_000_000_007] {
            let numbers: Vec<i64> = (0..5000).map(|at| at % 4000 * stride).collect();
            let (hash, seeds, owners) = Hashing::perfect(&numbers);
            for (at, &number) in numbers.iter().enumerate() {
                assert_eq!(owners[hash.slot(number, seeds[hash.bucket(number)])], at % 4000);
            }
        }
    }
}
