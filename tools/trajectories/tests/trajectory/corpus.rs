use crate::{UNSAID, given};
use std::path::Path;
use throng_asset::{Quiet, Result};
use throng_trajectories::{Trajectories, TrajectoryFormat, TrajectoryOptions, read};

fn open(name: &str, options: TrajectoryOptions) -> Result<Trajectories> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus/trajectories");
    read(&folder.join(name), &options, &Quiet)
}

#[test]
#[ignore = "needs the corpus"]
fn real_files_give_their_people_and_their_clock() {
    let (metres, old) = (given(None, Some(1.0)), given(Some(16.0), Some(0.01)));
    for (name, options, format, people, start) in [
        ("040_c_56_h-.txt", UNSAID, TrajectoryFormat::PeTrack, 75, 0.0),
        ("traj_UNI_CORR_500_01.txt", metres, TrajectoryFormat::PeTrack, 148, 98.0 / 25.0),
        ("uo-050-180-180.txt", old, TrajectoryFormat::PeTrack, 61, 43.0 / 16.0),
        ("jupedsim.sqlite", UNSAID, TrajectoryFormat::JuPedSim, 30, 0.0),
        ("postvis.traj", UNSAID, TrajectoryFormat::Vadere, 20, 0.4),
        ("00_01a.h5", UNSAID, TrajectoryFormat::Hdf5, 46, 0.0),
        ("pathfinder.json", UNSAID, TrajectoryFormat::Pathfinder, 11, 0.0),
        ("crowdit.csv", UNSAID, TrajectoryFormat::Csv, 20, 0.0),
    ] {
        let found = open(name, options.clone()).unwrap();
        assert_eq!(
            (found.format, found.agents.len(), found.span()[0]),
            (format, people, start),
            "{name}"
        );
        let is_tracked = matches!(format, TrajectoryFormat::PeTrack | TrajectoryFormat::Hdf5);
        assert_eq!(found.agents[0].height.is_some(), is_tracked, "{name}");
        let has_walls = matches!(format, TrajectoryFormat::JuPedSim | TrajectoryFormat::Hdf5);
        assert_eq!(!found.walls.is_empty(), has_walls, "{name}");
        assert_eq!(open(name, UNSAID).is_ok(), options == UNSAID, "{name}");
    }
    assert!((open("postvis.traj", UNSAID).unwrap().span()[1] - 25.27).abs() < 0.005);
}
