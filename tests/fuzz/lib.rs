//! What the fuzz targets share.

pub mod properties;
pub mod slips;

/// Mixes slips of whole words into libFuzzer's own changes of bytes.
pub fn mutate(data: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    let mut random = fastrand::Rng::with_seed(seed.into());
    let Some(text) = std::str::from_utf8(&data[..size]).ok().filter(|_| random.u8(..4) > 0) else {
        return libfuzzer_sys::fuzzer_mutate(data, size, most);
    };
    let changed = slips::slip(text, &mut random);
    let size = changed.len().min(most);
    data[..size].copy_from_slice(&changed.as_bytes()[..size]);
    size
}
