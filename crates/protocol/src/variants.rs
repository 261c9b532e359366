//! The list and the words of an enum, both taken from its definition so that neither can miss a variant.

/// Gives `ALL` to an enum that derives `VariantArray`. With `word`, it also gives the name that
/// flags, links and JSON use, to one that derives `IntoStaticStr`.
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
