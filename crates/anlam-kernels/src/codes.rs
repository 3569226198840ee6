//! Exact products of rows of signed bytes.

use crate::simd::vectorized;

/// Writes the dot product of each of `queries` with each of `rows`: all of the first query's, then the next one's.
///
/// Both are rows of `dim` bytes. Several queries at once cost much less than each alone.
pub fn dot_codes(queries: &[i8], rows: &[i8], dim: usize, products: &mut [i32]) {
    assert!(queries.len().is_multiple_of(dim) && rows.len().is_multiple_of(dim));
    assert_eq!((queries.len() / dim) * (rows.len() / dim), products.len());
    if products.is_empty() {
        return;
    }
    #[cfg(target_arch = "x86_64")]
    if crate::Format::Int8.is_native() {
        // SAFETY: `is_native` found these instructions.
        return unsafe { vnni::multiply(queries, rows, dim, products) };
    }
    portable(queries, rows, dim, products);
}

fn portable(queries: &[i8], rows: &[i8], dim: usize, products: &mut [i32]) {
    for (query, products) in queries.chunks_exact(dim).zip(products.chunks_exact_mut(rows.len() / dim)) {
        let query: Vec<i16> = query.iter().map(|&code| code.into()).collect();
        vectorized(
            #[inline(always)]
            || {
                for (row, product) in rows.chunks_exact(dim).zip(products) {
                    let terms = row.iter().zip(&query).map(|(&a, &b)| i32::from(a) * i32::from(b));
                    *product = terms.fold(0, i32::wrapping_add);
                }
            },
        );
    }
}

#[cfg(target_arch = "x86_64")]
#[allow(clippy::needless_range_loop, reason = "counted loops are what unrolls into registers")]
mod vnni {
    use std::arch::x86_64::*;

    const BYTES: usize = 64;
    /// The products that are computed together: one for each lane of their sum.
    const TILE: usize = 16;

    #[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
    pub fn multiply(queries: &[i8], rows: &[i8], dim: usize, products: &mut [i32]) {
        let (fours, ones) = queries.split_at(queries.len() / (4 * dim) * (4 * dim));
        let count = rows.len() / dim;
        let (of_fours, of_ones) = products.split_at_mut(fours.len() / dim * count);
        for (queries, products) in fours.chunks_exact(4 * dim).zip(of_fours.chunks_exact_mut(4 * count)) {
            sweep::<4, 4>(queries, rows, dim, products);
        }
        for (query, products) in ones.chunks_exact(dim).zip(of_ones.chunks_exact_mut(count)) {
            sweep::<1, 16>(query, rows, dim, products);
        }
    }

    /// Multiplies `QUERIES` queries by all the rows, `ROWS` of them at a time.
    #[inline]
    #[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
    fn sweep<const QUERIES: usize, const ROWS: usize>(
        queries: &[i8],
        rows: &[i8],
        dim: usize,
        products: &mut [i32],
    ) {
        let (count, steps) = (rows.len() / dim, dim.div_ceil(BYTES));
        let (mut padded, mut excess) = (vec![[_mm512_setzero_si512(); QUERIES]; steps], [0i32; TILE]);
        for (place, query) in queries.chunks_exact(dim).enumerate() {
            for (step, part) in padded.iter_mut().zip(query.chunks(BYTES)) {
                bytemuck::cast_mut::<_, [i8; BYTES]>(&mut step[place])[..part.len()].copy_from_slice(part);
            }
            // The instruction takes one side as unsigned, so each byte of a row is raised by 128.
            let sum: i32 = query.iter().map(|&code| i32::from(code)).sum();
            excess[place * ROWS..][..ROWS].fill(sum.wrapping_mul(128));
        }
        // A row's last step reads into the next row, where the padding's zeros ignore it.
        let tiles = (rows.len() + dim).saturating_sub(steps * BYTES) / (ROWS * dim);
        for first in (0..tiles).map(|tile| tile * ROWS) {
            let tile = &rows[first * dim..][..(ROWS - 1) * dim + steps * BYTES];
            let mut sums = [_mm512_setzero_si512(); TILE];
            for (step, queries) in padded.iter().enumerate() {
                for row in 0..ROWS {
                    // SAFETY: `tile` was cut to hold every step of its last row.
                    let bytes = unsafe { _mm512_loadu_epi8(tile.as_ptr().add(row * dim + step * BYTES)) };
                    let raised = _mm512_xor_si512(bytes, _mm512_set1_epi8(i8::MIN));
                    for query in 0..QUERIES {
                        let place = query * ROWS + row;
                        sums[place] = _mm512_dpbusd_epi32(sums[place], raised, queries[query]);
                    }
                }
            }
            let totals: [i32; TILE] = bytemuck::cast(_mm512_sub_epi32(totals(sums), bytemuck::cast(excess)));
            for query in 0..QUERIES {
                products[query * count + first..][..ROWS].copy_from_slice(&totals[query * ROWS..][..ROWS]);
            }
        }
        let rest = &rows[tiles * ROWS * dim..];
        for (query, products) in queries.chunks_exact(dim).zip(products.chunks_exact_mut(count)) {
            if !rest.is_empty() {
                super::portable(query, rest, dim, &mut products[tiles * ROWS..]);
            }
        }
    }

    /// The sum of each vector's lanes, in order.
    #[inline]
    #[target_feature(enable = "avx512f")]
    fn totals(sums: [__m512i; TILE]) -> __m512i {
        let of_two = |a, b| _mm512_add_epi32(_mm512_unpacklo_epi32(a, b), _mm512_unpackhi_epi32(a, b));
        let of_four = |at: usize| {
            let (a, b) = (of_two(sums[at], sums[at + 1]), of_two(sums[at + 2], sums[at + 3]));
            _mm512_add_epi32(_mm512_unpacklo_epi64(a, b), _mm512_unpackhi_epi64(a, b))
        };
        let halve =
            |a, b| _mm512_add_epi32(_mm512_shuffle_i32x4::<0x88>(a, b), _mm512_shuffle_i32x4::<0xdd>(a, b));
        halve(halve(of_four(0), of_four(4)), halve(of_four(8), of_four(12)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn products_are_exact_for_every_shape() {
        let bytes = |count: usize, step: usize| (0..count).map(|at| (at * at * step / 7) as i8).collect();
        for [queries, rows, dim] in [[1, 1, 1], [5, 70, 3], [9, 37, 64], [4, 16, 188], [7, 50, 300]] {
            let (a, b): (Vec<i8>, Vec<i8>) = (bytes(queries * dim, 31), bytes(rows * dim, 17));
            let dot = |a: &[i8], b: &[i8]| a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum();
            let expected: Vec<i32> = a.chunks(dim).flat_map(|a| b.chunks(dim).map(|b| dot(a, b))).collect();
            for multiply in [dot_codes, portable] {
                let mut products = vec![0; queries * rows];
                multiply(&a, &b, dim, &mut products);
                assert_eq!(products, expected, "{queries} {rows} {dim}");
            }
        }
    }
}
