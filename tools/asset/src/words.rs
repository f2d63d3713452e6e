//! The names of bones, clips and files, the words in them, and nouns that are counted.

use std::ops::Range;

/// Splits at punctuation, digits and changes of case: `Bip01LToe0` is `Bip 01 L Toe 0`.
pub fn word_spans(name: &str) -> Vec<Range<usize>> {
    let characters: Vec<(usize, char)> = name.char_indices().collect();
    let mut words: Vec<Range<usize>> = Vec::new();
    for (index, &(at, this)) in characters.iter().enumerate().filter(|(_, c)| c.1.is_alphanumeric())
    {
        let next_is_lower = characters.get(index + 1).is_some_and(|next| next.1.is_lowercase());
        let continues =
            index.checked_sub(1).map(|before| characters[before].1).is_some_and(|before| {
                let capital = this.is_uppercase() && (!before.is_uppercase() || next_is_lower);
                before.is_alphanumeric() && before.is_numeric() == this.is_numeric() && !capital
            });
        match words.last_mut() {
            Some(word) if continues => word.end = at + this.len_utf8(),
            _ => words.push(at..at + this.len_utf8()),
        }
    }
    words
}

/// The words of a name in lower case, without its numbers: `IKFoot_L2` has `ik`, `foot` and `l`.
pub fn words(name: &str) -> Vec<String> {
    let all = word_spans(name).into_iter().map(|span| name[span].to_lowercase());
    all.filter(|word| word.starts_with(char::is_alphabetic)).collect()
}

/// A file's name without its folder and extension.
pub fn stem(path: &std::path::Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// A number with its noun: `1 entry`, `2 entries`.
pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
