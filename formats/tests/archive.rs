//! The promises of the byte format.

use throng_formats::frames::{self, Channel, Keys, TrackKeys};
use throng_formats::{
    Archive, Bone, ClipEntry, ClipInfo, EncodedClip, FormatError, Local, Rig, Skeleton, Skin,
    Storage,
};
use xxhash_rust::xxh3::xxh3_64;

const HEADER: usize = 32;
const ROW: usize = 32;

fn contents() -> (Rig, EncodedClip) {
    let bone = |name: &str, parent| Bone {
        name: name.to_owned(),
        parent,
        rest: Local::IDENTITY,
        flips: [false; 3],
    };
    let skeleton =
        Skeleton { bones: vec![bone("hips", None), bone("a bone with a long name", Some(0))] };
    let skins =
        vec![Skin { name: "body".to_owned(), joints: vec![1], inverse_binds: vec![[[0.5; 4]; 3]] }];
    let track = |channel, keys, values: &[[f32; 4]]| TrackKeys {
        channel,
        keys,
        stepped: false,
        values: values.to_vec(),
    };
    let tracks = vec![
        track(Channel::Translation(0), Keys::Full, &[[0.0; 4], [1.0, 2.0, 3.0, 0.0]]),
        track(Channel::Rotation(1), Keys::Short, &[[0.0, 0.0, 0.0, 1.0], [0.0, -0.6, 0.0, -0.8]]),
        track(Channel::Scale(1), Keys::Held, &[[2.0; 4]]),
    ];
    let info = ClipInfo { name: "nod".to_owned(), duration: 1.0, ..ClipInfo::default() };
    let entry = ClipEntry { info, codec: frames::CODEC, frames: 2, ..ClipEntry::default() };
    (
        Rig { skeleton, skins, ..Rig::default() },
        EncodedClip { entry, words: frames::pack(tracks, 2) },
    )
}

fn written(rig: &Rig, clip: EncodedClip) -> Vec<u8> {
    let mut bytes = Vec::new();
    throng_formats::write(&mut bytes, rig, &[clip]).unwrap();
    bytes
}

fn sample() -> Vec<u8> {
    let (rig, clip) = contents();
    written(&rig, clip)
}

fn open(bytes: &[u8]) -> Result<Archive, FormatError> {
    Archive::open(Storage::copy(bytes).unwrap())
}

fn is_sound(bytes: &[u8]) -> bool {
    open(bytes).and_then(|archive| archive.verify()).is_ok()
}

/// Where each row of the section table starts.
fn rows(bytes: &[u8]) -> impl Iterator<Item = usize> + use<> {
    (0..usize::from(bytes[12])).map(|row| HEADER + row * ROW)
}

fn row_of(bytes: &[u8], tag: &[u8; 4]) -> usize {
    rows(bytes).find(|&row| bytes[row..].starts_with(tag)).unwrap()
}

fn section(bytes: &[u8], row: usize) -> std::ops::Range<usize> {
    let number = |at: usize| u64::from_le_bytes(bytes[at..at + 8].try_into().unwrap()) as usize;
    number(row + 8)..number(row + 8) + number(row + 16)
}

/// Makes all checksums right again, as the format's description says to.
fn seal(bytes: &mut [u8]) {
    for row in rows(bytes) {
        let checksum = xxh3_64(&bytes[section(bytes, row)]);
        bytes[row + 24..row + ROW].copy_from_slice(&checksum.to_le_bytes());
    }
    let table = &bytes[HEADER..HEADER + rows(bytes).count() * ROW];
    let checksum = xxh3_64(&[&bytes[..24], table].concat());
    bytes[24..HEADER].copy_from_slice(&checksum.to_le_bytes());
}

