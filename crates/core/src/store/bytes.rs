//! Comparing short byte strings. In wasm, `==` on slices is a loop over single bytes.

#[inline(always)]
pub fn same_bytes(one: &[u8], other: &[u8]) -> bool {
    match one.len() {
        len if len != other.len() => false,
        0..4 => one.iter().zip(other).all(|(a, b)| a == b),
        4..8 => {
            one.first_chunk::<4>() == other.first_chunk()
                && one.last_chunk::<4>() == other.last_chunk()
        }
        _ => {
            let mut words = one.as_chunks::<8>().0.iter().zip(other.as_chunks().0);
            one.last_chunk::<8>() == other.last_chunk() && words.all(|(a, b)| a == b)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_comparing_slices() {
        for len in 0..40 {
            let same = vec![7; len];
            assert!(same_bytes(&same, &same) && !same_bytes(&same, &vec![7; len + 1]));
            for position in 0..len {
                let mut other = same.clone();
                other[position] = 8;
                assert!(!same_bytes(&same, &other));
            }
        }
    }
}
