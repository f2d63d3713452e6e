//! What the two JSON forms share: the heading, references and layout.

use serde_json::{Map, Value, json};
use throng_asset::json::{JsonNode, Names, Object, shortest};
use throng_asset::math::{Quat, Transform};
use throng_formats::{Local, Skeleton};

/// The outermost object of a form, with its `format` and `version` checked.
pub(super) fn open<'a>(root: JsonNode<'a>, format: &str, keys: &[&str]) -> Option<Object<'a>> {
    // With the wrong kind of file, every other key would be a mistake too.
    if let Some(stated) = root.peek("format") {
        stated.choice(&[(format, ())])?;
    }
    let object = root.object(&[&["format", "version"], keys].concat())?;
    object.require("format");
    if let Some(version) = object
        .require("version")
        .filter(|version| version.number().is_some_and(|number| number != 1.0))
    {
        version.mistake("only version 1 can be read");
    }
    Some(object)
}

/// The rest pose, which is the default reference.
pub(super) fn rest(skeleton: &Skeleton) -> Vec<Local> {
    skeleton.bones.iter().map(|bone| bone.rest).collect()
}

/// Folds an authored pose, or unfolds a folded one.
fn flipped(skeleton: &Skeleton, pose: &[Local]) -> Vec<Local> {
    let signs =
        skeleton.bones.iter().zip(skeleton.parent_signs()).map(|(bone, signs)| bone.folding(signs));
    pose.iter()
        .zip(signs)
        .map(|(&local, signs)| Transform::from(local).flipped(&signs).into())
        .collect()
}

/// A folded local for every bone, from entries that hold authored values.
pub(super) fn read_reference(
    entries: Vec<JsonNode>,
    skeleton: &Skeleton,
    names: &Names,
) -> Vec<Local> {
    let mut pose = flipped(skeleton, &rest(skeleton));
    let mut listed = vec![None; pose.len()];
    for entry in entries
        .into_iter()
        .filter_map(|entry| entry.object(&["bone", "translation", "rotation", "scale"]))
    {
        let translation = entry.get("translation").and_then(|list| list.array(JsonNode::float));
        let rotation = entry.get("rotation").and_then(JsonNode::unit);
        let scale = entry.get("scale").and_then(|list| list.array(JsonNode::float));
        let Some((node, bone)) =
            entry.require("bone").and_then(|node| Some((node, node.name_in(names)?)))
        else {
            continue;
        };
        if let Some(earlier) = listed[bone].replace(node) {
            node.mistake(format!(
                "{:?} is listed at {} too; keep one entry",
                names.spelling(bone),
                earlier.place()
            ));
        }
        let rest = pose[bone];
        pose[bone] = Local {
            translation: translation.unwrap_or(rest.translation),
            rotation: rotation.unwrap_or(rest.rotation),
            scale: scale.unwrap_or(rest.scale),
        };
        if let Some(doubt) = other_unit(rest.into(), pose[bone].into()) {
            node.warn(format!(
                "the reference of {:?} {doubt}; a reference holds the archive's locals, into which \
                 an import folds the nodes above a bone, so leave out what is at rest",
                names.spelling(bone)
            ));
        }
    }
    flipped(skeleton, &pose)
}

/// What suggests that a local was copied from a source file, in which a scaled node is above it.
fn other_unit(rest: Transform, given: Transform) -> Option<String> {
    /// Two units differ by more than this factor, since even inches and centimetres are 2.54 apart.
    const OTHER_UNIT: f64 = 2.0;
    let factor = |from: f64, to: f64| (from / to).max(to / from);
    let [own_scale, scale] = [rest, given].map(|local| local.scale.abs().component_max());
    let [own_length, length] = [rest, given].map(|local| local.translation.mag());
    // A bone under a folded node has that node's scale, and its translation was multiplied by it.
    // A bone that rests at the origin tells nothing by its length, and is judged as if 1 m long.
    let usual = if own_length > 0.0 { own_length } else { 1.0 };
    let is_unfolded = factor(own_scale, 1.0) > OTHER_UNIT
        && factor(usual, length) > OTHER_UNIT
        && factor(usual, length * own_scale) < OTHER_UNIT;
    if is_unfolded {
        Some(format!("is {length:.3} from its parent, but {own_length:.3} at rest"))
    } else {
        (factor(own_scale, scale) > OTHER_UNIT)
            .then(|| format!("has a scale of {scale:.3}, but {own_scale:.3} at rest"))
    }
}

/// Entries for the members that differ from the rest.
pub(super) fn write_reference(pose: &[Local], skeleton: &Skeleton, names: &Names) -> Value {
    let locals = flipped(skeleton, pose).into_iter().zip(flipped(skeleton, &rest(skeleton)));
    let entries = locals.enumerate().filter(|(_, (local, rest))| local != rest).map(
        |(bone, (local, rest))| {
            let mut entry = json!({ "bone": names.spelling(bone) });
            put(&mut entry, "translation", list(&local.translation), list(&rest.translation));
            put(&mut entry, "rotation", list(&local.rotation), list(&rest.rotation));
            put(&mut entry, "scale", list(&local.scale), list(&rest.scale));
            entry
        },
    );
    entries.collect()
}

/// A reference as a record holds it, with rotations of exactly unit length.
pub(super) fn normalized(pose: &[Local]) -> Vec<Local> {
    let unit =
        |local: Transform| Transform { rotation: Quat::normalized(local.rotation), ..local }.into();
    pose.iter().map(|&local| unit(local.into())).collect()
}

/// Sets a key, unless its value is the default.
pub(super) fn put(
    object: &mut Value,
    key: &str,
    value: impl Into<Value>,
    default: impl Into<Value>,
) {
    let value = value.into();
    if value != default.into() {
        object[key] = value;
    }
}

/// A number as people type it.
pub(super) fn number(value: f32) -> Value {
    if value.fract() == 0.0 && value.abs() < 1e9 {
        return json!(value as i64);
    }
    shortest(value)
}

pub(super) fn list(values: &[f32]) -> Value {
    values.iter().copied().map(number).collect()
}

/// A form as text, with one entry of a list to a line, which suits editing and version control.
pub(super) fn text(form: &Value) -> String {
    let member = |(key, value): (&String, &Value)| match value {
        Value::Array(entries) => {
            let lines: Vec<String> =
                entries.iter().map(|entry| format!("    {}", line(entry))).collect();
            format!("  \"{key}\": [\n{}\n  ]", lines.join(",\n"))
        }
        _ => format!("  \"{key}\": {}", line(value)),
    };
    let members: Vec<String> =
        form.as_object().into_iter().flat_map(Map::iter).map(member).collect();
    format!("{{\n{}\n}}\n", members.join(",\n"))
}

fn line(value: &Value) -> String {
    match value {
        Value::Array(items) => {
            format!("[{}]", items.iter().map(line).collect::<Vec<_>>().join(", "))
        }
        Value::Object(members) => {
            let members = members.iter().map(|(key, value)| format!("\"{key}\": {}", line(value)));
            format!("{{{}}}", members.collect::<Vec<_>>().join(", "))
        }
        _ => value.to_string(),
    }
}
