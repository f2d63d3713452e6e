//! Reads source files: tells their format, and keeps a glTF in its folder.

use super::limits::MAX_FILE_BYTES;
use std::path::{Component, Path, PathBuf};
use throng_asset::{Error, Result};

pub(crate) use throng_asset::text::decode as text;

/// All bytes of a regular file. A pipe or a device could be endless.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let metadata = path.metadata().map_err(|cause| Error::reading(path, cause))?;
    if !metadata.is_file() {
        return Err(Error::new("it is not a regular file", "check the path").in_file(path));
    }
    if metadata.len() > MAX_FILE_BYTES {
        let problem = format!("it has {} bytes, and the limit is {MAX_FILE_BYTES}", metadata.len());
        return Err(Error::new(problem, "export it without meshes and textures").in_file(path));
    }
    std::fs::read(path).map_err(|cause| Error::reading(path, cause))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SourceFormat {
    Gltf,
    Fbx,
    Bvh,
}

impl SourceFormat {
    /// Goes by the contents, and by the extension where they do not tell.
    pub fn of(path: &Path, bytes: &[u8]) -> Result<Self> {
        let head = text(&bytes[..bytes.len().min(256)]).trim_start().to_lowercase();
        let starts = |marks: &[&str]| marks.iter().any(|mark| head.starts_with(mark));
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let refuse = |problem, remedy| Err(Error::new(problem, remedy));
        match extension.as_str() {
            _ if bytes.is_empty() => refuse("it is empty", "copy or export it again"),
            _ if starts(&["version https://git-lfs"]) => {
                refuse("it is a Git LFS pointer, not the file itself", "run `git lfs pull`")
            }
            _ if bytes.starts_with(b"\x89THRNG") => refuse(
                "it is already a throng archive",
                "give the glTF, FBX or BVH file that it was made from",
            ),
            _ if bytes.starts_with(b"glTF") || starts(&["{"]) => Ok(Self::Gltf),
            _ if bytes.starts_with(b"Kaydara FBX") || starts(&["; fbx"]) => Ok(Self::Fbx),
            _ if starts(&["hierarchy"]) => Ok(Self::Bvh),
            "gltf" | "glb" | "vrm" | "vrma" => Ok(Self::Gltf),
            "fbx" => Ok(Self::Fbx),
            "bvh" => Ok(Self::Bvh),
            _ => refuse("it is not glTF, GLB, VRM, FBX or BVH", "export it as one of those"),
        }
    }
}

/// Where a glTF file's buffers and images may be.
#[derive(Clone)]
pub(crate) struct Folder {
    path: PathBuf,
    allow_outside: bool,
}

impl Folder {
    pub fn around(file: &Path, allow_outside: bool) -> Self {
        Self { path: file.parent().unwrap_or(Path::new("")).to_owned(), allow_outside }
    }

    /// The file that a URI names, which need not exist.
    pub fn resolve(&self, uri: &str) -> Result<PathBuf> {
        if uri.contains("://") {
            let remedy = "put the file beside this one, and refer to it by its name";
            return Err(Error::new(
                format!("{uri:?} is an address, which is never opened"),
                remedy,
            ));
        }
        let decoded = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        // Some exporters write a name as it is, percent signs and backslashes included.
        let names = [decoded.replace('\\', "/"), uri.replace('\\', "/")];
        let allowed = |name: &str| self.allow_outside || stays_inside(Path::new(name));
        let found = names.iter().find(|name| allowed(name) && self.path.join(name).exists());
        let name = found.unwrap_or(&names[0]);
        let path = self.path.join(name);
        if !self.allow_outside && (!allowed(name) || self.is_left_by_link(&path)) {
            let problem = format!("it refers to {uri:?}, which is outside its folder");
            return Err(Error::new(problem, "move that file in, or pass --allow-outside-files"));
        }
        Ok(path)
    }

    fn is_left_by_link(&self, path: &Path) -> bool {
        let folder = self.path.join(".").canonicalize();
        path.canonicalize().is_ok_and(|real| !folder.is_ok_and(|folder| real.starts_with(folder)))
    }
}

fn stays_inside(name: &Path) -> bool {
    let descend = |depth: usize, component| match component {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::RootDir | Component::Prefix(_) => None,
    };
    name.components().try_fold(0, descend).is_some()
}
