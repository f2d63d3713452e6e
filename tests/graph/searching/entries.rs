//! What entries play: against plain `f64` poses, mirrored, retargeted and by their tags.

use super::{FRAME, TAKES, archive_of, circling, follow, people, plain, stored, take, wandering};
use crate::support::{events, level_distance, open, quantile, smooth};
use std::collections::HashMap;
use throng::{Crowd, Database, Simd, Tags};
use throng_asset::math::{Transform, widen_pose};
use throng_asset::{Asset, Clip, Quiet};
use throng_databases::{DatabaseRecipe, Excerpt, LiveSource};
use throng_formats::{Local, Rig};
use throng_rigging::maps::{mirror_clip, retarget_clip, retarget_map};

/// A playhead, as the reference follows it.
#[derive(Clone)]
struct Played {
    key: (String, bool),
    time: f64,
    pace: f64,
    stride: f64,
}

/// Walks a path, and holds every frame to the formulas on `clips`, which are baked onto `rig`. Gives
/// how many frames were mirrored, drawn out from standing, and in a fade.
fn compare(
    database: &Database,
    (rig, clips): (&Rig, &[Clip]),
    stand: &[Local],
    simd: Simd,
) -> [usize; 3] {
    let both = clips.iter().flat_map(|clip| {
        let mirrored = mirror_clip(&rig.mirrors[0], rig, clip).unwrap();
        [
            ((clip.info.name.clone(), false), clip.clone()),
            ((clip.info.name.clone(), true), mirrored),
        ]
    });
    let (clips, stand) = (HashMap::<_, _>::from_iter(both), widen_pose(stand));
    let mix = |from: &[Transform], to: &[Transform], share: f64| {
        Vec::from_iter(from.iter().zip(to).map(|(from, to)| from.lerp(*to, share)))
    };
    let mut bones = vec![throng::Transform::IDENTITY; stand.len()];
    let (mut older, mut newer, mut counts) = (None::<Played>, None::<Played>, [0; 3]);
    follow(plain(database, 1).simd(simd), wandering(3), (700, true), |crowd, person, _, frame| {
        for played in older.iter_mut().chain(&mut newer) {
            played.time += f64::from(FRAME) * played.pace;
        }
        let take = crowd.current_take(person).unwrap();
        let (key, since) = ((take.clip().name().to_owned(), take.is_mirrored()), take.since_jump());
        let [time, pace, stride] = [take.time(), take.pace(), take.stride()].map(f64::from);
        match newer.replace(Played { key: key.clone(), time, pace, stride }) {
            Some(before) if since == 0.0 => older = Some(before),
            Some(before) => assert!(before.key == key && (before.time - time).abs() < 1e-5),
            None => assert_eq!(since, f32::INFINITY),
        }
        let weight = f64::from(smooth(since / 0.3));
        let (mut pose, mut drawn) = (clips[&key].sample(time), stride);
        if let Some(older) = older.as_ref().filter(|_| weight < 1.0) {
            drawn = older.stride * (1.0 - weight) + stride * weight;
            pose = mix(&clips[&older.key].sample(older.time), &pose, weight * stride / drawn);
        }
        let wanted = mix(&stand, &pose, drawn);
        for (count, is) in counts.iter_mut().zip([key.1, drawn != 1.0, weight < 1.0]) {
            *count += usize::from(is);
        }
        crowd.local_pose(person, None, &mut bones).unwrap();
        // The top bone also has the root's offset.
        for (bone, (own, wanted)) in bones.iter().zip(wanted).enumerate().skip(1) {
            let own = Transform::from(Local {
                translation: own.translation,
                rotation: own.rotation,
                scale: own.scale,
            });
            let (angle, metres) = (
                own.rotation.angle_to(wanted.rotation),
                (own.translation - wanted.translation).mag(),
            );
            assert!(
                angle < 3e-3 && metres < 5e-4,
                "{simd:?}, frame {frame}, bone {bone}: {angle} rad, {metres} m"
            );
        }
    });
    counts
}

#[test]
fn mirrored_copied_and_fading_entries_play_as_the_formulas_say() {
    let (asset, stored) = &*TAKES;
    for simd in Simd::supported() {
        let counts = compare(&people(), (&asset.rig, &asset.clips), &stored.record.stand, simd);
        assert!(counts.iter().all(|count| (50..690).contains(count)), "{counts:?}");
    }
}

#[test]
fn another_rigs_clips_play_live_as_they_would_baked_and_beside_the_rigs_own() {
    let source =
        Asset { rig: TAKES.0.rig.clone(), clips: ["take_walk", "take_curve"].map(take).into() };
    let mut rig = source.rig.clone();
    rig.bodies.clear();
    rig.skeleton.bones.iter_mut().for_each(|bone| bone.name.insert_str(0, "other "));
    rig.mirrors[0].skeleton = rig.skeleton.fingerprint();
    let mut map = retarget_map(&source.rig, &rig, None, &Quiet).unwrap();
    map.name = "from the first".to_owned();
    rig.retargets.push(map.clone());
    let target = Asset { rig, clips: ["take_stand", "take_stroll"].map(take).into() };

    let live = Some(LiveSource { rig: &source.rig, map: &map });
    let mut recipe = DatabaseRecipe::new("people", &target.clips);
    recipe.excerpts.extend(source.clips.iter().map(|clip| Excerpt { live, ..Excerpt::new(clip) }));
    let built = throng_databases::build(&target.rig, &recipe, &Quiet).unwrap();
    let archive = stored(&target, built.clone());
    let missing = archive.database("people", &[]).unwrap_err().to_string();
    assert!(missing.contains("take_walk") && missing.contains("from the first"), "{missing}");

    let database = archive.database("people", &[open(&source)]).unwrap();
    let baked = source
        .clips
        .iter()
        .map(|clip| retarget_clip(&map, &source.rig, &target.rig, clip).unwrap());
    let clips = Vec::from_iter(baked.chain(target.clips.clone()));
    for simd in Simd::supported() {
        compare(&database, (&target.rig, &clips), &built.record.stand, simd);
    }
    let (mut offsets, mut foreign, path) = (Vec::new(), 0, circling(1.3, 0.4));
    follow(plain(&database, 1), path, (400, true), |crowd, person, _, frame| {
        let take = crowd.current_take(person).unwrap();
        foreign += usize::from(take.clip().skeleton() != archive.skeleton());
        offsets.push(level_distance(take.root().position, path(frame as f32 * FRAME)));
    });
    assert!(foreign > 300 && quantile(&mut offsets, 0.9) < 0.05, "{foreign} frames, {offsets:?}");
}

