//! AVX-512's bf16 and int8 instructions, and the rotation that makes int8 accurate.

use std::arch::x86_64::*;
use std::mem::transmute;

use pulp::f32x16;
use pulp::x86::V4;

use super::LINE;
use super::encode::Group;
use super::tile::{Multiplier, Product};

#[derive(Clone, Copy)]
struct Bf16(V4);

impl Multiplier for Bf16 {
    type Simd = V4;

    #[inline(always)]
    fn simd(self) -> V4 {
        self.0
    }

    #[inline(always)]
    fn add_products(self, sums: f32x16, left: f32x16, right: f32x16) -> f32x16 {
        // SAFETY: only `multiply_bf16` makes a `Bf16`, so the CPU has bf16. Any bits are valid in these types.
        unsafe {
            let [left, right] = transmute::<[f32x16; 2], [__m512bh; 2]>([left, right]);
            bytemuck::cast(_mm512_dpbf16_ps(bytemuck::cast(sums), left, right))
        }
    }
}

#[target_feature(enable = "avx512f,avx512bw,avx512cd,avx512dq,avx512vl,avx512bf16")]
pub(super) fn multiply_bf16(product: Product) {
    // SAFETY: it is called only for a native format, and those need `V4` to have been found.
    product.run(Bf16(unsafe { V4::new_unchecked() }));
}

#[derive(Clone, Copy)]
struct Int8(V4);

impl Multiplier for Int8 {
    type Simd = V4;
    const IS_SCALED: bool = true;

    #[inline(always)]
    fn simd(self) -> V4 {
        self.0
    }

    #[inline(always)]
    fn add_products(self, sums: f32x16, left: f32x16, right: f32x16) -> f32x16 {
        use bytemuck::cast;
        // SAFETY: only `multiply_int8` makes an `Int8`, so the CPU has VNNI.
        cast(unsafe { _mm512_dpbusd_epi32(cast(sums), cast(left), cast(right)) })
    }

    #[inline(always)]
    fn to_floats(self, sums: f32x16) -> f32x16 {
        // SAFETY: as above.
        bytemuck::cast(unsafe { _mm512_cvtepi32_ps(bytemuck::cast(sums)) })
    }
}

#[target_feature(enable = "avx512f,avx512bw,avx512cd,avx512dq,avx512vl,avx512vnni")]
pub(super) fn multiply_int8(product: Product) {
    // SAFETY: it is called only for a native format, and those need `V4` to have been found.
    product.run(Int8(unsafe { V4::new_unchecked() }));
}

/// Fixed random signs. Without them, a group's mean would pile up in its first coefficient.
static SIGNS: [[f32; LINE]; 16] = {
    let (mut signs, mut state, mut place) = ([[1.0; LINE]; 16], 1u64, 0);
    while place < 16 * LINE {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        signs[place / LINE][place % LINE] = if state >> 63 == 1 { -1.0 } else { 1.0 };
        place += 1;
    }
    signs
};

/// Rotates each group of `row` by a Hadamard matrix and rounds it to bytes.
///
/// Both sides of a product get the same rotation, which leaves the product as it was. An outlier, though, is
/// spread over its whole group, and no longer sets a scale at which the other numbers round to nothing.
#[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512vnni")]
pub(super) fn round_to_bytes<const SIGNED: bool>(row: &[f32], out: &mut [u32], groups: &mut [Group]) {
    let words = out.len() / groups.len();
    for ((values, out), group) in row.chunks(4 * words).zip(out.chunks_exact_mut(words)).zip(groups) {
        *group = match words {
            64 => round_group::<16, SIGNED>(values, out),
            32 => round_group::<8, SIGNED>(values, out),
            _ => {
                let mut padded = [0.0; 4 * LINE];
                padded[..values.len()].copy_from_slice(values);
                round_group::<4, SIGNED>(&padded, out)
            }
        };
    }
}

#[inline]
#[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512vnni")]
#[allow(clippy::needless_range_loop, reason = "counted loops are what unrolls into registers")]
fn round_group<const VECTORS: usize, const SIGNED: bool>(values: &[f32], out: &mut [u32]) -> Group {
    let (values, out) =
        (&values.as_chunks::<LINE>().0[..VECTORS], &mut out.as_chunks_mut::<LINE>().0[..VECTORS / 4]);
    let minus_where = |lanes| _mm512_mask_blend_ps(lanes, _mm512_set1_ps(1.0), _mm512_set1_ps(-1.0));
    let mut vectors = [_mm512_setzero_ps(); VECTORS];
    for index in 0..VECTORS {
        let mut x = _mm512_mul_ps(bytemuck::cast(values[index]), bytemuck::cast(SIGNS[index]));
        x = _mm512_fmadd_ps(x, minus_where(0xaaaa), _mm512_permute_ps::<0xb1>(x));
        x = _mm512_fmadd_ps(x, minus_where(0xcccc), _mm512_permute_ps::<0x4e>(x));
        x = _mm512_fmadd_ps(x, minus_where(0xf0f0), _mm512_shuffle_f32x4::<0xb1>(x, x));
        vectors[index] = _mm512_fmadd_ps(x, minus_where(0xff00), _mm512_shuffle_f32x4::<0x4e>(x, x));
    }
    for _ in 0..VECTORS.ilog2() {
        let before = vectors;
        for pair in 0..VECTORS / 2 {
            vectors[2 * pair] = _mm512_add_ps(before[pair], before[pair + VECTORS / 2]);
            vectors[2 * pair + 1] = _mm512_sub_ps(before[pair], before[pair + VECTORS / 2]);
        }
    }
    // Compared as integers, a NaN is the largest, and so reaches the result through the scale.
    let mut largest = _mm512_setzero_si512();
    for vector in vectors {
        largest = _mm512_max_epu32(largest, _mm512_castps_si512(_mm512_abs_ps(vector)));
    }
    let largest = f32::from_bits(_mm512_reduce_max_epu32(largest));
    let inverse = _mm512_set1_ps(127.0 / largest.max(1e-30));
    let mut sum = _mm512_setzero_si512();
    for line in 0..VECTORS / 4 {
        let round = |index: usize| _mm512_cvtps_epi32(_mm512_mul_ps(vectors[4 * line + index], inverse));
        // Packing shuffles the numbers, but in the same way on both sides.
        let (low, high) = (_mm512_packs_epi32(round(0), round(1)), _mm512_packs_epi32(round(2), round(3)));
        let mut bytes = _mm512_packs_epi16(low, high);
        if SIGNED {
            sum = _mm512_dpbusd_epi32(sum, _mm512_set1_epi8(1), bytes);
        } else {
            bytes = _mm512_xor_si512(bytes, _mm512_set1_epi8(i8::MIN));
        }
        out[line] = bytemuck::cast(bytes);
    }
    // The two rotations together grow a product by the group's size, which the signed side takes back.
    let growth = if SIGNED { (VECTORS * LINE) as f32 } else { 1.0 };
    Group { scale: largest / (127.0 * growth), sum: _mm512_reduce_add_epi32(sum) }
}
