//! The people that agents become: a rig with its bodies and gaits.

use crate::playback::runtime::{bare, load, require_chain};
use crate::recording::{Look, Person, PersonId};
use std::path::{Path, PathBuf};
use throng::{
    Archive, Character, Crowd, CrowdBuilder, Database, Feet, Locomotion, MotionSearch, Program,
    Style, Waypoint,
};
use throng_asset::{Asset, Error, Report, Result};
use throng_files::import::{GIVE_THE_UNIT, identified_rig};
use throng_files::mesh::{Fit, MeshFile};
use throng_formats::{Body, Rig};
use throng_rigging::{gaits, roles};
use throng_samples::humanoid;
use throng_trajectories::BODY_HEIGHTS;
use throng_viewer::{Detail, Figure, with_body};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Where a file has no heights, sizes vary by up to this share either way.
const SIZE_SPREAD: f64 = 0.04;
/// The metres to which a mesh is scaled if no person is as tall or as short as it.
const USUAL_HEIGHT: f64 = 1.72;

/// A rig that can walk.
pub struct Cast {
    /// Its bodies are the crowd's.
    archive: Archive,
    rig: Rig,
    program: Program,
    /// The rig with its own bone lengths, then with each body's; or else one for each mesh.
    looks: Vec<Look>,
    /// The crowd's body for each look.
    bodies: Vec<usize>,
    /// How tall each look is, in metres.
    heights: Vec<f64>,
    /// The size at which each is usually worn.
    sizes: Vec<f64>,
    /// Those of its locomotion. A motion search has none.
    styles: Vec<Style>,
}

/// Who plays an agent.
pub(super) struct CastPart {
    pub person: Person,
    /// The crowd's body.
    body: usize,
    style: Option<Style>,
    /// Picks the phase of the first step.
    seed: u64,
}

impl CastPart {
    /// Adds the person to a crowd of their cast, going at a velocity.
    pub fn enter(
        &self,
        crowd: &mut Crowd,
        waypoint: Waypoint,
        velocity: [f32; 3],
    ) -> throng::Result<Character> {
        let character = crowd.spawn()?;
        crowd.set_body(character, self.body)?;
        crowd.set_size(character, self.person.size as f32)?;
        self.style.map_or(Ok(()), |style| crowd.set_style(character, style, 0.0))?;
        self.set_off(crowd, character, waypoint, velocity)?;
        Ok(character)
    }

    /// Puts the person in their stride at a velocity, whatever they did before.
    pub fn set_off(
        &self,
        crowd: &mut Crowd,
        character: Character,
        waypoint: Waypoint,
        velocity: [f32; 3],
    ) -> throng::Result<()> {
        crowd.start_walking(character, waypoint, velocity, self.seed)
    }
}

impl Cast {
    /// The built-in humanoid.
    pub fn built_in() -> Result<Self> {
        Self::new(humanoid::asset(), &humanoid::STYLES)
    }

    /// Characters of any rigs, who share that of the first. The built-in humanoid's clips are
    /// retargeted onto it.
    pub fn built_in_on(files: &[MeshFile], report: &dyn Report) -> Result<Self> {
        let Some(character) = files.first() else { return Self::built_in() };
        let file = character.source().path();
        let cast = || {
            let rig = identified_rig(character.source(), None, &AnySize(report))?;
            require_legs(
                &rig,
                "`import --roles FILE.json`, and give that archive with its gaits to --archive",
            )?;
            Self::new(humanoid::gaits_on(rig, file, report)?, &humanoid::STYLES)
        };
        cast().map_err(|error| error.in_file(file))?.dressed(files, MeshFile::fit_or_rebind, report)
    }

    /// Gives each person one of these meshes, in place of a mannequin. They must be of the rig.
    pub fn with_meshes(self, files: &[MeshFile], report: &dyn Report) -> Result<Self> {
        self.dressed(files, MeshFile::fit_to_rig, report)
    }

