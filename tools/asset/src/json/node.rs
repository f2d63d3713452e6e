//! Typed reading of a document's values.

use super::names::{Names, nearest, suggestion};
use super::remarks::Remarks;
use super::text::{JsonContent, JsonValue, Member};
use std::collections::HashSet;
use std::fmt::Display;
use std::ops::RangeInclusive;

/// How far from 1 the squared length of a typed rotation or direction may be. It allows for numbers
/// with three decimals.
const UNIT_SLACK: f64 = 0.002;

/// One value of a document. A method that gives `None` has noted a mistake.
#[derive(Clone, Copy)]
pub struct JsonNode<'a> {
    remarks: &'a Remarks,
    value: &'a JsonValue,
    /// The key of this value or of the list that holds it; empty at the top.
    key: &'a str,
}

/// An object whose keys have been checked.
pub struct Object<'a> {
    node: JsonNode<'a>,
    members: Vec<&'a Member>,
    /// Keys that were probably meant by unknown ones, and so are not reported as missing too.
    misspelt: Vec<String>,
}

impl<'a> JsonNode<'a> {
    pub(super) fn new(remarks: &'a Remarks, value: &'a JsonValue, key: &'a str) -> Self {
        Self { remarks, value, key }
    }

    /// Notes a mistake here. The text says what is wrong and how to mend it.
    pub fn mistake(self, text: impl Display) {
        self.remarks.mistakes.borrow_mut().push(self.remark(text));
    }

    /// Notes a mistake here and gives `None`.
    pub fn refuse<T>(self, text: impl Display) -> Option<T> {
        self.mistake(text);
        None
    }

    /// Notes a warning here.
    pub fn warn(self, text: impl Display) {
        self.remarks.warnings.borrow_mut().push(self.remark(text));
    }

    fn remark(self, text: impl Display) -> (usize, String) {
        let within = if self.key.is_empty() { String::new() } else { format!("{:?}: ", self.key) };
        (self.value.offset, format!("{within}{text}"))
    }

    /// The line and column, for a message that points at a second place.
    pub fn place(self) -> String {
        super::text::place(&self.remarks.text, self.value.offset)
    }

    fn expected<T>(self, wanted: impl Display) -> Option<T> {
        let found = match &self.value.content {
            JsonContent::Null => "null".to_owned(),
            JsonContent::Boolean(value) => value.to_string(),
            JsonContent::Number(value) => format!("{value:?}"),
            JsonContent::String(text) => format!("the text {text:?}"),
            JsonContent::List(items) => format!("a list of {}", items.len()),
            JsonContent::Object(_) => "an object".to_owned(),
        };
        self.refuse(format!("expected {wanted}, found {found}"))
    }

    /// Whether it is `null`.
    pub fn is_null(self) -> bool {
        matches!(self.value.content, JsonContent::Null)
    }

    /// Whether it is text.
    pub fn is_string(self) -> bool {
        matches!(self.value.content, JsonContent::String(_))
    }

    /// Whether it is a number.
    pub fn is_number(self) -> bool {
        matches!(self.value.content, JsonContent::Number(_))
    }

    /// Whether it is a list.
    pub fn is_list(self) -> bool {
        matches!(self.value.content, JsonContent::List(_))
    }

    /// Whether it is an object.
    pub fn is_object(self) -> bool {
        matches!(self.value.content, JsonContent::Object(_))
    }

    /// `true` or `false`.
    pub fn boolean(self) -> Option<bool> {
        match self.value.content {
            JsonContent::Boolean(value) => Some(value),
            _ => self.expected("true or false"),
        }
    }

    /// A number that is finite as an `f32` too.
    pub fn number(self) -> Option<f64> {
        match self.value.content {
            JsonContent::Number(value) if (value as f32).is_finite() => Some(value),
            JsonContent::Number(_) => self.refuse("the number is too large"),
            _ => self.expected("a number"),
        }
    }

    /// A number in a range, whose end may be infinite.
    pub fn number_in(self, range: RangeInclusive<f64>) -> Option<f64> {
        match (self.number()?, range.start(), range.end()) {
            (value, ..) if range.contains(&value) => Some(value),
            (_, low, &f64::INFINITY) => self.expected(format!("a number of at least {low}")),
            (_, low, high) => self.expected(format!("a number from {low} to {high}")),
        }
    }

    /// A whole number from 0 to `most`.
    pub fn count(self, most: usize) -> Option<usize> {
        match self.number_in(0.0..=most as f64)? {
            count if count.fract() == 0.0 => Some(count as usize),
            _ => self.expected("a whole number"),
        }
    }

    /// A number as an archive stores it.
    pub fn float(self) -> Option<f32> {
        self.number().map(|number| number as f32)
    }

    /// A number from 0 to 1.
    pub fn share(self) -> Option<f32> {
        self.number_in(0.0..=1.0).map(|share| share as f32)
    }

    /// A rotation or a direction, whose length is 1 but for the rounding of typed numbers.
    pub fn unit<const N: usize>(self) -> Option<[f32; N]> {
        let values: [f32; N] = self.array(Self::float)?;
        let square: f64 = values.iter().map(|&value| f64::from(value).powi(2)).sum();
        if (square - 1.0).abs() > UNIT_SLACK {
            return self
                .refuse(format!("its length is {:.4}; scale it to length 1", square.sqrt()));
        }
        Some(values)
    }

