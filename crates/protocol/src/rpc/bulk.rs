//! Serializes plain records as raw bytes. A scene has too many records to encode one by one.

use bytemuck::Pod;
use serde::{Deserialize, Deserializer, Serializer};

pub(crate) fn serialize<T: Pod, S: Serializer>(
    items: &[T],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytemuck::cast_slice(items))
}

pub(crate) fn deserialize<'de, T: Pod, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    Ok(bytemuck::pod_collect_to_vec(<&[u8]>::deserialize(deserializer)?))
}
