//! References that were copied from a source file.

use crate::rigs::person;
use std::sync::Mutex;
use throng_rigging::maps::RetargetForm;

/// The warnings for one entry of a reference, on a rig whose top bone is 1 m up and was folded out
/// of a node with a scale of 0.01.
fn warnings(members: &str) -> Vec<String> {
    let mut skeleton = person(1).rig.skeleton;
    let top = &mut skeleton.bones[0];
    (top.rest.translation, top.rest.scale) = ([0.0, 1.0, 0.0], [0.01; 3]);
    let entry = format!(r#"{{"bone": {:?}, {members}}}"#, top.name);
    let text = format!(
        r#"{{"format": "maul-anim retarget map", "version": 1, "targetReference": [{entry}]}}"#
    );
    let (file, warnings) = (tempfile::NamedTempFile::new().unwrap(), Mutex::new(Vec::new()));
    std::fs::write(&file, text).unwrap();
    RetargetForm::read(file.path(), &skeleton, &skeleton, &warnings).unwrap();
    warnings.into_inner().unwrap()
}

#[test]
fn a_reference_in_the_unit_of_a_folded_node_is_warned_of() {
    for copied in [r#""translation": [0, 0, -100]"#, r#""scale": [1, 1, 1]"#] {
        let found = warnings(copied);
        assert!(found.len() == 1 && found[0].contains("the archive's locals"), "{found:?}");
    }
    assert_eq!(warnings(r#""translation": [0, 0.9, 0.2], "scale": [0.01, 0.01, 0.01]"#), [""; 0]);
}