#[test]
fn a_database_without_left_turns_turns_left() {
    let rig = &TAKES.0.rig;
    let right = mirror_clip(&rig.mirrors[0], rig, &take("take_curve")).unwrap();
    let path = circling(1.2, 1.0);
    let [(mirrored, with), (_, without)] = [true, false].map(|mirror| {
        let archive = archive_of(vec![right.clone()], |recipe| recipe.excerpts[0].mirror = mirror);
        let (mut mirrored, mut offset) = (0, 0.0);
        follow(
            plain(&archive.database("people", &[]).unwrap(), 1),
            path,
            (400, true),
            |crowd, person, _, frame| {
                let take = crowd.current_take(person).unwrap();
                mirrored += usize::from(take.is_mirrored());
                offset += level_distance(take.root().position, path(frame as f32 * FRAME)) / 400.0;
            },
        );
        (mirrored, offset)
    });
    assert!(
        mirrored > 380 && with < 0.03 && without > 2.0 * with,
        "{mirrored} frames; {with} m, {without} m"
    );
}

#[test]
fn footfalls_are_of_the_foot_that_lands_also_in_mirrored_entries() {
    let (database, path) = (people(), circling(1.2, -0.6));
    let feet = ["leftFoot", "rightFoot"].map(|role| database.skeleton().bone(role).unwrap());
    let (mut heard, mut mirrored) = (Vec::new(), 0);
    follow(
        plain(&database, 1).footfall_events(),
        path,
        (900, true),
        |crowd, person, out, frame| {
            for name in events(crowd, 0) {
                let side = usize::from(name == "right_foot_down");
                let ahead = path(frame as f32 * FRAME + 0.5);
                let [own, other] = [side, 1 - side]
                    .map(|side| level_distance(crate::support::position(out, feet[side]), ahead));
                assert!(own < other, "frame {frame}: {name}, but that foot is behind");
                mirrored += usize::from(crowd.current_take(person).unwrap().is_mirrored());
                heard.push(side);
            }
        },
    );
    let repeats = heard.windows(2).filter(|pair| pair[0] == pair[1]).count();
    assert!((24..=32).contains(&heard.len()) && mirrored > 15 && repeats <= 1, "{heard:?}");
}

#[test]
fn tags_choose_the_entries_and_one_that_no_longer_fits_is_left_at_once() {
    let database = people();
    let (walks, runs) =
        (database.tags(&[], &["run"]).unwrap(), database.tags(&["run"], &[]).unwrap());
    let is_run = |crowd: &Crowd, person| {
        crowd.current_take(person).unwrap().clip().name().starts_with("take_run")
    };
    // Left alone, this speed is a run's and the next a walk's.
    for (speed, tags) in [(2.6, walks), (0.7, runs)] {
        follow(
            plain(&database, 1),
            circling(speed, 0.0),
            (300, true),
            |crowd, person, _, frame| match frame {
                0..99 => {}
                99 => {
                    assert_eq!(is_run(crowd, person), tags == walks);
                    crowd.set_tags_all(&[tags]).unwrap();
                    assert_eq!(crowd.tags(person).unwrap(), Tags::from_bits(tags.to_bits()));
                }
                // A fade that is under way ends first.
                100..119 => {}
                _ => assert_eq!(is_run(crowd, person), tags == runs, "frame {frame}"),
            },
        );
    }
}

#[test]
fn a_span_is_never_left_and_a_loop_wraps_without_a_jump() {
    let spanned =
        archive_of(vec![take("take_walk")], |recipe| recipe.excerpts[0].span = Some([2.0, 4.5]));
    follow(
        plain(&spanned.database("people", &[]).unwrap(), 1),
        wandering(2),
        (600, true),
        |crowd, person, _, _| {
            assert!((2.0..=4.5).contains(&crowd.current_take(person).unwrap().time()));
        },
    );
    let looped = archive_of(vec![take("walk")], |recipe| {
        (recipe.excerpts[0].mirror, recipe.excerpts[0].copies) = (false, Some(Vec::new()));
    });
    let [_, speed] = looped.clip("walk").unwrap().ground_velocity().unwrap_or([0.0, 1.35]);
    let path = circling(speed, 0.0);
    follow(
        plain(&looped.database("people", &[]).unwrap(), 1),
        path,
        (400, true),
        |crowd, person, _, frame| {
            let take = crowd.current_take(person).unwrap();
            assert_eq!(take.since_jump(), f32::INFINITY);
            assert!(level_distance(take.root().position, path(frame as f32 * FRAME)) < 0.02);
        },
    );
}
