//! The targets that modules are compiled for.

use serde::{Deserialize, Serialize};
use std::{fmt, mem::discriminant, str::FromStr};

/// The compute capabilities that PTX can be written for.
const COMPUTE_CAPABILITIES: [u32; 11] = [75, 80, 86, 87, 89, 90, 100, 103, 110, 120, 121];

/// The first one that has a specific target too.
const FIRST_SPECIFIC: u32 = 90;

const OPENCL_NAMES: [&str; 3] =
    ["spirv-opencl", "spirv64-unknown-unknown", "spirv64-unknown-opencl"];

/// A kind of module, with the oldest hardware or API version that it runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Target {
    /// PTX for CUDA.
    Nvptx {
        /// The compute capability: 75 for `sm_75`.
        capability: u32,
        /// Whether it has instructions that later GPUs lack, and so runs on that capability alone, as `sm_90a` does.
        is_specific: bool,
    },
    /// SPIR-V for Vulkan.
    Vulkan {
        /// The minor version: 2 for Vulkan 1.2.
        minor: u32,
    },
    /// SPIR-V for OpenCL.
    OpenCl {
        /// The version: 21 for OpenCL 2.1.
        version: u32,
    },
}

impl Target {
    /// What is built unless the user says otherwise.
    pub const DEFAULTS: [Self; 2] = [Self::sm(75), Self::Vulkan { minor: 2 }];

    /// PTX for this compute capability and all later ones.
    pub const fn sm(capability: u32) -> Self {
        Self::Nvptx { capability, is_specific: false }
    }

    /// Whether its modules run on a device whose own version is `device`.
    pub fn runs_on(self, device: Self) -> bool {
        match self {
            Self::Nvptx { capability, is_specific: true } => device == Self::sm(capability),
            _ => discriminant(&self) == discriminant(&device) && self <= device,
        }
    }

    /// The end of a module's file name, such as `sm_75.ptx`.
    pub fn file_suffix(self) -> String {
        match self {
            Self::Nvptx { .. } => format!("{}.ptx", self.version()),
            Self::Vulkan { minor } => format!("vulkan1.{minor}.spv"),
            Self::OpenCl { .. } => format!("opencl{}.spv", self.version()),
        }
    }

    /// What follows the colon in its name, such as `sm_90a`.
    pub fn version(self) -> String {
        match self {
            Self::Nvptx { capability, is_specific: false } => format!("sm_{capability}"),
            Self::Nvptx { capability, is_specific: true } => format!("sm_{capability}a"),
            Self::Vulkan { minor } => format!("1.{minor}"),
            Self::OpenCl { version } => format!("{}.{}", version / 10, version % 10),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let family = match self {
            Self::Nvptx { .. } => "nvptx64",
            Self::Vulkan { .. } => "spirv-vulkan",
            Self::OpenCl { .. } => "spirv-opencl",
        };
        write!(f, "{family}:{}", self.version())
    }
}

impl FromStr for Target {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (family, mut version) =
            text.split_once(':').map_or((text, None), |(f, v)| (f, Some(v)));
        let vulkan_triple = ["spirv-unknown-vulkan", "spirv64-unknown-vulkan"]
            .iter()
            .find_map(|prefix| family.strip_prefix(prefix));
        let known: Vec<Self> = if matches!(family, "nvptx64" | "nvptx64-nvidia-cuda") {
            let specific = COMPUTE_CAPABILITIES.into_iter().filter(|&it| it >= FIRST_SPECIFIC);
            let specific = specific.map(|capability| Self::Nvptx { capability, is_specific: true });
            COMPUTE_CAPABILITIES.map(Self::sm).into_iter().chain(specific).collect()
        } else if family == "spirv-vulkan" || vulkan_triple.is_some() {
            version = version.or(vulkan_triple.filter(|version| !version.is_empty()));
            (2..=4).map(|minor| Self::Vulkan { minor }).collect()
        } else if OPENCL_NAMES.contains(&family) {
            [21, 22, 30].map(|version| Self::OpenCl { version }).into()
        } else {
            return Err(format!(
                "unknown target `{text}`; use `nvptx64`, `spirv-vulkan` or `spirv-opencl`, with an \
                 optional version as in `nvptx64:sm_90` or `spirv-vulkan:1.3`"
            ));
        };
        let Some(version) = version else { return Ok(known[0]) };
        known.iter().copied().find(|target| target.version() == version).ok_or_else(|| {
            let versions: Vec<_> = known.iter().map(|target| target.version()).collect();
            format!("unknown version in target `{text}`; use one of {}", versions.join(", "))
        })
    }
}

impl From<Target> for String {
    fn from(target: Target) -> Self {
        target.to_string()
    }
}

impl TryFrom<String> for Target {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_names_versions_and_triples_parse() {
        for (text, expected) in [
            ("nvptx64", "nvptx64:sm_75"),
            ("nvptx64-nvidia-cuda:sm_90", "nvptx64:sm_90"),
            ("nvptx64:sm_90a", "nvptx64:sm_90a"),
            ("spirv-vulkan", "spirv-vulkan:1.2"),
            ("spirv-vulkan:1.3", "spirv-vulkan:1.3"),
            ("spirv-unknown-vulkan", "spirv-vulkan:1.2"),
            ("spirv-unknown-vulkan1.3", "spirv-vulkan:1.3"),
            ("spirv-opencl", "spirv-opencl:2.1"),
            ("spirv64-unknown-unknown:3.0", "spirv-opencl:3.0"),
        ] {
            assert_eq!(text.parse::<Target>().unwrap().to_string(), expected);
        }
    }

    #[test]
    fn a_specific_target_runs_on_one_capability_and_is_preferred_there() {
        let specific: Target = "nvptx64:sm_90a".parse().unwrap();
        let runs = |target: Target| [89, 90, 100].map(|it| target.runs_on(Target::sm(it)));
        assert_eq!(
            (runs(specific), runs(Target::sm(90))),
            ([false, true, false], [false, true, true])
        );
        assert!(specific > Target::sm(90) && !Target::sm(75).runs_on(Target::Vulkan { minor: 4 }));
    }

    #[test]
    fn an_unknown_version_lists_the_known_ones() {
        let error = "spirv-vulkan:1.0".parse::<Target>().unwrap_err();
        assert!(error.ends_with("use one of 1.2, 1.3, 1.4"), "{error}");
    }
}
