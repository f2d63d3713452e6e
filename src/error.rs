//! Everything that can go wrong.

use std::path::PathBuf;

/// The result of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call failed. Nothing was changed by it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read.
    #[error("{}: cannot read it: {cause}; check the path", file.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        file: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The bytes are not an archive, are damaged, or need a later release.
    #[error("{}: {problem}", file.display())]
    #[non_exhaustive]
    BadArchive {
        /// The file, or `archive in memory`.
        file: PathBuf,
        /// What is wrong, and the remedy.
        problem: String,
    },
    /// Nothing of this kind has the name.
    #[error("there is no {kind} named {name:?}; {}", offer(closest))]
    #[non_exhaustive]
    UnknownName {
        /// What was looked for, such as `bone` or `clip`.
        kind: &'static str,
        /// The name that was given.
        name: String,
        /// The closest names that exist.
        closest: Vec<String>,
    },
    /// Several bones have the name.
    #[error("bones {bones:?} are all named {name:?}; rename one in the source file")]
    #[non_exhaustive]
    AmbiguousBone {
        /// The name.
        name: String,
        /// Every bone that has it.
        bones: Vec<usize>,
    },
    /// Something was made for another skeleton.
    #[error("{item} belongs to another skeleton; retarget it, or bake both against one skeleton")]
    #[non_exhaustive]
    WrongSkeleton {
        /// What it is, with its name.
        item: String,
    },
    /// An operation of a program cannot be done.
    #[error("operation {index} ({operation}): {cause}")]
    #[non_exhaustive]
    Program {
        /// Its place in the program, from 0.
        index: usize,
        /// The name of the method that added it.
        operation: &'static str,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// A buffer or list has the wrong size.
    #[error("{item} is {given}, but {needed} is needed")]
    #[non_exhaustive]
    WrongSize {
        /// What was measured.
        item: &'static str,
        /// The size that was given.
        given: usize,
        /// The size that is needed.
        needed: usize,
    },
    /// The character was removed, or belongs to another crowd.
    #[error("the character was removed or belongs to another crowd; use the handle from `spawn`")]
    StaleCharacter,
    /// Every row of the crowd is taken.
    #[error("the crowd is full at {capacity} characters; remove one, or build a larger crowd")]
    #[non_exhaustive]
    Full {
        /// The crowd's capacity.
        capacity: usize,
    },
    /// Every place for a pose of the host's is taken.
    #[error(
        "the crowd has room for {capacity} poses of the host's; clear one, or raise `host_poses` when it is built"
    )]
    #[non_exhaustive]
    HostPosesFull {
        /// What [`crate::CrowdBuilder::host_poses`] gave.
        capacity: usize,
    },
    /// Any other argument that cannot be used.
    #[error("{problem}")]
    #[non_exhaustive]
    Invalid {
        /// What is wrong, and the remedy.
        problem: String,
    },
}

fn offer(closest: &[String]) -> String {
    if closest.is_empty() {
        "there are none at all".to_owned()
    } else {
        format!("the closest are {closest:?}")
    }
}

impl Error {
    pub(crate) fn invalid(problem: impl Into<String>) -> Self {
        Self::Invalid { problem: problem.into() }
    }

    /// Says in which named part of a graph the fault is.
    pub(crate) fn within(self, kind: &str, name: &str) -> Self {
        if name.is_empty() { self } else { Self::invalid(format!("{kind} {name:?}: {self}")) }
    }

    pub(crate) fn unknown<'a>(
        kind: &'static str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let (wanted, mut known) = (name.to_lowercase(), Vec::from_iter(known));
        known.sort_by_cached_key(|known| strsim::levenshtein(&known.to_lowercase(), &wanted));
        let closest = known.into_iter().take(3).map(str::to_owned).collect();
        Self::UnknownName { kind, name: name.to_owned(), closest }
    }
}

/// The place of the first item that has a name.
pub(crate) fn find<'a>(
    kind: &'static str,
    name: &str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize> {
    known.clone().position(|known| known == name).ok_or_else(|| Error::unknown(kind, name, known))
}

pub(crate) fn check_size(item: &'static str, given: usize, needed: usize) -> Result<()> {
    if given == needed { Ok(()) } else { Err(Error::WrongSize { item, given, needed }) }
}

/// The item that a handle or an index from the user stands for.
pub(crate) fn pick<'a, T>(kind: &str, items: &'a [T], index: usize) -> Result<&'a T> {
    let count = items.len();
    items.get(index).ok_or_else(|| {
        Error::invalid(format!("there is no {kind} {index}; there are {count}, counted from 0"))
    })
}
