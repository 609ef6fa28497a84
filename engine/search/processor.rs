//! Runs a loop with the vector and bit-counting instructions that this processor has, beyond those of the build.
#![allow(unsafe_code)]

/// Only code that is inlined into `work` gains, so mark it, and what it calls, `#[inline(always)]`.
pub fn at_full_speed<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn extended<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        use std::arch::is_x86_feature_detected as has;
        if has!("avx2") && has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt") {
            // SAFETY: the processor has each feature that `extended` is compiled with.
            return unsafe { extended(work) };
        }
    }
    work()
}
