//! What a bone's name says about it.

use std::ops::Range;
use throng_asset::words::word_spans;
use throng_formats::{Humanoid, Skeleton};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// The VRM role of a part on this side, such as `leftHand` for `Hand`.
    pub fn role(self, part: &str) -> String {
        format!("{}{part}", ["left", "right"][self as usize])
    }
}

/// A word for a part of the body. Some name a joint and some a bone, and rigs disagree on others:
/// `Arm`, `Leg`, `Shoulder` and `Hip` are settled by their neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BodyPart {
    Hip,
    Pelvis,
    Spine,
    Neck,
    Head,
    Jaw,
    Eye,
    Clavicle,
    Shoulder,
    Arm,
    UpperArm,
    LowerArm,
    Elbow,
    Wrist,
    Hand,
    Palm,
    /// An index into [`super::vrm::FINGERS`], where the name tells which.
    Finger(Option<usize>),
    Leg,
    UpperLeg,
    LowerLeg,
    Knee,
    Ankle,
    Foot,
    Heel,
    Toe,
}

fn part_of(word: &str) -> Option<BodyPart> {
    Some(match word {
        "hip" | "hips" => BodyPart::Hip,
        "pelvis" | "lowertorso" => BodyPart::Pelvis,
        "spine" | "chest" | "torso" | "abdomen" | "waist" | "thorax" | "上半身" => {
            BodyPart::Spine
        }
        "neck" | "lowerneck" | "upperneck" | "首" => BodyPart::Neck,
        "head" | "skull" | "頭" => BodyPart::Head,
        "jaw" | "lowerjaw" => BodyPart::Jaw,
        "eye" | "eyeball" | "目" => BodyPart::Eye,
        "clavicle" | "clav" | "collar" | "collarbone" | "scapula" | "肩" => BodyPart::Clavicle,
        "shoulder" | "shldr" => BodyPart::Shoulder,
        "arm" => BodyPart::Arm,
        "upperarm" | "uparm" | "armupper" | "humerus" | "bicep" | "腕" => BodyPart::UpperArm,
        "forearm" | "lowerarm" | "lowarm" | "loarm" | "armlower" | "radius" => BodyPart::LowerArm,
        "elbow" | "ひじ" | "肘" => BodyPart::Elbow,
        "wrist" | "手首" => BodyPart::Wrist,
        "hand" => BodyPart::Hand,
        "palm" | "carpal" | "metacarpal" | "inhand" => BodyPart::Palm,
        "thumb" | "親指" => BodyPart::Finger(Some(0)),
        "index" | "indexfinger" | "pointer" | "人指" => BodyPart::Finger(Some(1)),
        "middle" | "mid" | "middlefinger" | "中指" => BodyPart::Finger(Some(2)),
        "ring" | "ringfinger" | "薬指" => BodyPart::Finger(Some(3)),
        "pinky" | "pinkie" | "little" | "pinkyfinger" | "littlefinger" | "小指" => {
            BodyPart::Finger(Some(4))
        }
        "finger" | "fingers" => BodyPart::Finger(None),
        "leg" | "足" => BodyPart::Leg,
        "upleg" | "upperleg" | "legupper" | "thigh" | "femur" => BodyPart::UpperLeg,
        "lowerleg" | "lowleg" | "loleg" | "leglower" | "calf" | "shin" | "tibia" => {
            BodyPart::LowerLeg
        }
        "knee" | "ひざ" | "膝" => BodyPart::Knee,
        "ankle" | "足首" => BodyPart::Ankle,
        "foot" => BodyPart::Foot,
        "heel" => BodyPart::Heel,
        "toe" | "toes" | "toebase" | "ball" | "forefoot" | "つま先" => BodyPart::Toe,
        _ => return None,
    })
}

/// Words of bones that serve the rig rather than stand for a part of the body.
const HELPERS: [&str; 27] = [
    "twist",
    "roll",
    "ik",
    "fk",
    "pole",
    "target",
    "ctrl",
    "control",
    "effector",
    "mch",
    "tweak",
    "vis",
    "helper",
    "socket",
    "slot",
    "share",
    "corrective",
    "bulge",
    "adjust",
    "attach",
    "sec",
    "end",
    "nub",
    "tip",
    "leaf",
    "site",
    "top",
];

/// The most letters in an abbreviation of a side, such as `lft`. Ordinary words start with such
/// short ones by chance, so they count only alone or beside a known part.
const LONGEST_ABBREVIATION: usize = 3;
/// The words for the two sides.
const SIDES: [[&str; 2]; 6] =
    [["left", "right"], ["l", "r"], ["lft", "rgt"], ["lf", "rt"], ["lt", "rt"], ["左", "右"]];

#[derive(Clone, Debug, Default)]
pub(crate) struct Label {
    pub side: Option<Side>,
    /// The last part that the name mentions: `LeftHandThumb` is a thumb.
    pub part: Option<BodyPart>,
    pub is_helper: bool,
    /// In lower case, without the side.
    pub words: Vec<String>,
}

impl Label {
    pub fn of(name: &str) -> Self {
        let name = name.rsplit([':', '|']).next().unwrap_or(name);
        let sides = side_marks(name, true);
        let side = sides.first().map(|mark| mark.side);
        let sideless = match sides.first() {
            Some(mark) => format!("{} {}", &name[..mark.span.start], &name[mark.span.end..]),
            None => name.to_owned(),
        };
        let words: Vec<_> =
            word_spans(&sideless).into_iter().map(|at| sideless[at].to_lowercase()).collect();
        let part = (0..words.len()).rev().find_map(|at| {
            let compound = at.checked_sub(1).map(|before| words[before..=at].concat());
            let word = words[at].trim_end_matches("twist");
            compound.as_deref().and_then(part_of).or_else(|| part_of(word))
        });
        let helps = |word: &String| HELPERS.contains(&word.as_str()) || word.ends_with("twist");
        Self { side, part, is_helper: words.iter().any(helps), words }
    }

