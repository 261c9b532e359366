//! Derives an enum's list of variants and their names, so that neither can miss a variant.

/// Adds `ALL` to an enum that derives `VariantArray`. With `word`, it also adds `word()`, the name
/// used in flags, links and JSON. That needs the enum to derive `IntoStaticStr` too.
macro_rules! variants {
    ($name:ident) => {
        impl $name {
            pub const ALL: [$name; <$name as strum::VariantArray>::VARIANTS.len()] =
                *<$name as strum::VariantArray>::VARIANTS.first_chunk().unwrap();
        }
    };
    ($name:ident, word) => {
        variants!($name);

        impl $name {
            pub fn word(self) -> &'static str {
                self.into()
            }
        }
    };
}