    /// A mesh keeps its own proportions, and its size if that is a person's.
    fn dressed(
        self,
        files: &[MeshFile],
        fit: fn(&MeshFile, &Rig, &dyn Report) -> Result<Fit>,
        report: &dyn Report,
    ) -> Result<Self> {
        if files.is_empty() {
            return Ok(self);
        }
        let mut rig = Rig { bodies: Vec::new(), ..bare(self.rig) };
        let (mut looks, mut bodies, mut sizes) = (Vec::new(), Vec::new(), Vec::new());
        for (index, file) in files.iter().enumerate() {
            let Fit { mesh, own_rest, size } = fit(file, &rig, report)?;
            let body = own_rest.map(|rest| Body {
                name: format!("mesh {index}"),
                rest,
                skins: rig.skins.clone(),
            });
            let own = body.as_ref().map_or_else(|| rig.clone(), |body| with_body(&rig, body));
            let height = height_of(&own) * size;
            if BODY_HEIGHTS.contains(&height) {
                sizes.push(size);
            } else {
                let text =
                    format!("it is {height:.2} m tall, so it is scaled to a person's height");
                report.warn_about(file.source().path(), &text);
                sizes.push(size * USUAL_HEIGHT / height);
            }
            looks.push(Look { rig: own, mesh: Some(mesh), marked: Vec::new() });
            // Body 0 is the rig's own.
            bodies.push(if body.is_some() { rig.bodies.len() + 1 } else { 0 });
            rig.bodies.extend(body);
        }
        let archive = load(&Asset { rig: rig.clone(), clips: Vec::new() })?;
        Ok(Self { archive, rig, heights: heights(&looks), sizes, looks, bodies, ..self })
    }

    /// The rig of an archive, with the idle and gaits of these names, or else those that it seems
    /// to have.
    pub fn read(path: &Path, clips: &[String], report: &dyn Report) -> Result<Self> {
        Self::read_as(path, report, |archive| {
            let rig = bare(archive.rig().clone());
            Self::new(Asset { rig, clips: gaits::prepared(archive, clips, report)? }, &[])
        })
    }

    /// The rig of an archive, which moves by motion matching in one of its databases. `others` have the
    /// clips that the database retargets as they play.
    pub fn read_searching(
        path: &Path,
        database: &str,
        others: &[PathBuf],
        report: &dyn Report,
    ) -> Result<Self> {
        let others = others.iter().map(|path| {
            Asset::open_archive(path)?;
            Ok(Archive::read(path)?)
        });
        let others = others.collect::<Result<Vec<_>>>()?;
        Self::read_as(path, report, |stored| {
            let (archive, rig) = (Archive::read(path)?, bare(stored.rig().clone()));
            let search = MotionSearch::new(&database_of(&archive, database, &others)?);
            let mut program = Program::builder(&archive.skeleton());
            program.motion_search(&search).plant_feet(Feet::default());
            Ok(Self::of(archive, rig, program.build()?, Vec::new()))
        })
    }

    /// Checks that the rig of an archive can walk, and has `make` cast it.
    fn read_as(
        path: &Path,
        report: &dyn Report,
        make: impl FnOnce(&throng_formats::Archive) -> Result<Self>,
    ) -> Result<Self> {
        let read = || {
            let archive = Asset::open_archive(path)?;
            require_legs(archive.rig(), "`import --roles FILE.json`")?;
            make(&archive)
        };
        Ok(read().map_err(|error| error.in_file(path))?.with_size_checked(path, report))
    }

    fn with_size_checked(self, path: &Path, report: &dyn Report) -> Self {
        if let Some(height) = self.heights.iter().find(|height| !BODY_HEIGHTS.contains(height)) {
            let path = path.display();
            report.warn(&format!(
                "{path}: a figure is {height:.2} m tall; if that is wrong, import it with --unit"
            ));
        }
        self
    }

    fn new(asset: Asset, styles: &[(&str, [&str; 8])]) -> Result<Self> {
        let archive = load(&asset)?;
        let mut program = Program::builder(&archive.skeleton());
        let mut locomotion = Locomotion::new(archive.clips())?;
        for (name, clips) in styles {
            let clips = clips.iter().map(|clip| archive.clip(clip));
            locomotion = locomotion.style(name, clips.collect::<throng::Result<Vec<_>>>()?)?;
        }
        program.locomotion(&locomotion).plant_feet(Feet::default().shuffle());
        let program = program.build()?;
        let names = ["default"].into_iter().chain(styles.iter().map(|&(name, _)| name));
        let styles = names.map(|name| program.style(name)).collect::<throng::Result<_>>()?;
        Ok(Self::of(archive, asset.rig, program, styles))
    }

    fn of(archive: Archive, rig: Rig, program: Program, styles: Vec<Style>) -> Self {
        let rigs =
            [rig.clone()].into_iter().chain(rig.bodies.iter().map(|body| with_body(&rig, body)));
        let looks = Vec::from_iter(rigs.map(|rig| Look { rig, mesh: None, marked: Vec::new() }));
        let (heights, bodies) = (heights(&looks), (0..looks.len()).collect());
        Self {
            program,
            archive,
            rig,
            sizes: vec![1.0; looks.len()],
            looks,
            bodies,
            heights,
            styles,
        }
    }

    /// Whether people move by a motion search.
    pub(in crate::playback) fn searches(&self) -> bool {
        self.styles.is_empty()
    }

