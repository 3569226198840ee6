//! The compressed matrix of fastText's `.ftz`, where each stretch of a row is one of 256 centroids.

use anlam_io::Result;

use super::source::Source;

const CENTROIDS: usize = 256;
/// The most numbers that a byte may unpack to. fastText's default is 2.
const WIDEST_PART: usize = 128;

struct Codebook {
    parts: usize,
    part_dim: usize,
    centroids: Vec<f32>,
}

impl Codebook {
    fn read(source: &mut Source, dim: usize) -> Result<Self> {
        let [stored_dim, parts, part_dim, last_dim] = source.value::<[u32; 4]>()?.map(|size| size as usize);
        if stored_dim != dim
            || !(1..=part_dim).contains(&last_dim)
            || parts.checked_sub(1).map(|others| others * part_dim + last_dim) != Some(dim)
        {
            return Err(source.damaged("its quantiser does not fit its matrix"));
        }
        if dim.div_ceil(parts) > WIDEST_PART {
            return Err(source.fault(format!(
                "it packs more than {WIDEST_PART} numbers into a byte; use its .bin, or quantize it with a lower -dsub"
            )));
        }
        let mut centroids = Vec::new();
        source.append(dim * CENTROIDS, &mut centroids)?;
        Ok(Self { parts, part_dim, centroids })
    }

    fn decode(&self, codes: &[u8], row: &mut [f32]) {
        for (part, (stretch, &code)) in row.chunks_mut(self.part_dim).zip(codes).enumerate() {
            let start = part * CENTROIDS * self.part_dim + usize::from(code) * stretch.len();
            stretch.copy_from_slice(&self.centroids[start..][..stretch.len()]);
        }
    }
}

/// Reads a matrix that must have this shape, and unpacks it.
pub fn read_matrix(source: &mut Source, rows: usize, dim: usize) -> Result<Vec<f32>> {
    let has_norms = source.value::<u8>()? != 0;
    let (shape, code_count) = (source.value::<[u64; 2]>()?, source.value::<u32>()? as usize);
    let mut codes = Vec::new();
    source.append(code_count, &mut codes)?;
    let codebook = Codebook::read(source, dim)?;
    if shape != [rows as u64, dim as u64] || code_count != rows * codebook.parts {
        return Err(source.damaged("its matrix does not fit its dictionary"));
    }
    let mut norms = vec![1.0; rows];
    if has_norms {
        let mut norm_codes = Vec::<u8>::new();
        source.append(rows, &mut norm_codes)?;
        let norm_book = Codebook::read(source, 1)?;
        norms.chunks_mut(1).zip(norm_codes).for_each(|(norm, code)| norm_book.decode(&[code], norm));
    }
    Ok(crate::table::fill_rows(rows, dim, |id, row| {
        codebook.decode(&codes[id * codebook.parts..][..codebook.parts], row);
        row.iter_mut().for_each(|value| *value *= norms[id]);
    }))
}
