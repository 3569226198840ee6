//! The articles among the pages of a MediaWiki XML dump.

use std::borrow::Cow;

use memchr::memmem;

/// The wiki source of `page`, unless it is a redirect or outside the articles' namespace.
pub fn article_source(page: &str) -> Option<Cow<'_, str>> {
    // The text is escaped, so every `<` starts a tag. Of several revisions the last is the newest.
    let text_tag = memmem::rfind(page.as_bytes(), b"<text")?;
    let (header, text) = page.split_at(text_tag);
    let namespace = header.split_once("<ns>").and_then(|(_, rest)| rest.split_once('<'));
    if namespace.is_some_and(|(number, _)| number.trim() != "0") || header.contains("<redirect") {
        return None;
    }
    let (_, escaped) = text.split_once('>').filter(|(tag, _)| !tag.ends_with('/'))?;
    let (escaped, _) = escaped.split_once('<')?;
    (!is_redirect(escaped)).then(|| html_escape::decode_html_entities(escaped))
}

fn is_redirect(source: &str) -> bool {
    source.trim_start().strip_prefix('#').is_some_and(|rest| {
        let word = rest.split(|letter: char| !letter.is_alphabetic()).next().unwrap_or_default();
        let word = anlam_text::fold_to_ascii(word).to_ascii_lowercase();
        ["redirect", "yonlendirme", "yonlendir"].contains(&word.as_str())
    })
}