#[test]
fn what_is_written_is_read_and_neighbouring_rotations_take_the_short_arc() {
    let archive = open(&sample()).unwrap();
    assert_eq!(*archive.rig(), contents().0);
    assert_eq!(archive.words(0).as_ptr() as usize % 64, 0);
    let frames = archive.frames(0).unwrap();
    let keys: Vec<[f32; 4]> = frames.tracks.iter().map(|track| frames.key(track, 1)).collect();
    let turn = [0.0, 19660.0 / 32767.0, 0.0, 26214.0 / 32767.0];
    assert_eq!(keys, [[2.0, 2.0, 2.0, 0.0], turn, [1.0, 2.0, 3.0, 0.0]]);
}

#[test]
fn every_cut_and_any_added_byte_fails_to_open() {
    let bytes = sample();
    assert!(is_sound(&bytes));
    assert!((0..bytes.len()).all(|end| open(&bytes[..end]).is_err()));
    assert!(open(&[&bytes[..], &[0]].concat()).is_err());
}

#[test]
fn every_changed_bit_fails_to_open_or_to_verify() {
    let mut bytes = sample();
    for bit in 0..8 * bytes.len() {
        bytes[bit / 8] ^= 1 << (bit % 8);
        assert!(!is_sound(&bytes), "bit {} of byte {}", bit % 8, bit / 8);
        bytes[bit / 8] ^= 1 << (bit % 8);
    }
}

#[test]
fn opening_leaves_the_keys_to_verify() {
    let mut bytes = sample();
    let bulk = section(&bytes, row_of(&bytes, b"BULK"));
    bytes[bulk].fill(0xff);
    assert!(open(&bytes).unwrap().verify().is_err());
}

#[test]
fn changes_behind_right_checksums_are_refused_or_safe_to_read() {
    let sound = sample();
    let mut refused = 0;
    for at in rows(&sound).flat_map(|row| section(&sound, row)) {
        for value in [0, 1, 2, 0x7f, 0x80, 0xff] {
            let mut bytes = sound.clone();
            bytes[at] = value;
            seal(&mut bytes);
            refused += usize::from(!is_sound(&bytes));
            let Ok(archive) = open(&bytes) else { continue };
            let bones = archive.rig().skeleton.bones.len();
            assert!(
                archive
                    .rig()
                    .skins
                    .iter()
                    .flat_map(|skin| &skin.joints)
                    .all(|&joint| (joint as usize) < bones)
            );
            for (clip, entry) in archive.clips().iter().enumerate() {
                let Ok(frames) = archive.frames(clip) else { continue };
                frames
                    .tracks
                    .iter()
                    .for_each(|track| _ = frames.key(track, entry.frames as usize - 1));
            }
        }
    }
    assert!(refused > 0);
}

#[test]
fn an_unknown_section_is_skipped_unless_it_is_required() {
    let mut bytes = sample();
    let row = row_of(&bytes, b"SKIN");
    bytes[row..row + 4].copy_from_slice(b"NEWS");
    seal(&mut bytes);
    assert!(is_sound(&bytes));
    assert_eq!(*open(&bytes).unwrap().rig(), Rig { skins: Vec::new(), ..contents().0 });
    bytes[row + 4] = 1;
    seal(&mut bytes);
    assert!(matches!(open(&bytes), Err(FormatError::TooNew(what)) if what == "section NEWS"));
}

#[test]
fn a_later_version_or_codec_asks_for_an_upgrade() {
    let mut bytes = sample();
    bytes[8] += 1;
    seal(&mut bytes);
    assert!(matches!(open(&bytes), Err(FormatError::TooNew(_))));
    let (rig, mut clip) = contents();
    clip.entry.codec = 99;
    assert!(matches!(open(&written(&rig, clip)).unwrap().frames(0), Err(FormatError::TooNew(_))));
}

#[test]
fn the_writer_refuses_what_a_reader_would() {
    let ((mut rig, clip), mut bytes) = (contents(), Vec::new());
    rig.skins[0].joints[0] = 2;
    assert!(throng_formats::write(&mut bytes, &rig, &[clip]).is_err() && bytes.is_empty());
}
