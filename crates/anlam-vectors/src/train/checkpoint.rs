//! A learner's matrices in a checkpoint.

use anlam_io::{Checkpoint, ModelWriter};
use anlam_kernels::SharedMatrix;

use super::schedule::Position;
use crate::Result;

/// Where the run stands, with the saved state loaded into `matrices` if it is resumed.
pub fn restore(checkpoint: &Checkpoint, matrices: Vec<&mut SharedMatrix>) -> Result<Position> {
    let Some((position, file)) = checkpoint.restore()? else { return Ok(Position::default()) };
    for (index, matrix) in matrices.into_iter().enumerate() {
        let (values, saved) = (matrix.padded_values(), file.tensor::<f32>(&index.to_string())?);
        if values.len() != saved.len() {
            return Err(file.damaged("a matrix has the wrong size").into());
        }
        values.copy_from_slice(&saved);
    }
    Ok(position)
}

pub fn save(
    checkpoint: &mut Checkpoint,
    position: &Position,
    matrices: Vec<&mut SharedMatrix>,
) -> Result<()> {
    let mut writer = ModelWriter::default();
    for (index, matrix) in matrices.into_iter().enumerate() {
        writer.array(&index.to_string(), matrix.padded_values());
    }
    Ok(checkpoint.save(position, writer)?)
}