    /// The rig, whose bones everyone has.
    pub fn rig(&self) -> &Rig {
        &self.rig
    }

    /// How many looks there are.
    pub fn look_count(&self) -> usize {
        self.looks.len()
    }

    pub(in crate::playback) fn looks(&self) -> &[Look] {
        &self.looks
    }

    /// The crowd's body for each look.
    pub(in crate::playback) fn bodies(&self) -> &[usize] {
        &self.bodies
    }

    /// Starts a crowd that has every body.
    pub(in crate::playback) fn crowd(&self, capacity: usize) -> CrowdBuilder {
        Crowd::builder(&self.program, capacity).bodies(self.archive.bodies())
    }

    /// The part that an id and a seed pick. `number` is the id, or else its place among the ids.
    pub(super) fn part(
        &self,
        id: PersonId,
        number: i64,
        height: Option<f64>,
        seed: u64,
    ) -> CastPart {
        let random = xxh3_64_with_seed(id.to_string().as_bytes(), seed);
        let (look, size) = self.build(random, number.wrapping_add_unsigned(seed), height);
        let person = Person { id, look, size, tint: number as u32, panel: 0 };
        CastPart { person, body: self.bodies[look], style: self.style(random), seed: random }
    }

    /// The yaw from +Z that a character of this cast faces.
    pub(super) fn heading(&self, crowd: &Crowd, character: Character) -> throng::Result<f32> {
        let heading = crowd.heading(character)?;
        if !self.searches() {
            return Ok(heading);
        }
        // The body faces as its takes have turned it, within the leash of its placement.
        let faced = heading + crowd.current_take(character)?.root().yaw()
            - crowd.placement(character)?.yaw();
        Ok(faced.sin().atan2(faced.cos()))
    }

    /// The style that a random number picks, by bits that pick neither the look nor the size.
    pub(in crate::playback) fn style(&self, random: u64) -> Option<Style> {
        Some(self.styles[usize::from((random >> 16) as u16).checked_rem(self.styles.len())?])
    }

    /// The look and size that a random number picks, for someone of a height if that is known. Meshes
    /// go round by `turn` instead, so that even a small crowd shows them all.
    pub(in crate::playback) fn build(
        &self,
        random: u64,
        turn: i64,
        height: Option<f64>,
    ) -> (usize, f64) {
        let pick = if self.looks[0].mesh.is_some() { turn } else { (random >> 32) as i64 };
        let look = pick.rem_euclid(self.looks.len() as i64) as usize;
        // The low 16 bits give a number from −1 to 1, apart from the high bits that picked the
        // look.
        let spread = f64::from(random as u16) / 32_768.0 - 1.0;
        let usual = self.sizes[look] * (1.0 + SIZE_SPREAD * spread);
        (look, height.map_or(usual, |height| height / self.heights[look]))
    }
}

fn heights(looks: &[Look]) -> Vec<f64> {
    looks.iter().map(|look| height_of(&look.rig)).collect()
}

fn height_of(rig: &Rig) -> f64 {
    Figure::new(rig, Detail::Crowd).size()
}

/// Passes on all warnings but that of an unlikely size. It advises `--unit`, but a crowd scales such
/// a mesh itself.
struct AnySize<'a>(&'a dyn Report);

impl Report for AnySize<'_> {
    fn warn(&self, text: &str) {
        self.0.warn(text);
    }

    fn warn_about(&self, file: &Path, text: &str) {
        if !text.ends_with(GIVE_THE_UNIT) {
            self.0.warn_about(file, text);
        }
    }
}

/// Fails unless a rig can walk. `how` says how to give it roles.
fn require_legs(rig: &Rig, how: &str) -> Result<()> {
    roles::require(rig, how)?;
    [["leftLowerLeg", "leftFoot"], ["rightLowerLeg", "rightFoot"]].iter().try_for_each(|leg| {
        require_chain(rig, &Vec::from_iter(leg.iter().filter_map(|role| rig.humanoid.bone(role))))
    })
}

/// A database of an archive. What is missing is said in the program's terms.
fn database_of(archive: &Archive, name: &str, others: &[Archive]) -> Result<Database> {
    if archive.database_names().len() == 0 {
        let remedy = "build it from a pack with the key \"databases\", or leave out --database";
        return Err(Error::new("it has no motion database", remedy));
    }
    archive.database(name, others).map_err(|fault| match fault {
        throng::Error::Invalid { .. } if others.is_empty() && archive.retarget_maps().len() > 0 => {
            Error::new(fault, "name that archive with --clips-from")
        }
        _ => fault.into(),
    })
}
