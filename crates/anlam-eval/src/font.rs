//! The one font that drawings are measured and painted with. It is compiled in, so no machine lacks it.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, PxScaleFont, ScaleFont};

/// The size of all text, in pixels to the em.
pub(crate) const SIZE: f32 = 13.0;
/// The height of a line, with room for `İ` and `ş`.
pub(crate) const LINE: f32 = 17.0;
/// From the top of a line to its baseline.
pub(crate) const ASCENT: f32 = 13.0;
const WIDEST_LABEL: f32 = 420.0;

static FONT: LazyLock<FontRef> =
    LazyLock::new(|| FontRef::try_from_slice(dejavu::sans::regular()).expect("the compiled-in font parses"));

/// The font at `zoom` times [`SIZE`].
pub(crate) fn scaled(zoom: f32) -> PxScaleFont<&'static FontRef<'static>> {
    let em = FONT.units_per_em().expect("the compiled-in font has an em");
    FONT.as_scaled(zoom * SIZE * FONT.height_unscaled() / em)
}

pub(crate) fn width(text: &str) -> f32 {
    let font = scaled(1.0);
    text.chars().map(|letter| font.h_advance(font.glyph_id(letter))).sum()
}

/// `text`, with its middle left out if it is too long for a label.
pub(crate) fn shorten(text: &str) -> String {
    let (letters, full) = (text.chars().collect::<Vec<_>>(), width(text));
    if full <= WIDEST_LABEL {
        return text.to_owned();
    }
    let kept = (letters.len() as f32 * WIDEST_LABEL / full / 2.2) as usize;
    letters[..kept].iter().chain(&['…']).chain(&letters[letters.len() - kept..]).collect()
}
