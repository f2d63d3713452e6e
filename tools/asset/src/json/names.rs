//! Finds the bone, clip or other item that a user named.

use crate::{Error, Report, Result};
use std::collections::HashMap;
use throng_formats::Skeleton;

/// The most names that a message offers as the one that was meant.
const MOST_OFFERED: usize = 3;
/// The least likeness of a misspelling, from 0 to 1. Below it about half of the letters differ.
const LEAST_LIKENESS: f64 = 0.55;
/// How much less alike than the best a name may be and still be offered beside it.
const LIKENESS_MARGIN: f64 = 0.1;
/// The likeness that a name has at least if it contains the other, which is enough to be offered.
const CONTAINED_LIKENESS: f64 = 0.6;
/// The fewest letters for that, since one or two are found in almost any name.
const SHORTEST_CONTAINED: usize = 3;
/// The letters of a name that are compared. The work is quadratic, and a start is enough to judge
/// by.
const COMPARED_LETTERS: usize = 96;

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
        let (index, warning) = self.resolve(name)?;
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
    pub(super) fn resolve(&self, name: &str) -> Result<(usize, Option<String>)> {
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
            [] => Err(Error::new(
                format!("there is no {kind} {name:?}"),
                suggestion(name, self.names.clone()),
            )),
            [index] => {
                let actual = self.names[index];
                let warning = || format!("taking {name:?} for the {kind} {actual:?}");
                Ok((index, (actual != name).then(warning)))
            }
            _ => {
                let listed = |&index: &usize| format!("{:?} (index {index})", self.spelling(index));
                let all: Vec<String> = found.iter().map(listed).collect();
                let remedy = format!("write {}", all.join(" or "));
                Err(Error::new(format!("{name:?} fits more than one {kind}"), remedy))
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
                ranked(word, known).iter().take(MOST_OFFERED).map(|near| near.1).collect();
            format!("the closest are {}", quoted(&closest).join(", "))
        }
        ref near => format!("did you mean {}?", quoted(near).join(" or ")),
    }
}

/// Up to three words that `word` may be a misspelling of, the likeliest first.
pub(super) fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let ranked = ranked(word, known);
    let floor =
        ranked.first().map_or(0.0, |&(best, _)| (best - LIKENESS_MARGIN).max(LEAST_LIKENESS));
    ranked.iter().take(MOST_OFFERED).filter(|near| near.0 >= floor).map(|near| near.1).collect()
}

fn ranked<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Vec<(f64, &'a str)> {
    let plain = |text: &str| -> String {
        text.chars()
            .filter(|c| c.is_alphanumeric())
            .flat_map(char::to_lowercase)
            .take(COMPARED_LETTERS)
            .collect()
    };
    let word = plain(word);
    let likeness = |other: &str| {
        let other = plain(other);
        let edits = strsim::normalized_damerau_levenshtein(&word, &other);
        // A name without its prefix, such as `mixamorig:`, is far in edits but plainly meant.
        let part = word.len().min(other.len()) >= SHORTEST_CONTAINED
            && (other.contains(&word) || word.contains(&other));
        if part { CONTAINED_LIKENESS + (1.0 - CONTAINED_LIKENESS) * edits } else { edits }
    };
    let mut ranked: Vec<_> = known.into_iter().map(|other| (likeness(other), other)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.dedup_by_key(|near| near.1);
    ranked
}
