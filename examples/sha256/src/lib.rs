//! The compression function of SHA-256. `lean/Proofs.lean` shows that it is the one of FIPS 180-4.

#[rustfmt::skip]
const K: [u32; 64] = [
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
];

/// Mixes one block into the hash value. The block is sixteen words, each read with its highest byte first.
pub fn compress(hash: &mut [u32; 8], block: &[u32; 16]) {
    // A word of the schedule is needed for sixteen rounds, so a ring of that size holds it.
    let mut ring = *block;
    let mut state = *hash;
    for t in 0..64 {
        if t >= 16 {
            ring[t % 16] = expand(ring[(t - 2) % 16], ring[(t - 7) % 16], ring[(t - 15) % 16], ring[t % 16]);
        }
        state = round(state, K[t], ring[t % 16]);
    }
    for i in 0..8 {
        hash[i] = state[i].wrapping_add(hash[i]);
    }
}

/// The next word of the schedule, from those that came 2, 7, 15 and 16 rounds before.
fn expand(w2: u32, w7: u32, w15: u32, w16: u32) -> u32 {
    let s0 = w15.rotate_right(7) ^ w15.rotate_right(18) ^ (w15 >> 3);
    let s1 = w2.rotate_right(17) ^ w2.rotate_right(19) ^ (w2 >> 10);
    s1.wrapping_add(w7).wrapping_add(s0).wrapping_add(w16)
}

fn round([a, b, c, d, e, f, g, h]: [u32; 8], k: u32, w: u32) -> [u32; 8] {
    // Both take fewer operations than the standard's formulas.
    let choice = g ^ (e & (f ^ g));
    let majority = (a & b) | (c & (a | b));
    let s0 = a.rotate_right(2) ^ a.rotate_right(13) ^ a.rotate_right(22);
    let s1 = e.rotate_right(6) ^ e.rotate_right(11) ^ e.rotate_right(25);
    let t1 = h.wrapping_add(s1).wrapping_add(choice).wrapping_add(k).wrapping_add(w);
    let t2 = s0.wrapping_add(majority);
    [t1.wrapping_add(t2), a, b, c, d.wrapping_add(t1), e, f, g]
}
