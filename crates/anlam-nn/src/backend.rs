//! Where networks run, and how exactly.

use anlam_kernels::Format;
use candle_core::Device;

use crate::{Error, Result};

/// How the operands of a network's large products are rounded. A format that the CPU lacks runs as f32.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Precision {
    /// No rounding
    F32,
    /// Eight significant bits
    Bf16,
    /// Bytes, with bf16 for each sequence's special tokens and its mean
    Mixed,
    /// Bytes: the fastest
    Int8,
}

/// A kind of processor.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum DeviceKind {
    /// The CPU
    #[default]
    Cpu,
    /// The first NVIDIA GPU, always in f32; needs a build with `--features cuda`
    Cuda,
}

/// How to run a network.
#[derive(Debug, Clone, Copy, Default, clap::Args)]
pub struct BackendOptions {
    /// How exactly to multiply [default: mixed with AVX-512, otherwise f32]
    #[arg(long, value_enum)]
    pub precision: Option<Precision>,
    /// Where to run
    #[arg(long, value_enum, default_value_t)]
    pub device: DeviceKind,
}

impl BackendOptions {
    /// The backend that these options name.
    pub fn open(&self) -> Result<Backend> {
        match (self.device, self.precision) {
            (DeviceKind::Cpu, precision) => Ok(Backend::Fused(precision.unwrap_or(Precision::Mixed))),
            (DeviceKind::Cuda, _) if !cfg!(feature = "cuda") => {
                Err(Error::Setting("--device cuda needs an anlam built with `--features cuda`".into()))
            }
            (DeviceKind::Cuda, None | Some(Precision::F32)) => Backend::plain(),
            (DeviceKind::Cuda, Some(_)) => Err(Error::Setting("--device cuda runs in f32 only".into())),
        }
    }
}

/// Which form of the ops runs.
#[derive(Debug, Clone)]
pub enum Backend {
    /// anlam's own CPU kernels.
    Fused(Precision),
    /// candle's primitives on this device, in f32.
    Plain(Device),
}

impl Backend {
    /// The GPU's path, run on the CPU.
    pub fn plain_cpu() -> Self {
        Self::Plain(Device::Cpu)
    }

    /// The GPU's path: on the GPU in a build with `cuda`, and otherwise on the CPU.
    pub fn plain() -> Result<Self> {
        // candle's default is a stream for each thread, which lets one thread's product outrun its own inputs.
        Ok(Self::Plain(if cfg!(feature = "cuda") { Device::new_cuda_with_stream(0)? } else { Device::Cpu }))
    }

    /// The format of a product. One that `is_sensitive` keeps bf16 in mixed precision, and weights that learn
    /// always do, since their steps would be lost in bytes.
    pub(crate) fn format(&self, is_sensitive: bool, learns: bool) -> Format {
        let format = match self {
            Self::Plain(_) | Self::Fused(Precision::F32) => Format::F32,
            Self::Fused(Precision::Int8) if !learns => Format::Int8,
            Self::Fused(Precision::Mixed) if !learns && !is_sensitive => Format::Int8,
            Self::Fused(_) => Format::Bf16,
        };
        format.or_f32()
    }

    /// About how many rows one pass should take: on a CPU, as many as keep a layer's work in the L2 cache.
    pub fn chunk_rows(&self) -> usize {
        match self {
            Self::Fused(_) => 256,
            Self::Plain(_) => 8192,
        }
    }

    /// How many passes should run at once.
    pub fn workers(&self) -> usize {
        match self {
            Self::Fused(_) => rayon::current_num_threads(),
            Self::Plain(_) => 1,
        }
    }
}
