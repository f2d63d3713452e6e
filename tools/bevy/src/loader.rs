//! Reads a cast through Bevy's asset server.

use crate::cast::Cast;
use base64::prelude::{BASE64_STANDARD, Engine};
use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext};
use bevy::prelude::*;
use percent_encoding::percent_decode_str;
use serde_json::Value;
use throng_bake::{Import, Source};

#[derive(TypePath)]
pub struct CastLoader;

impl AssetLoader for CastLoader {
    type Asset = Cast;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<Cast> {
        let (path, mut bytes) = (context.path().clone(), Vec::new());
        let name = path.to_string();
        reader.read_to_end(&mut bytes).await?;
        let extension = path.path().extension().unwrap_or_default().to_ascii_lowercase();
        if extension == "throng" {
            return Cast::from_bytes(&name, &bytes);
        }
        let bytes = with_buffers(bytes, context).await?;
        let baked = Import::new(Source::bytes(path.path(), bytes)).bake()?;
        baked.warnings().iter().for_each(|warning| warn!("{warning}"));
        let mut cast = Cast::from_bytes(&name, baked.as_bytes())?;
        if ["gltf", "glb", "vrm"].iter().any(|known| extension == *known) {
            cast.meshes = Some(context.load(path));
        }
        Ok(cast)
    }

    /// The other files are found by the type that is asked for. To claim `.glb` would take it from
    /// Bevy's own loader.
    fn extensions(&self) -> &[&str] {
        &["throng"]
    }
}

/// Puts a glTF file's buffers into it. Reading them through the server also has it watch them.
async fn with_buffers(bytes: Vec<u8>, context: &mut LoadContext<'_>) -> Result<Vec<u8>> {
    // What is not JSON is for the importer to read or to refuse.
    let Ok(mut document) = serde_json::from_slice::<Value>(&bytes) else { return Ok(bytes) };
    let buffers = document.get_mut("buffers").and_then(Value::as_array_mut);
    for buffer in buffers.into_iter().flatten() {
        let Some(Value::String(uri)) = buffer.get_mut("uri") else { continue };
        if !uri.starts_with("data:") {
            let path = context.path().resolve_embed_str(&percent_decode_str(uri).decode_utf8()?)?;
            let contents = BASE64_STANDARD.encode(context.read_asset_bytes(path).await?);
            *uri = format!("data:application/octet-stream;base64,{contents}");
        }
    }
    Ok(serde_json::to_vec(&document)?)
}
