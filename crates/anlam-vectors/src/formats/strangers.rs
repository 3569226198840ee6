//! Files that people take for vectors, and what to do with each.

const PICKLE: &str = "a Python pickle, as gensim's save() writes. Opening one can run code, so anlam does not. \
    Export it in Python with gensim.utils.SaveLoad.load(path).wv.save_word2vec_format('m.bin', binary=True), \
    without .wv for KeyedVectors; gensim.models.fasttext.save_facebook_model keeps a FastText model's subwords";
const ARCHIVE: &str = "an archive; unpack it and name the file of vectors inside";
const WEB_PAGE: &str = "a web page, which a failed download leaves behind; download the file itself";
const EXPORT: &str = "export its vectors as word2vec text or binary with the tool that made it";

/// What the file that starts with `head` is, if it is of a known kind that holds no readable vectors.
pub fn describe(head: &[u8]) -> Option<String> {
    let starts = |signatures: &[&[u8]]| signatures.iter().any(|signature| head.starts_with(signature));
    let opening = head.trim_ascii_start().iter().take(16).map(u8::to_ascii_lowercase).collect::<Vec<_>>();
    Some(if matches!(head, [0x80, 2..=5, ..]) || starts(&[b"ccopy_reg\n", b"cgensim.", b"(dp0\n"]) {
        PICKLE.into()
    } else if starts(&[b"PK\x03\x04", b"PK\x05\x06"]) {
        format!("a zip file, which is {ARCHIVE}. If PyTorch, NumPy or a spreadsheet saved it, {EXPORT}")
    } else if starts(&[b"7z\xBC\xAF", b"Rar!\x1A"]) || head.get(257..262) == Some(b"ustar") {
        ARCHIVE.into()
    } else if starts(&[b"\x93NUMPY"]) {
        format!("a NumPy array, which has numbers but no words; {EXPORT}")
    } else if starts(&[b"version https://git-lfs"]) {
        "a Git LFS pointer, not the file itself; run `git lfs pull`".into()
    } else if opening.starts_with(b"<!doctype html") || opening.starts_with(b"<html") {
        WEB_PAGE.into()
    } else {
        let others: [(&[u8], &str); 6] = [
            (b"\x89HDF", "an HDF5 file"),
            (b"FiFu", "a finalfusion model"),
            (b"GGUF", "a GGUF model"),
            (b"PAR1", "a Parquet table"),
            (b"SQLite format 3", "an SQLite database, as Magnitude writes"),
            (b"{\"", "JSON"),
        ];
        format!("{}; {EXPORT}", others.iter().find(|(signature, _)| head.starts_with(signature))?.1)
    })
}
