//! Rows rounded to signed bytes, and their exact products.

use crate::simd::vectorized;

/// Rounds `row` into `codes`, which are zeros, and returns its scale.
#[inline(always)]
pub fn round_row(row: &[f32], codes: &mut [i8]) -> f32 {
    // Magnitudes order as their bits do, and an integer maximum vectorises.
    let largest = f32::from_bits(row.iter().map(|value| value.abs().to_bits()).max().unwrap_or(0));
    let scale = largest / 127.0;
    if scale > 0.0 {
        // Adding 1.5 × 2²³ leaves the rounded integer in the low bits.
        let round = |value: f32| (value / scale + 12_582_912.0).to_bits() as i8;
        codes.iter_mut().zip(row).for_each(|(code, &value)| *code = round(value));
    }
    scale
}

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

    const LANES: usize = 16;
    const BYTES: usize = 64;
    /// The vectors of rows that meet each query together.
    const WIDTH: usize = 4;
    const ROWS: usize = WIDTH * LANES;

    /// Four bytes of each of [`ROWS`] rows. With a row in each lane, no sum has to cross lanes.
    type Column = [__m512i; WIDTH];

    #[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
    pub fn multiply(queries: &[i8], rows: &[i8], dim: usize, products: &mut [i32]) {
        let (count, words) = (rows.len() / dim, dim.div_ceil(4));
        // Each query in words of four bytes, after what cancels the 128 that `turn` adds to every byte of a row.
        let mut prepared = vec![0i32; queries.len() / dim * (1 + words)];
        for (query, prepared) in queries.chunks_exact(dim).zip(prepared.chunks_exact_mut(1 + words)) {
            prepared[0] = query.iter().map(|&code| i32::from(code)).sum::<i32>().wrapping_mul(-128);
            bytemuck::cast_slice_mut(&mut prepared[1..])[..dim].copy_from_slice(query);
        }
        let mut columns = vec![[_mm512_setzero_si512(); WIDTH]; words.next_multiple_of(LANES)];
        for (tile, first) in rows.chunks(ROWS * dim).zip((0..).step_by(ROWS)) {
            turn(tile, dim, &mut columns);
            let mut outputs = products.chunks_exact_mut(count).map(|products| &mut products[first..]);
            let mut store = |sums: &Column| {
                let (sums, out) =
                    (bytemuck::cast_ref::<_, [i32; ROWS]>(sums), outputs.next().unwrap_or_default());
                match out.first_chunk_mut() {
                    Some(whole) => *whole = *sums,
                    None => out.copy_from_slice(&sums[..count - first]),
                }
            };
            let mut fours = prepared.chunks_exact(4 * (1 + words));
            for queries in &mut fours {
                sums::<4>(queries, &columns[..words]).iter().for_each(&mut store);
            }
            for query in fours.remainder().chunks_exact(1 + words) {
                store(&sums::<1>(query, &columns[..words])[0]);
            }
        }
    }

    /// Transposes up to [`ROWS`] rows, and makes their bytes unsigned, as the instruction wants one side.
    #[inline]
    #[target_feature(enable = "avx512f,avx512bw")]
    fn turn(tile: &[i8], dim: usize, columns: &mut [Column]) {
        let low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
        let high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
        for (place, rows) in tile.chunks(LANES * dim).enumerate() {
            for (step, columns) in columns.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                let within_row = u64::MAX >> (BYTES - BYTES.min(dim - step * BYTES));
                let mut vectors = [_mm512_setzero_si512(); LANES];
                for row in 0..LANES {
                    let start = row * dim + step * BYTES;
                    let (from, mask) =
                        (rows.as_ptr().wrapping_add(start), if start < rows.len() { within_row } else { 0 });
                    // The next tile is asked for in order, since these loads jump about.
                    _mm_prefetch::<_MM_HINT_T0>(
                        rows.as_ptr().wrapping_add(ROWS * dim + (step * LANES + row) * BYTES),
                    );
                    // SAFETY: the mask lets through only bytes of a row that `rows` holds.
                    let bytes = unsafe { _mm512_maskz_loadu_epi8(mask, from) };
                    vectors[row] = _mm512_xor_si512(bytes, _mm512_set1_epi8(i8::MIN));
                }
                for _ in 0..LANES.ilog2() {
                    let before = vectors;
                    for pair in 0..LANES / 2 {
                        vectors[2 * pair] =
                            _mm512_permutex2var_epi32(before[pair], low, before[pair + LANES / 2]);
                        vectors[2 * pair + 1] =
                            _mm512_permutex2var_epi32(before[pair], high, before[pair + LANES / 2]);
                    }
                }
                for word in 0..LANES {
                    columns[word][place] = vectors[word];
                }
            }
        }
    }

    #[inline]
    #[target_feature(enable = "avx512f,avx512vnni")]
    fn sums<const QUERIES: usize>(prepared: &[i32], columns: &[Column]) -> [Column; QUERIES] {
        let (mut sums, mut queries) = ([[_mm512_setzero_si512(); WIDTH]; QUERIES], [prepared; QUERIES]);
        for query in 0..QUERIES {
            let own = &prepared[query * (1 + columns.len())..];
            (sums[query], queries[query]) = ([_mm512_set1_epi32(own[0]); WIDTH], &own[1..][..columns.len()]);
        }
        for word in 0..columns.len() {
            for query in 0..QUERIES {
                let bytes = _mm512_set1_epi32(queries[query][word]);
                for place in 0..WIDTH {
                    sums[query][place] = _mm512_dpbusd_epi32(sums[query][place], columns[word][place], bytes);
                }
            }
        }
        sums
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn products_are_exact_for_every_shape() {
        let bytes = |count: usize, step: usize| (0..count).map(|at| (at * at * step / 7) as i8).collect();
        for [queries, rows, dim] in [[1, 1, 1], [5, 70, 3], [9, 37, 64], [4, 128, 188], [7, 150, 300]] {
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
