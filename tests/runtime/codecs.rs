//! Clips of the small codec, alone and among those of the fast one.

use crate::support::*;
use throng_asset::encode::encode_as;
use throng_asset::{Asset, Clip, Codec, DEFAULT_TOLERANCE, archive_bytes};
use throng_formats::{frames, packed};

/// A random clip with forty frames from each of its own to the next, so that its tracks can be thinned.
fn smoothed(clip: &Clip) -> Clip {
    let steps = 40 * (clip.poses.len() - 1);
    let pose = |step| clip.sample(f64::from(clip.info.duration) * step as f64 / steps as f64);
    let poses = (0..=steps).map(pose).collect();
    Clip { stepped: clip.stepped.clone(), ..Clip::new(&clip.info.name, clip.info.duration, poses) }
}

fn stored(Asset { rig, clips }: Asset, codecs: [Codec; 4]) -> Cast {
    let encode = |(clip, codec)| encode_as(&rig.skeleton, clip, codec, [DEFAULT_TOLERANCE, 0.0]);
    let encoded = Vec::from_iter(clips.iter().zip(codecs).map(encode));
    for (clip, codec) in encoded.iter().zip(codecs) {
        let wanted = if codec == Codec::Small { packed::CODEC } else { frames::CODEC };
        assert_eq!(clip.entry.codec, wanted);
    }
    let bytes = archive_bytes(&rig, &encoded).unwrap();
    Cast::opened(rig, clips, &bytes)
}

#[test]
fn a_set_of_both_codecs_plays_within_the_tolerance_at_any_time() {
    property(|dice, top, simd| {
        let Cast { rig, clips, .. } = Cast::random(dice, top, Scales::NonUniform);
        let clips = clips.iter().map(smoothed).collect();
        let cast =
            stored(Asset { rig, clips }, [Codec::Small, Codec::Fast, Codec::Small, Codec::Small]);
        let mut moments = cast.moments(dice, COUNT);
        moments.extend([(0, 0.0), (2, cast.clips[2].info.duration)]);
        let poses = posed(&mut sampled(&cast.set(), simd, &moments));
        for (actual, moment) in poses.iter().zip(moments) {
            let metres = furthest(actual, &cast.matrices(&cast.pose_at(moment)));
            assert!(metres < DEFAULT_TOLERANCE, "{metres} at {moment:?}");
        }
    });
}

#[test]
fn a_small_clip_gives_the_same_bits_whoever_its_neighbours_are() {
    property(|dice, top, simd| {
        let Cast { rig, clips, .. } = Cast::random(dice, top, Scales::Fixed);
        let cast =
            stored(Asset { rig, clips }, [Codec::Small, Codec::Fast, Codec::Small, Codec::Fast]);
        let moments = cast.moments(dice, COUNT);
        let together = posed(&mut sampled(&cast.set(), simd, &moments));
        for (expected, moment) in together.into_iter().zip(moments) {
            assert_eq!(posed(&mut sampled(&cast.set(), simd, &[moment])), [expected]);
        }
    });
}