    /// A label for each bone. One with a `known` role is read as if the role were its name.
    pub fn of_bones(skeleton: &Skeleton, known: &Humanoid) -> Vec<Self> {
        let label = |bone| Self::of(known.role(bone).unwrap_or(&skeleton.bones[bone].name));
        (0..skeleton.bones.len()).map(label).collect()
    }

    /// Whether the bone is that part itself, not a helper of it.
    pub fn is(&self, part: BodyPart) -> bool {
        self.part == Some(part) && !self.is_helper
    }

    /// Whether the name says that the bone spreads a limb's twist.
    pub fn is_twist(&self) -> bool {
        self.words
            .iter()
            .any(|word| word == "roll" || word.ends_with("twist") || word.contains('捩'))
    }

    pub fn has_word(&self, word: &str) -> bool {
        self.words.iter().any(|own| own == word)
    }

    /// The words that are not numbers.
    pub fn letters(&self) -> String {
        self.words.concat().replace(|c: char| c.is_ascii_digit(), "")
    }
}

/// Where a name says a side.
struct Mark {
    span: Range<usize>,
    side: Side,
    /// The word for the other side.
    opposite: &'static str,
}

/// A side is a word of its own or is glued to a part, as in `lfemur`. With `loosely`, `left` and
/// `right` may also start any word, which is safe for bones but not for `leftover`.
fn side_marks(name: &str, loosely: bool) -> Vec<Mark> {
    let mark = |word: Range<usize>| {
        let text = name[word.clone()].to_ascii_lowercase();
        SIDES.iter().flat_map(|pair| Side::BOTH.map(|side| (pair, side))).find_map(
            |(pair, side)| {
                let (own, opposite) = (pair[side as usize], pair[1 - side as usize]);
                let is_spelt_out = own.len() > LONGEST_ABBREVIATION;
                let plain = is_spelt_out && loosely || !own.is_ascii();
                let glued = |rest: &str| {
                    part_of(&text).is_none()
                        && (part_of(rest).is_some() || is_spelt_out && rest == "step")
                };
                let span = if text
                    .strip_prefix(own)
                    .is_some_and(|rest| rest.is_empty() || plain || glued(rest))
                {
                    word.start..word.start + own.len()
                } else if text.strip_suffix(own).is_some_and(|rest| glued(rest) && text != "finger")
                {
                    word.end - own.len()..word.end
                } else {
                    return None;
                };
                Some(Mark { span, side, opposite })
            },
        )
    };
    let mut marks: Vec<Mark> = word_spans(name).into_iter().filter_map(mark).collect();
    // A whole word is surer than a letter, which may be an initial.
    marks.sort_by_key(|mark| std::cmp::Reverse(mark.span.len()));
    marks
}

/// The name with left and right exchanged in the same case, if it says a side.
pub(crate) fn other_side(name: &str) -> Option<String> {
    let mut marks = side_marks(name, false);
    marks.sort_by_key(|mark| std::cmp::Reverse(mark.span.start));
    let mut swapped = name.to_owned();
    for Mark { span, opposite, .. } in &marks {
        let capitals = name[span.clone()].chars().filter(char::is_ascii_uppercase).count();
        let mut word = (*opposite).to_owned();
        match capitals {
            0 => {}
            1 => word[..1].make_ascii_uppercase(),
            _ => word.make_ascii_uppercase(),
        }
        swapped.replace_range(span.clone(), &word);
    }
    (!marks.is_empty()).then_some(swapped)
}

#[cfg(test)]
mod tests {
    use super::{BodyPart::*, Side::*, *};

    #[test]
    fn names_of_the_usual_conventions_give_side_and_part() {
        for (name, side, part) in [
            ("mixamorig:LeftUpLeg", Left, UpperLeg),
            ("DEF-upper_arm.R", Right, UpperArm),
            ("Bip01 L Calf", Left, LowerLeg),
            ("Bip01RToe0", Right, Toe),
            ("lShldrBend", Left, Shoulder),
            ("rfemur", Right, UpperLeg),
            ("Lefthand", Left, Hand),
            ("LeftHandRingPinky1", Left, Finger(Some(4))),
            ("J_Bip_R_LowerArm", Right, LowerArm),
            ("THIGH_L", Left, UpperLeg),
            ("左ひじ", Left, Elbow),
        ] {
            let label = Label::of(name);
            assert_eq!((label.side, label.part), (Some(side), Some(part)), "{name}");
        }
        for name in ["lowerback", "root", "ring", "Collar", "leg", "Armature", "finger"] {
            assert_eq!(Label::of(name).side, None, "{name}");
        }
    }

    #[test]
    fn sides_are_exchanged_in_their_own_case_and_nowhere_else() {
        for [left, right] in [["left_foot", "right_foot"], ["StepL", "StepR"], ["LEFT", "RIGHT"]] {
            assert_eq!(other_side(left).as_deref(), Some(right));
            assert_eq!(other_side(right).as_deref(), Some(left));
        }
        for name in ["leftover", "bright", "reload", "land", "roll", "upright"] {
            assert_eq!(other_side(name), None, "{name}");
        }
    }
}
