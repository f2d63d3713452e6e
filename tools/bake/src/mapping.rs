//! What retargeting and mirroring share: the clips that go in, and the archive that comes out.

use crate::baked::Baked;
use crate::error::check_metres;
use crate::messages::Messages;
use crate::source::Source;
use std::path::Path;
use throng_asset::json::Document;
use throng_asset::{Asset, Codec, DEFAULT_TOLERANCE, Result, motion};
use throng_rigging::jobs::MappedAsset;

#[derive(Clone, Debug)]
pub(crate) struct Mapping {
    pub source: Source,
    /// The names of the clips to take. Without any, all are taken.
    pub clips: Vec<String>,
    pub map: Option<Source>,
    pub tolerance: f64,
    pub codec: Codec,
}

impl Mapping {
    pub fn new(source: Source) -> Self {
        Self {
            source,
            clips: Vec::new(),
            map: None,
            tolerance: DEFAULT_TOLERANCE,
            codec: Codec::Auto,
        }
    }

    /// The source's rig with the chosen clips, and the map if one was given.
    pub fn read(&self, messages: &Messages) -> Result<(Asset, Option<Document>)> {
        check_metres("tolerance", self.tolerance)?;
        let asset = Asset::decode_chosen(&self.source.archive(messages)?, &self.clips, messages)
            .map_err(|error| error.in_file(self.source.name()))?;
        Ok((asset, self.map.as_ref().map(Source::json).transpose()?))
    }

    pub fn finish<Map>(
        &self,
        name: &Path,
        MappedAsset { mut asset, json, .. }: MappedAsset<Map>,
        messages: Messages,
    ) -> Result<Baked> {
        motion::annotate(&mut asset);
        let clips = asset.encode_clips_as(self.codec, self.tolerance);
        let mut baked = Baked::new(name, &asset.rig, &clips, &[], messages)?;
        baked.map_json = Some(json);
        Ok(baked)
    }
}
