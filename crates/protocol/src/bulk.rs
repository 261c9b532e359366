//! Long lists cross to the page as byte arrays. An object for each item would stall it.

/// Plain records, byte for byte.
pub(crate) mod flat {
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
        Ok(bytemuck::pod_collect_to_vec(&serde_bytes::ByteBuf::deserialize(deserializer)?))
    }
}

/// Anything else, through `postcard`.
pub(crate) mod packed {
    use serde::de::{self, DeserializeOwned};
    use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

    pub(crate) fn serialize<T: Serialize, S: Serializer>(
        items: &[T],
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&postcard::to_stdvec(items).map_err(ser::Error::custom)?)
    }

    pub(crate) fn deserialize<'de, T: DeserializeOwned, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Vec<T>, D::Error> {
        postcard::from_bytes(&serde_bytes::ByteBuf::deserialize(deserializer)?)
            .map_err(de::Error::custom)
    }
}
