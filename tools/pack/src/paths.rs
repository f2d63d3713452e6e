//! Paths as a pack writes them: relative to the pack, with variables and wildcards.

use glob::{MatchOptions, Pattern};
use std::path::{Path, PathBuf};
use throng_asset::json::JsonNode;

/// Why a source is not on this machine.
pub(super) struct Absent(pub String);

/// A path's text with each `${NAME}` or `${NAME:-DEFAULT}` replaced from the environment.
pub(super) fn expand(node: JsonNode) -> Option<Result<String, Absent>> {
    let mut rest = node.name()?;
    let mut text = String::new();
    if rest.contains(char::is_control) {
        return node.refuse(format!("{rest:?} is no path; write a backslash as \\\\, or use /"));
    }
    while let Some((before, after)) = rest.split_once("${") {
        let Some((variable, after)) = after.split_once('}') else {
            return node.refuse("a ${ is not closed; write ${NAME}");
        };
        let (name, default) = variable.split_once(":-").unzip();
        let name = name.unwrap_or(variable);
        let value = std::env::var(name).ok().filter(|value| !value.is_empty());
        let Some(value) = value.as_deref().or(default) else {
            return Some(Err(Absent(format!("the environment variable {name} is not set"))));
        };
        text.extend([before, value]);
        rest = after;
    }
    Some(Ok(text + rest))
}

/// `written` from `folder`, with either kind of slash.
fn joined(folder: &Path, written: &str) -> PathBuf {
    let literal = folder.join(written);
    if literal.exists() { literal } else { folder.join(written.replace('\\', "/")) }
}

/// The one file that a value names, if it is there.
pub(super) fn locate(node: JsonNode, folder: &Path) -> Option<Result<PathBuf, Absent>> {
    Some(expand(node)?.and_then(|written| existing(joined(folder, &written))))
}

/// The one file that a value names, without which the pack is wrong.
pub(super) fn require(node: JsonNode, folder: &Path) -> Option<PathBuf> {
    match locate(node, folder)? {
        Ok(path) => Some(path),
        Err(Absent(why)) => node.refuse(format!("{why}; correct the path")),
    }
}

fn existing(path: PathBuf) -> Result<PathBuf, Absent> {
    // A file that cannot be looked at is not missing: reading it will say what is wrong.
    match path.try_exists() {
        Ok(false) => Err(Absent(format!("{} does not exist", path.display()))),
        _ => Ok(path),
    }
}

pub(super) fn has_wildcard(text: &str) -> bool {
    text.contains(['*', '?'])
}

/// Brackets are common in the names of files and takes, so they are no wildcards here.
fn pattern_text(text: &str) -> String {
    text.replace('[', "[[]")
}

/// Whether a name fits a pattern of `*` and `?`, in any case.
pub(super) fn fits(pattern: &str, name: &str) -> bool {
    let mut pattern = pattern_text(pattern);
    while pattern.contains("**") {
        pattern = pattern.replace("**", "*");
    }
    let options = MatchOptions { case_sensitive: false, ..MatchOptions::new() };
    Pattern::new(&pattern).is_ok_and(|pattern| pattern.matches_with(name, options))
}

/// The files that `written` names from `folder`, in order; at least one. `**` is any folders.
pub(super) fn matching(folder: &Path, written: &str) -> Result<Vec<PathBuf>, Absent> {
    let literal = joined(folder, written);
    if !has_wildcard(written) || literal.exists() {
        return existing(literal).map(|path| vec![path]);
    }
    let escaped = PathBuf::from(Pattern::escape(&folder.to_string_lossy()));
    let pattern = escaped.join(pattern_text(&written.replace('\\', "/")));
    // Hidden files are left out: macOS puts `._walk.fbx` beside `walk.fbx` on a foreign disk.
    let options = MatchOptions {
        case_sensitive: false,
        require_literal_leading_dot: true,
        ..MatchOptions::new()
    };
    let found = glob::glob_with(&pattern.to_string_lossy(), options).into_iter().flatten();
    let mut files: Vec<PathBuf> = found.flatten().filter(|path| path.is_file()).collect();
    files.sort();
    if files.is_empty() {
        Err(Absent(format!("no file fits {}", literal.display())))
    } else {
        Ok(files)
    }
}
