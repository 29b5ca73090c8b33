//! The container's checksum: MD5's compression function, with Direct3D's own padding.

const BLOCK: usize = 64;
const INITIAL: [u32; 4] = [0x6745_2301, 0xefcd_ab89, 0x98ba_dcfe, 0x1032_5476];
const ROTATIONS: [[u32; 4]; 4] = [[7, 12, 17, 22], [5, 9, 14, 20], [4, 11, 16, 23], [6, 10, 15, 21]];

/// `floor(2^32 * |sin(step + 1)|)`
#[rustfmt::skip]
const SINES: [u32; 64] = [
    0xd76a_a478, 0xe8c7_b756, 0x2420_70db, 0xc1bd_ceee, 0xf57c_0faf, 0x4787_c62a, 0xa830_4613, 0xfd46_9501,
    0x6980_98d8, 0x8b44_f7af, 0xffff_5bb1, 0x895c_d7be, 0x6b90_1122, 0xfd98_7193, 0xa679_438e, 0x49b4_0821,
    0xf61e_2562, 0xc040_b340, 0x265e_5a51, 0xe9b6_c7aa, 0xd62f_105d, 0x0244_1453, 0xd8a1_e681, 0xe7d3_fbc8,
    0x21e1_cde6, 0xc337_07d6, 0xf4d5_0d87, 0x455a_14ed, 0xa9e3_e905, 0xfcef_a3f8, 0x676f_02d9, 0x8d2a_4c8a,
    0xfffa_3942, 0x8771_f681, 0x6d9d_6122, 0xfde5_380c, 0xa4be_ea44, 0x4bde_cfa9, 0xf6bb_4b60, 0xbebf_bc70,
    0x289b_7ec6, 0xeaa1_27fa, 0xd4ef_3085, 0x0488_1d05, 0xd9d4_d039, 0xe6db_99e5, 0x1fa2_7cf8, 0xc4ac_5665,
    0xf429_2244, 0x432a_ff97, 0xab94_23a7, 0xfc93_a039, 0x655b_59c3, 0x8f0c_cc92, 0xffef_f47d, 0x8584_5dd1,
    0x6fa8_7e4f, 0xfe2c_e6e0, 0xa301_4314, 0x4e08_11a1, 0xf753_7e82, 0xbd3a_f235, 0x2ad7_d2bb, 0xeb86_d391,
];

/// The sum of `data`, which is a container from just after its checksum to its end.
pub fn checksum(data: &[u8]) -> [u32; 4] {
    let mut state = INITIAL;
    let (blocks, rest) = data.as_chunks::<BLOCK>();
    blocks.iter().for_each(|block| compress(&mut state, block));

    // Unlike MD5, the last block has the length in bits at its start, and another form of it at its end.
    let bits = (data.len() as u32).wrapping_mul(8);
    let pad = |block: &mut [u8]| {
        block[..rest.len()].copy_from_slice(rest);
        block[rest.len()] = 0x80;
    };
    let mut last = [0; BLOCK];
    if rest.len() < BLOCK - 8 {
        pad(&mut last[4..]);
    } else {
        let mut overflow = [0; BLOCK];
        pad(&mut overflow);
        compress(&mut state, &overflow);
    }
    last[..4].copy_from_slice(&bits.to_le_bytes());
    last[BLOCK - 4..].copy_from_slice(&(bits >> 2 | 1).to_le_bytes());
    compress(&mut state, &last);
    state
}

/// MD5 itself, which names a shader in DXIL's `HASH` part.
pub fn md5(data: &[u8]) -> [u32; 4] {
    let (mut state, (blocks, rest)) = (INITIAL, data.as_chunks::<BLOCK>());
    let mut end = [0; 2 * BLOCK];
    let end = &mut end[..(rest.len() + 9).next_multiple_of(BLOCK)];
    end[..rest.len()].copy_from_slice(rest);
    end[rest.len()] = 0x80;
    *end.last_chunk_mut().expect("there is a block") = (8 * data.len() as u64).to_le_bytes();
    blocks.iter().chain(end.as_chunks().0).for_each(|block| compress(&mut state, block));
    state
}

fn compress(state: &mut [u32; 4], block: &[u8; BLOCK]) {
    let words: [u32; 16] = std::array::from_fn(|index| u32::from_le_bytes(block.as_chunks().0[index]));
    let mut mixed = *state;
    round(&mut mixed, 0, |step| words[step], |b, c, d| d ^ (b & (c ^ d)));
    round(&mut mixed, 1, |step| words[(5 * step + 1) % 16], |b, c, d| (b & d).wrapping_add(c & !d));
    round(&mut mixed, 2, |step| words[(3 * step + 5) % 16], |b, c, d| b ^ c ^ d);
    round(&mut mixed, 3, |step| words[7 * step % 16], |b, c, d| c ^ (b | !d));
    *state = std::array::from_fn(|index| state[index].wrapping_add(mixed[index]));
}

#[inline(always)]
fn round(state: &mut [u32; 4], round: usize, word: impl Fn(usize) -> u32, mix: impl Fn(u32, u32, u32) -> u32) {
    // A known constant would be added last, where each step has to wait for it.
    let sines = std::hint::black_box(&SINES);
    for step in 0..16 {
        let [a, b, c, d] = *state;
        let sum = a.wrapping_add(word(step)).wrapping_add(sines[16 * round + step]).wrapping_add(mix(b, c, d));
        *state = [d, b.wrapping_add(sum.rotate_left(ROTATIONS[round][step % 4])), b, c];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn md5_gives_the_published_digests() {
        assert_eq!(md5(b"").map(u32::swap_bytes), [0xd41d_8cd9, 0x8f00_b204, 0xe980_0998, 0xecf8_427e]);
        let long = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
        assert_eq!(md5(long).map(u32::swap_bytes), [0xd174_ab98, 0xd277_d9f5, 0xa561_1c2c, 0x9f41_9d9f]);
    }

    #[test]
    fn the_last_byte_counts_at_every_length() {
        for length in 1..=2 * BLOCK {
            let mut data = vec![7; length];
            let before = checksum(&data);
            data[length - 1] ^= 1;
            assert_ne!(checksum(&data), before, "{length}");
        }
    }
}
