//! The names of a machine's states. Nested machines are flattened, and so are ranges of states.

use crate::Result;
use crate::error::find;
use std::ops::Range;

/// Each name with the states that it stands for: every state's own first, then the nested machines'.
pub(crate) struct StateNames(Vec<(String, Range<usize>)>);

impl StateNames {
    pub(super) fn new<'a>(
        states: impl Iterator<Item = &'a String>,
        nests: &[(String, Range<usize>)],
    ) -> Self {
        let own = states.enumerate().map(|(index, name)| (name.clone(), index..index + 1));
        Self(own.chain(nests.iter().cloned()).collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn find(&self, name: &str) -> Result<usize> {
        find("state", name, self.0.iter().map(|(name, _)| name.as_str()))
    }

    pub fn name(&self, index: usize) -> &str {
        &self.0[index].0
    }

    pub fn states(&self, index: usize) -> Range<usize> {
        self.0[index].1.clone()
    }
}
