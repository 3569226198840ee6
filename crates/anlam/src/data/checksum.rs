//! Proof that a file holds the published bytes.

use ring::digest::{Context, SHA1_FOR_LEGACY_USE_ONLY, SHA256};

/// A digest in hexadecimal.
#[derive(Debug, Clone, Copy)]
pub enum Checksum<'a> {
    Sha256(&'a str),
    /// The id that the pinned commit gives the file, as `git hash-object` prints it.
    GitBlob(&'a str),
}

impl<'a> Checksum<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        text.strip_prefix("sha256:").map(Self::Sha256).or(text.strip_prefix("git-blob:").map(Self::GitBlob))
    }

    pub fn matches(self, bytes: &[u8]) -> bool {
        let (algorithm, prefix, expected) = match self {
            Self::Sha256(expected) => (&SHA256, String::new(), expected),
            Self::GitBlob(expected) => {
                (&SHA1_FOR_LEGACY_USE_ONLY, format!("blob {}\0", bytes.len()), expected)
            }
        };
        let mut digest = Context::new(algorithm);
        digest.update(prefix.as_bytes());
        digest.update(bytes);
        digest.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect::<String>() == expected
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_kinds_agree_with_their_tools() {
        for text in [
            "sha256:f676cf7eb76fdd05cb320002477b8840fde011b421af1d44f2dd966b94bb32a7",
            "git-blob:ae64d45dddf5fde698188e3be84ce0d7f5af5834",
        ] {
            let checksum = Checksum::parse(text).unwrap();
            assert!(checksum.matches(b"anlam\n") && !checksum.matches(b"anlam"));
        }
    }
}
