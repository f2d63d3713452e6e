//! Characters that move by motion matching in a database.

use super::controls::Placement;
use super::{Character, Crowd, control, idle, idle_mut, query};
use crate::arguments::{
    Growing, Name, Text, answer, array, change, create, ends_with, free, handles, need, nth,
    unknown, write,
};
use crate::program::add;
use crate::status::{Result, Status, guard};
use std::mem::MaybeUninit;
use throng::{Archive, Clip, Database, Motion, MotionSearch, ProgramBuilder};

/// Which entries of a database a character may play, from `throng_database_tags`. With 0, any.
pub type Tags = u64;

/// Nothing is known, and the character is taken to go on as its waypoints have gone.
pub const INTENT_UNKNOWN: u32 = 0;
/// The first of the points is the velocity that the character wants, in m/s.
pub const INTENT_VELOCITY: u32 = 1;
/// The points are where the character will be a third, two thirds and a whole second after the next
/// frame's end. Give new ones before every frame.
pub const INTENT_PATH: u32 = 2;

/// Where a character of a motion search is going.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Intent {
    /// One of the `THRONG_INTENT_` constants.
    pub kind: u32,
    /// In world space.
    pub points: [[f32; 3]; 3],
    /// The yaw that it wants to face, which overrules its waypoints'.
    pub heading: f32,
    /// Whether it has a `heading`.
    pub has_heading: bool,
    /// Never read.
    pub reserved: [MaybeUninit<u8>; 3],
}

impl Intent {
    fn check(&self) -> Result<()> {
        match self.kind {
            INTENT_UNKNOWN | INTENT_VELOCITY | INTENT_PATH => Ok(()),
            kind => Err(unknown("INTENT", kind)),
        }
    }
}

impl From<Intent> for throng::Intent {
    fn from(Intent { kind, points, heading, has_heading, .. }: Intent) -> Self {
        let intent = match kind {
            INTENT_VELOCITY => Self::velocity(points[0]),
            INTENT_PATH => Self::path(points),
            _ => Self::default(),
        };
        if has_heading { intent.heading(heading) } else { intent }
    }
}

/// Tags as the Rust API takes them from an array.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct TagBits(Tags);

impl From<TagBits> for throng::Tags {
    fn from(TagBits(bits): TagBits) -> Self {
        Self::from_bits(bits)
    }
}

/// What a character of a motion search plays, or is fading into.
#[repr(C)]
pub struct CurrentTake {
    /// Set by `THRONG_INIT`.
    pub size: usize,
    /// The clip. It is the crowd's: do not free it, or use it once the crowd is rebound or freed.
    pub clip: *const Clip,
    /// Seconds from the start of the clip.
    pub time: f32,
    /// Seconds of the clip for each second of the crowd.
    pub pace: f32,
    /// The factor on the length of the clip's steps.
    pub stride: f32,
    /// The seconds since the character jumped to it: 0 in the frame of the jump, and infinite if it
    /// started in it.
    pub since_jump: f32,
    /// Where the takes have carried the body, within the leash of the character's placement.
    pub root: Placement,
    /// Whether the clip plays with its sides swapped.
    pub is_mirrored: bool,
    /// Never read. It fills the struct up, so that a later field changes its size.
    pub reserved: [MaybeUninit<u8>; 3],
}

// SAFETY: it starts with its size, and holds only numbers and a raw pointer.
unsafe impl Growing for CurrentTake {}
ends_with!(CurrentTake, reserved);

/// Gives the name of one of an archive's motion databases, of which `throng_archive_info` has the count.
#[unsafe(no_mangle)]
pub extern "C" fn throng_archive_database_name(
    archive: Option<&Archive>,
    index: usize,
    name: Option<&mut Text>,
) -> Status {
    answer(name, || nth("database", need(archive)?.database_names(), index).map(Text::from))
}

/// Takes the stored motion database of a name, or with null the first. Clips that it plays through
/// retarget maps come from `others`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_archive_database(
    archive: Option<&Archive>,
    name: Name,
    others: *const Option<&Archive>,
    count: usize,
    database: Option<&mut *mut Database>,
) -> Status {
    create(database, || {
        // SAFETY: the crate's contract.
        let (archive, others) = (need(archive)?, unsafe { handles(others, count) }?);
        let first = || nth("database", archive.database_names(), 0);
        Ok(archive.database(name.optional()?.map_or_else(first, Ok)?, &others)?)
    })
}

/// Chooses the entries that have every `required` tag and no `excluded` one. It fails if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_database_tags(
    database: Option<&Database>,
    required: *const Name,
    required_count: usize,
    excluded: *const Name,
    excluded_count: usize,
    tags: Option<&mut Tags>,
) -> Status {
    answer(tags, || {
        // SAFETY: the crate's contract.
        let lists = unsafe { [array(required, required_count)?, array(excluded, excluded_count)?] };
        let [required, excluded] =
            lists.map(|names| names.iter().map(Name::text).collect::<Result<Vec<_>>>());
        Ok(need(database)?.tags(&required?, &excluded?)?.to_bits())
    })
}

