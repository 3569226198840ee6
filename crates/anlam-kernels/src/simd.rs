//! Chooses the instruction set once, at run time.

use std::sync::LazyLock;

use pulp::{Arch, Simd, WithSimd};

const SETTING: &str = "ANLAM_SIMD";

/// `ANLAM_SIMD` names a level that this CPU does not have.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{SETTING}={asked} is not available on this CPU; choose from {available}")]
pub struct SimdLevelError {
    asked: String,
    available: String,
}

/// The levels this CPU runs, fastest first.
pub(crate) fn levels() -> Vec<(&'static str, Arch)> {
    let mut levels = Vec::new();
    #[cfg(target_arch = "x86_64")]
    {
        levels.extend(pulp::x86::V4::try_new().map(|simd| ("avx512", Arch::V4(simd))));
        levels.extend(pulp::x86::V3::try_new().map(|simd| ("avx2", Arch::V3(simd))));
    }
    #[cfg(target_arch = "aarch64")]
    levels.extend(pulp::aarch64::Neon::try_new().map(|simd| ("neon", Arch::Neon(simd))));
    levels.push(("scalar", Arch::Scalar));
    levels
}

static CHOSEN: LazyLock<Result<(&'static str, Arch), SimdLevelError>> = LazyLock::new(|| {
    let levels = levels();
    let asked = std::env::var(SETTING).unwrap_or_default().to_lowercase();
    let found = levels.iter().find(|(name, _)| asked.is_empty() || *name == asked);
    found.copied().ok_or_else(|| {
        let names: Vec<_> = levels.iter().map(|(name, _)| *name).collect();
        SimdLevelError { asked, available: names.join(", ") }
    })
});

/// The instruction set in use: the CPU's best, or the lower one that `ANLAM_SIMD` names.
pub fn simd_level() -> Result<&'static str, SimdLevelError> {
    CHOSEN.clone().map(|(name, _)| name)
}

#[inline]
pub(crate) fn arch() -> Arch {
    CHOSEN.as_ref().map_or_else(|_| Arch::new(), |(_, arch)| *arch)
}

#[cfg(target_arch = "x86_64")]
#[inline]
pub(crate) fn uses_avx512() -> bool {
    matches!(arch(), Arch::V4(_))
}

/// Runs `work` with the chosen instruction set enabled, so that its plain loops auto-vectorise.
///
/// Mark the closure `#[inline(always)]`: code that is not inlined keeps the baseline set.
#[inline]
pub fn vectorized<R>(work: impl FnOnce() -> R) -> R {
    struct Work<F>(F);
    impl<R, F: FnOnce() -> R> WithSimd for Work<F> {
        type Output = R;
        #[inline(always)]
        fn with_simd<S: Simd>(self, _: S) -> R {
            (self.0)()
        }
    }
    arch().dispatch(Work(work))
}