    /// A list of exactly `N` values, each read by `read`.
    pub fn array<T, const N: usize>(self, read: impl Fn(Self) -> Option<T>) -> Option<[T; N]> {
        if !matches!(&self.value.content, JsonContent::List(items) if items.len() == N) {
            return self.expected(format!("a list of {N}"));
        }
        let items: Vec<T> = self.items().into_iter().filter_map(read).collect();
        items.try_into().ok()
    }

    /// Text, which may be empty.
    pub fn string(self) -> Option<&'a str> {
        match &self.value.content {
            JsonContent::String(text) => Some(text),
            _ => self.expected("text in quotes"),
        }
    }

    /// Text that is not empty.
    pub fn name(self) -> Option<&'a str> {
        match self.string()? {
            "" => self.refuse("it must not be empty"),
            name => Some(name),
        }
    }

    /// The index of the item that this text names.
    pub fn name_in(self, names: &Names) -> Option<usize> {
        match names.resolve(self.string()?) {
            Ok((index, warning)) => {
                warning.into_iter().for_each(|warning| self.warn(warning));
                Some(index)
            }
            Err(mistake) => self.refuse(mistake),
        }
    }

    /// One of some words, each with its meaning.
    pub fn choice<T: Clone>(self, options: &[(&str, T)]) -> Option<T> {
        let word = self.string()?;
        let chosen = options.iter().find(|(option, _)| *option == word);
        chosen.map(|(_, meaning)| meaning.clone()).or_else(|| {
            let hint = suggestion(word, options.iter().map(|&(option, _)| option));
            self.refuse(format!("unknown value {word:?}; {hint}"))
        })
    }

    /// The items of a list. Any other value has none, and is noted as a mistake.
    pub fn items(self) -> Vec<Self> {
        match &self.value.content {
            JsonContent::List(items) => items.iter().map(|value| Self { value, ..self }).collect(),
            _ => self.expected("a list in [ ]").unwrap_or_default(),
        }
    }

    /// The items of a list, or a text by itself.
    pub fn texts(self) -> Vec<Self> {
        if self.is_string() { vec![self] } else { self.items() }
    }

    /// The keys, as text, and values of an object whose keys the user chooses.
    pub fn entries(self) -> Vec<(Self, Self)> {
        let entry = |member: &'a Member| (self.label(member), self.member(member));
        self.members().unwrap_or_default().into_iter().map(entry).collect()
    }

    /// An object that may have these keys only.
    pub fn object(self, keys: &[&str]) -> Option<Object<'a>> {
        let members = self.members()?;
        let mut misspelt = Vec::new();
        for member in members.iter().filter(|member| !keys.contains(&member.key.as_str())) {
            let key = &member.key;
            let known = keys.iter().copied();
            misspelt.extend(nearest(key, known.clone()).first().map(|&meant| meant.to_owned()));
            self.label(member).mistake(format!("unknown key {key:?}; {}", suggestion(key, known)));
        }
        Some(Object { node: self, members, misspelt })
    }

    /// The value of a key, if this is an object that has it. Nothing is checked or noted.
    pub fn peek(self, key: &str) -> Option<Self> {
        let JsonContent::Object(members) = &self.value.content else { return None };
        members.iter().find(|member| member.key == key).map(|member| self.member(member))
    }

    fn members(self) -> Option<Vec<&'a Member>> {
        let JsonContent::Object(members) = &self.value.content else {
            return self.expected("an object in { }");
        };
        let mut seen = HashSet::new();
        let (firsts, repeats): (Vec<_>, Vec<_>) =
            members.iter().partition(|member| seen.insert(&member.key));
        for member in repeats {
            self.label(member).mistake(format!("key {:?} is repeated; keep one", member.key));
        }
        Some(firsts)
    }

    fn label(self, member: &'a Member) -> Self {
        Self { value: &member.label, ..self }
    }

    fn member(self, member: &'a Member) -> Self {
        Self { value: &member.value, key: &member.key, ..self }
    }
}

impl<'a> Object<'a> {
    /// The object as a value, to note a mistake on.
    pub fn node(&self) -> JsonNode<'a> {
        self.node
    }

    /// The value of a key that may be left out.
    pub fn get(&self, key: &str) -> Option<JsonNode<'a>> {
        let member = self.members.iter().find(|member| member.key == key)?;
        Some(self.node.member(member))
    }

    /// The value of a key that must be there.
    pub fn require(&self, key: &str) -> Option<JsonNode<'a>> {
        let found = self.get(key);
        if found.is_none() && !self.misspelt.iter().any(|meant| meant == key) {
            self.node.mistake(format!("key {key:?} is missing; add it"));
        }
        found
    }

    /// The members of an object that may be left out, and whose keys are names.
    pub fn named(&self, key: &str) -> Vec<(&'a str, JsonNode<'a>)> {
        let entries = self.get(key).map(JsonNode::entries).unwrap_or_default();
        entries.into_iter().filter_map(|(name, node)| Some((name.name()?, node))).collect()
    }

    /// The items of a list that may be left out.
    pub fn list(&self, key: &str) -> Vec<JsonNode<'a>> {
        self.get(key).map(JsonNode::items).unwrap_or_default()
    }
}