/// Frees a database.
#[unsafe(no_mangle)]
pub extern "C" fn throng_database_free(database: Option<Box<Database>>) {
    free(database);
}

/// Makes a motion search, which moves characters by motion matching in a database. They stay within
/// 15 cm of where the host puts them.
#[unsafe(no_mangle)]
pub extern "C" fn throng_motion_search_new(
    database: Option<&Database>,
    search: Option<&mut *mut MotionSearch>,
) -> Status {
    create(search, || Ok(MotionSearch::new(need(database)?)))
}

/// Sets how far, in metres at size 1, the body may stray from where the host puts it; 0 pins it.
#[unsafe(no_mangle)]
pub extern "C" fn throng_motion_search_set_leash(
    search: Option<&mut MotionSearch>,
    metres: f32,
) -> Status {
    change(search, |search| Ok(search.leash(metres)))
}

/// Lets the takes move the characters by their root motion, so that the host only steers them.
#[unsafe(no_mangle)]
pub extern "C" fn throng_motion_search_unleash(search: Option<&mut MotionSearch>) -> Status {
    change(search, |search| Ok(search.unleashed()))
}

/// Frees a motion search.
#[unsafe(no_mangle)]
pub extern "C" fn throng_motion_search_free(search: Option<Box<MotionSearch>>) {
    free(search);
}

/// Pushes the pose of a character that moves by motion matching. It is driven by the calls that drive
/// locomotion, and a program has one or the other, once. End the program with planted feet.
#[unsafe(no_mangle)]
pub extern "C" fn throng_program_motion_search(
    builder: Option<&mut ProgramBuilder>,
    search: Option<&MotionSearch>,
) -> Status {
    add(builder, |builder| Ok(builder.motion_search(need(search)?)))
}

/// Makes a motion for a state of a machine that moves as `throng_program_motion_search` does. The
/// search goes on in every state.
#[unsafe(no_mangle)]
pub extern "C" fn throng_motion_from_search(
    search: Option<&MotionSearch>,
    motion: Option<&mut *mut Motion>,
) -> Status {
    create(motion, || Ok(Motion::search(need(search)?)))
}

/// Says where a character is going. That holds until the next intent.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_set_intent(
    crowd: Option<&mut Crowd>,
    character: Character,
    intent: Intent,
) -> Status {
    control(crowd, character, |crowd, character| -> Result<()> {
        intent.check()?;
        Ok(crowd.set_intent(character, intent.into())?)
    })
}

/// As `throng_crowd_set_intent`, for each row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_set_intent_all(
    crowd: Option<&mut Crowd>,
    intents: *const Intent,
    count: usize,
) -> Status {
    guard(|| {
        // SAFETY: the crate's contract.
        let (crowd, intents) = (idle_mut(crowd)?, unsafe { array(intents, count) }?);
        for (row, intent) in intents.iter().enumerate() {
            intent.check().or_else(|fault| crowd.character(row).map_or(Ok(()), |_| Err(fault)))?;
        }
        Ok(crowd.set_intent_all(intents)?)
    })
}

/// Says which entries a character may play. It leaves one that no longer fits as soon as any fade is over.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_set_tags(
    crowd: Option<&mut Crowd>,
    character: Character,
    tags: Tags,
) -> Status {
    control(crowd, character, |crowd, character| crowd.set_tags(character, TagBits(tags).into()))
}

/// As `throng_crowd_set_tags`, for each row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_set_tags_all(
    crowd: Option<&mut Crowd>,
    tags: *const Tags,
    count: usize,
) -> Status {
    // SAFETY: the crate's contract, and `TagBits` has the layout of `Tags`.
    guard(|| Ok(idle_mut(crowd)?.set_tags_all(unsafe { array(tags.cast::<TagBits>(), count) }?)?))
}

/// Gives what `throng_crowd_set_tags` has set.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_tags(
    crowd: Option<&Crowd>,
    character: Character,
    tags: Option<&mut Tags>,
) -> Status {
    query(crowd, character, tags, |crowd, character| crowd.tags(character).map(|own| own.to_bits()))
}

/// Describes what a character plays. It has chosen that once it has been through a frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_current_take(
    crowd: Option<&Crowd>,
    character: Character,
    take: *mut CurrentTake,
) -> Status {
    guard(|| {
        let own = idle(crowd)?.current_take(throng::Character::from_bits(character))?;
        let found = CurrentTake {
            size: 0,
            clip: own.clip(),
            time: own.time(),
            pace: own.pace(),
            stride: own.stride(),
            since_jump: own.since_jump(),
            root: own.root().into(),
            is_mirrored: own.is_mirrored(),
            reserved: [MaybeUninit::zeroed(); 3],
        };
        // SAFETY: the crate's contract.
        unsafe { write(take, found) }
    })
}
