//! Unpacks the buffer views that meshopt has compressed.

use super::document::Meshopt;
use throng_asset::Result;

/// The contents of the buffer view of this index, from its packed bytes.
#[cfg(feature = "meshopt")]
pub(super) fn unpack(view: usize, packed: &Meshopt, bytes: &[u8]) -> Result<Vec<u8>> {
    let problem = || format!("the meshopt data of buffer view {view} is damaged");
    decode(packed, bytes).ok_or_else(|| super::document::malformed(problem()))
}

#[cfg(not(feature = "meshopt"))]
pub(super) fn unpack(view: usize, _: &Meshopt, _: &[u8]) -> Result<Vec<u8>> {
    Err(throng_asset::Error::new(
        format!("buffer view {view} is compressed with meshopt, which this build cannot read"),
        "turn on the `meshopt` feature of throng-bake, or export the file uncompressed",
    ))
}

/// The decoder asserts on a stride that it does not take, so each is checked here first.
#[cfg(feature = "meshopt")]
fn decode(packed: &Meshopt, bytes: &[u8]) -> Option<Vec<u8>> {
    /// A meshopt stream cannot unpack to more than this many times its size.
    const MESHOPT_RATIO: usize = 1024;
    let Meshopt { count, byte_stride: stride, .. } = *packed;
    if count == 0 || count.checked_mul(stride)? / MESHOPT_RATIO > bytes.len() {
        return None;
    }
    macro_rules! decode_attributes {
        ($($words:literal)*) => {
            match stride {
                $(_ if stride == $words * 4 => {
                    meshopt::decode_vertex_buffer::<[u32; $words]>(bytes, count).ok()?.into_flattened()
                })*
                _ => return None,
            }
        };
    }
    let mut words: Vec<u32> = match packed.mode.as_str() {
        "ATTRIBUTES" => decode_attributes!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 20 24 28 32),
        "TRIANGLES" if stride == 2 && count.is_multiple_of(3) => {
            let corners = meshopt::decode_index_buffer::<u16>(bytes, count).ok()?;
            return Some(bytemuck::pod_collect_to_vec(&corners));
        }
        "TRIANGLES" if stride == 4 && count.is_multiple_of(3) => {
            meshopt::decode_index_buffer(bytes, count).ok()?
        }
        "INDICES" if stride == 2 => {
            let indices = meshopt::decode_index_sequence::<u16>(bytes, count).ok()?;
            return Some(bytemuck::pod_collect_to_vec(&indices));
        }
        "INDICES" if stride == 4 => meshopt::decode_index_sequence(bytes, count).ok()?,
        _ => return None,
    };
    match (packed.filter.as_deref().unwrap_or("NONE"), stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(bytemuck::cast_slice_mut(&mut words)),
        ("OCTAHEDRAL", 8) => {
            meshopt::decode_filter_oct::<i16>(bytemuck::cast_slice_mut(&mut words))
        }
        ("COLOR", 4) => meshopt::decode_filter_color::<u8>(bytemuck::cast_slice_mut(&mut words)),
        ("COLOR", 8) => meshopt::decode_filter_color::<u16>(bytemuck::cast_slice_mut(&mut words)),
        ("QUATERNION", 8) => meshopt::decode_filter_quat(bytemuck::cast_slice_mut(&mut words)),
        ("EXPONENTIAL", _) => meshopt::decode_filter_exp::<1>(words.as_chunks_mut().0),
        _ => return None,
    }
    Some(bytemuck::pod_collect_to_vec(&words))
}
