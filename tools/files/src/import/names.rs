//! Names: which node is which bone, and what clips and float tracks are called.

use super::scene::Scene;
use std::collections::{HashMap, HashSet};
use throng_formats::Skeleton;

/// What exporters call a take that nobody named.
const GENERIC_TAKES: [&str; 4] = ["take 001", "mixamo.com", "unreal take", "default take"];

/// Whether a take's name says nothing. Blender wraps names, as in `Armature|mixamo.com|Layer0`.
pub fn is_generic(take: &str) -> bool {
    take.split('|').any(|part| GENERIC_TAKES.contains(&part.trim().to_lowercase().as_str()))
}

/// Hands out names that differ from each other.
#[derive(Default)]
pub(crate) struct UniqueNames {
    taken: HashSet<String>,
    repeats: HashMap<String, usize>,
}

impl UniqueNames {
    /// `name`, or else `name_2`, `name_3` and so on.
    pub fn claim(&mut self, name: &str) -> String {
        let mut unique = name.to_owned();
        while !self.taken.insert(unique.clone()) {
            let count = self.repeats.entry(name.to_owned()).or_insert(1);
            *count += 1;
            unique = format!("{name}_{count}");
        }
        unique
    }

    /// The name of the clip that is made from `take` of the file with this `stem`.
    pub fn clip(&mut self, take: &str, stem: &str) -> String {
        if take.trim().is_empty() || is_generic(take) {
            self.claim(stem)
        } else if self.taken.contains(take) {
            self.claim(&format!("{take}_{stem}"))
        } else {
            self.claim(take)
        }
    }
}

/// Ways to spell a name, from the strictest.
const SPELLINGS: [fn(&str) -> String; 4] = [
    str::to_owned,
    |name| without_namespace(name).to_owned(),
    |name| without_namespace(name).to_lowercase().replace(' ', ""),
    // Some exporters drop or replace the colon of a namespace, and the spaces and dots of a name.
    |name| {
        let plain = without_namespace(name).to_lowercase().replace([' ', '_', '.', '-'], "");
        let bare =
            plain.strip_prefix("mixamorig").map(|rest| rest.trim_start_matches(char::is_numeric));
        bare.unwrap_or(&plain).to_owned()
    },
];

fn without_namespace(name: &str) -> &str {
    name.rsplit([':', '|']).next().unwrap_or(name)
}

/// For each bone of `skeleton`, the node of the same name. The scene's own bones go before its
/// other nodes, since a mesh is often called after its bone.
pub(super) fn match_bones(
    skeleton: &Skeleton,
    scene: &Scene,
    bone_nodes: &[usize],
) -> Vec<Option<usize>> {
    let all_nodes: Vec<usize> = (0..scene.nodes.len()).collect();
    let mut matches = vec![None; skeleton.bones.len()];
    let mut used = vec![false; scene.nodes.len()];
    for candidates in [bone_nodes, &all_nodes] {
        for (looseness, spell) in SPELLINGS.iter().enumerate() {
            let mut namesakes: HashMap<String, (Vec<usize>, Vec<usize>)> = HashMap::new();
            for bone in (0..matches.len()).filter(|&bone| matches[bone].is_none()) {
                namesakes.entry(spell(&skeleton.bones[bone].name)).or_default().0.push(bone);
            }
            for &node in candidates.iter().filter(|&&node| !used[node]) {
                if let Some((_, nodes)) = namesakes.get_mut(&spell(&scene.nodes[node].name)) {
                    nodes.push(node);
                }
            }
            // Bones that share their exact name pair up in order; a loose match must be the only one.
            let fits = |(bones, nodes): &(Vec<usize>, Vec<usize>)| {
                bones.len() == nodes.len() && (looseness == 0 || bones.len() == 1)
            };
            for (bones, nodes) in namesakes.into_values().filter(fits) {
                for (bone, node) in bones.into_iter().zip(nodes) {
                    (matches[bone], used[node]) = (Some(node), true);
                }
            }
        }
    }
    matches
}

/// The first few items, and how many more there are.
pub fn listed(items: impl IntoIterator<Item: AsRef<str>>) -> String {
    const SHOWN: usize = 12;
    let mut items = items.into_iter();
    let shown: Vec<String> = items
        .by_ref()
        .take(SHOWN)
        .map(|item| item.as_ref().replace(char::is_control, "?"))
        .collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
