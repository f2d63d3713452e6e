//! Finds the bone, clip or other item that a user named.

use crate::{Error, Report, Result};
use std::collections::HashMap;
use throng_formats::Skeleton;

/// The names of a list of items.
///
/// Where items share a name, `NAME#2` is the second of them.
pub struct Names<'a> {
    kind: &'a str,
    names: Vec<&'a str>,
    bearers: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Names<'a> {
    /// `kind` is what messages call an item, such as `clip`.
    pub fn new(kind: &'a str, names: impl IntoIterator<Item = &'a str>) -> Self {
        let names: Vec<&str> = names.into_iter().collect();
        let mut bearers: HashMap<_, Vec<_>> = HashMap::new();
        for (index, &name) in names.iter().enumerate() {
            bearers.entry(name).or_default().push(index);
        }
        Self { kind, names, bearers }
    }

    /// The bones of a skeleton. `kind` is `bone`, or `source bone` and the like.
    pub fn bones(kind: &'a str, skeleton: &'a Skeleton) -> Self {
        Self::new(kind, skeleton.bones.iter().map(|bone| bone.name.as_str()))
    }

    /// The index of the item of that name, else of the only one that differs in case alone.
    pub fn find(&self, name: &str, report: &dyn Report) -> Result<usize> {
        let (index, warning) = self.resolve(name).map_err(|mistake| Error::new(mistake, ""))?;
        warning.into_iter().for_each(|warning| report.warn(&warning));
        Ok(index)
    }

    /// Every item of exactly that name.
    pub fn exactly(&self, name: &str) -> &[usize] {
        self.bearers.get(name).map_or(&[], Vec::as_slice)
    }

    /// The text that names this item and no other.
    pub fn spelling(&self, index: usize) -> String {
        let name = self.names[index];
        match self.exactly(name) {
            [_] => name.to_owned(),
            shared => format!("{name}#{}", shared.partition_point(|&other| other <= index)),
        }
    }

    /// An index, perhaps with a warning, or what is wrong and how to mend it.
    pub(super) fn resolve(
        &self,
        name: &str,
    ) -> std::result::Result<(usize, Option<String>), String> {
        let kind = self.kind;
        let mut found = self.exactly(name).to_vec();
        if found.is_empty() {
            if let Some(index) = self.numbered(name) {
                return Ok((index, None));
            }
            let lower = name.to_lowercase();
            found
                .extend((0..self.names.len()).filter(|&at| self.names[at].to_lowercase() == lower));
        }
        match found[..] {
            [] => Err(format!(
                "there is no {kind} {name:?}; {}",
                suggestion(name, self.names.clone())
            )),
            [index] => {
                let actual = self.names[index];
                let warning = || format!("taking {name:?} for the {kind} {actual:?}");
                Ok((index, (actual != name).then(warning)))
            }
            _ => {
                let listed = |&index: &usize| format!("{:?} (index {index})", self.spelling(index));
                let all: Vec<String> = found.iter().map(listed).collect();
                Err(format!("{name:?} fits more than one {kind}; write {}", all.join(" or ")))
            }
        }
    }

    fn numbered(&self, name: &str) -> Option<usize> {
        let (shared, number) = name.rsplit_once('#')?;
        self.exactly(shared).get(number.parse::<usize>().ok()?.checked_sub(1)?).copied()
    }
}

/// The remedy for a word that is none of `known`: the closest ones, or else what there is.
pub fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_LISTED: usize = 16;
    let known: Vec<&str> = known.into_iter().collect();
    let quoted = |words: &[&str]| words.iter().map(|word| format!("{word:?}")).collect::<Vec<_>>();
    match nearest(word, known.iter().copied())[..] {
        [] if known.is_empty() => "there are none".to_owned(),
        [] if known.len() <= MOST_LISTED => format!("use one of {}", quoted(&known).join(", ")),
        [] => {
            let closest: Vec<&str> =
                ranked(word, known).iter().take(3).map(|near| near.1).collect();
            format!("the closest are {}", quoted(&closest).join(", "))
        }
        ref near => format!("did you mean {}?", quoted(near).join(" or ")),
    }
}

/// Up to three words that `word` may be a misspelling of, the likeliest first.
pub(super) fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let ranked = ranked(word, known);
    let floor = ranked.first().map_or(0.0, |&(best, _)| (best - 0.1).max(0.55));
    ranked.iter().take(3).filter(|near| near.0 >= floor).map(|near| near.1).collect()
}

fn ranked<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Vec<(f64, &'a str)> {
    // The comparison is quadratic, and a name's start is enough to judge by.
    let plain = |text: &str| -> String {
        text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).take(96).collect()
    };
    let word = plain(word);
    let likeness = |other: &str| {
        let other = plain(other);
        let edits = strsim::normalized_damerau_levenshtein(&word, &other);
        // A name without its prefix, such as `mixamorig:`, is far in edits but plainly meant.
        let part =
            word.len().min(other.len()) >= 3 && (other.contains(&word) || word.contains(&other));
        if part { 0.6 + 0.4 * edits } else { edits }
    };
    let mut ranked: Vec<_> = known.into_iter().map(|other| (likeness(other), other)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.dedup_by_key(|near| near.1);
    ranked
}
