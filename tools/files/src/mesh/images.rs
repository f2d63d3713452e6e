//! Loads the images of textures, each once, as files that browsers and glTF take.

use crate::import::limits::{MAX_IMAGE_BYTES, at_most};
use crate::import::names::listed;
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use throng_asset::mesh::Image;
use throng_asset::{Error, Report, Result};

/// The media type of an image that glTF can hold, by its first bytes.
pub(crate) fn media_type(bytes: &[u8]) -> Option<&'static str> {
    let marks: [(&[u8], _); 4] = [
        (b"\x89PNG", "image/png"),
        (b"\xff\xd8\xff", "image/jpeg"),
        (b"RIFF", "image/webp"),
        (b"\xabKTX 20", "image/ktx2"),
    ];
    marks.into_iter().find(|(mark, _)| bytes.starts_with(mark)).map(|(_, kind)| kind)
}

#[derive(Default)]
pub(super) struct ImageStore {
    pub images: Vec<Image>,
    /// The files that they were read from.
    pub files: Vec<PathBuf>,
    /// By the number that its file has for each: its index, unless it could not be read.
    known: HashMap<usize, Option<usize>>,
    /// The names of those that could not, by the reason.
    faults: BTreeMap<String, Vec<String>>,
    bytes: usize,
}

impl ImageStore {
    /// The index of an image, which `load` reads when it is first asked for. One that cannot be had
    /// only costs its material the picture.
    pub fn get(
        &mut self,
        number: usize,
        name: &str,
        load: impl FnOnce(&mut Vec<PathBuf>) -> Result<Vec<u8>>,
    ) -> Option<usize> {
        if let Some(&known) = self.known.get(&number) {
            return known;
        }
        let loaded = at_most(self.bytes, MAX_IMAGE_BYTES, "or more bytes of images")
            .and_then(|()| load(&mut self.files))
            .and_then(|bytes| for_browsers(name, bytes));
        let index = match loaded {
            Ok(image) => {
                self.bytes += image.bytes.len();
                let same = self.images.iter().position(|other| *other == image);
                self.images.extend(same.is_none().then_some(image));
                Some(same.unwrap_or(self.images.len() - 1))
            }
            Err(error) => {
                self.faults.entry(error.to_string()).or_default().push(format!("{name:?}"));
                None
            }
        };
        self.known.insert(number, index);
        index
    }

    pub fn tell(&self, report: &dyn Report) {
        for (reason, names) in &self.faults {
            let names = listed(names);
            report.warn(&format!("a plain colour stands in for the texture {names}: {reason}"));
        }
    }
}

fn for_browsers(name: &str, bytes: Vec<u8>) -> Result<Image> {
    if let Some(media_type) = media_type(&bytes).filter(|&kind| kind != "image/ktx2") {
        return Ok(Image { media_type, bytes });
    }
    let unknown = || Error::new("it is not a sound PNG, JPEG, WebP, TGA or BMP", "save it as PNG");
    Ok(Image { media_type: "image/png", bytes: to_png(name, &bytes).ok_or_else(unknown)? })
}

/// TGA has no mark in its bytes, so the name tells the format.
#[cfg(feature = "images")]
fn to_png(name: &str, bytes: &[u8]) -> Option<Vec<u8>> {
    let format = image::ImageFormat::from_path(name).ok()?;
    let mut png = std::io::Cursor::new(Vec::new());
    let picture = image::load_from_memory_with_format(bytes, format).ok()?;
    picture.write_to(&mut png, image::ImageFormat::Png).ok()?;
    Some(png.into_inner())
}

#[cfg(not(feature = "images"))]
fn to_png(_: &str, _: &[u8]) -> Option<Vec<u8>> {
    None
}
