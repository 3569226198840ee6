//! word2vec binary: a line with the count and dimension, then each word, a space and its floats.

use anlam_io::Result;

use super::collector::Collector;
use super::source::Source;
use super::text_layout::Header;
use crate::Vectors;

pub fn read(source: &mut Source, Header { rows, dim }: Header, limit: usize) -> Result<Vectors> {
    let (mut words, mut word, wanted) = (Collector::default(), Vec::new(), rows.min(limit));
    source.word(b'\n', &mut word)?;
    source.expect(wanted, dim.saturating_mul(size_of::<f32>()).saturating_add(1))?;
    let mut values = source.room_for(wanted * dim);
    for _ in 0..wanted {
        source.word(b' ', &mut word)?;
        // The C tool ends a record with a newline, and gensim does not.
        let newlines = word.iter().take_while(|&&byte| byte == b'\n').count();
        words.push(&word[newlines..], None);
        source.append(dim, &mut values)?;
    }
    if wanted == rows && !source.peek(1024)?.trim_ascii().is_empty() {
        return Err(source.damaged(format!(
            "more follows the {rows} rows that it announces, as when a word holds a space; export it as text"
        )));
    }
    words.into_vectors(values, dim, source)
}

pub fn push_record(word: &[u8], row: &[f32], out: &mut Vec<u8>) {
    out.extend_from_slice(word);
    out.push(b' ');
    out.extend_from_slice(bytemuck::cast_slice(row));
    out.push(b'\n');
}
