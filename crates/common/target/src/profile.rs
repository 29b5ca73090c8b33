//! The table of target profiles, such as `ps_5_0`.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    Vertex,
    Hull,
    Domain,
    Geometry,
    Pixel,
    Compute,
    Amplification,
    Mesh,
    /// This and the next five are entry points of a library, and have no profiles of their own.
    RayGeneration,
    Intersection,
    AnyHit,
    ClosestHit,
    Miss,
    Callable,
    Effect,
    RootSignature,
    /// A whole library, or one function that it exports.
    Library,
    /// The procedural textures of `tx_1_0`.
    Texture,
}

impl Stage {
    /// Whether its code may discard and take gradients. A library's function may come to run in a pixel shader.
    pub const fn may_shade_pixels(self) -> bool {
        matches!(self, Self::Pixel | Self::Library)
    }

    /// Whether it runs in groups of the size that `[numthreads]` gives.
    pub const fn has_threads(self) -> bool {
        matches!(self, Self::Compute | Self::Amplification | Self::Mesh)
    }

    /// Whether it is a mesh shader, or the stage before that.
    pub const fn makes_meshes(self) -> bool {
        matches!(self, Self::Amplification | Self::Mesh)
    }

    /// Whether it is a stage of the ray tracing pipeline.
    pub const fn traces_rays(self) -> bool {
        matches!(
            self,
            Self::RayGeneration | Self::Intersection | Self::AnyHit | Self::ClosestHit | Self::Miss | Self::Callable
        )
    }

    /// The stages of a library's entry points, by the names that `[shader]` gives them.
    pub const NAMED: [(&str, Self); 14] = [
        ("vertex", Self::Vertex),
        ("hull", Self::Hull),
        ("domain", Self::Domain),
        ("geometry", Self::Geometry),
        ("pixel", Self::Pixel),
        ("compute", Self::Compute),
        ("amplification", Self::Amplification),
        ("mesh", Self::Mesh),
        ("raygeneration", Self::RayGeneration),
        ("intersection", Self::Intersection),
        ("anyhit", Self::AnyHit),
        ("closesthit", Self::ClosestHit),
        ("miss", Self::Miss),
        ("callable", Self::Callable),
    ];

    /// The start of the stage's profile names.
    pub const fn prefix(self) -> &'static str {
        match self {
            Self::Vertex => "vs",
            Self::Hull => "hs",
            Self::Domain => "ds",
            Self::Geometry => "gs",
            Self::Pixel => "ps",
            Self::Compute => "cs",
            Self::Effect => "fx",
            Self::RootSignature => "rootsig",
            Self::Amplification => "as",
            Self::Mesh => "ms",
            Self::Library
            | Self::RayGeneration
            | Self::Intersection
            | Self::AnyHit
            | Self::ClosestHit
            | Self::Miss
            | Self::Callable => "lib",
            Self::Texture => "tx",
        }
    }
}

/// A shader model. Later models compare greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Model {
    pub major: u8,
    pub minor: u8,
}

impl Model {
    pub const V2_0: Self = Self::new(2, 0);
    pub const V3_0: Self = Self::new(3, 0);
    pub const V4_0: Self = Self::new(4, 0);
    pub const V4_1: Self = Self::new(4, 1);
    pub const V5_0: Self = Self::new(5, 0);
    pub const V5_1: Self = Self::new(5, 1);
    pub const V6_0: Self = Self::new(6, 0);
    pub const V6_1: Self = Self::new(6, 1);
    pub const V6_4: Self = Self::new(6, 4);
    pub const V6_5: Self = Self::new(6, 5);
    pub const V6_6: Self = Self::new(6, 6);
    pub const V6_7: Self = Self::new(6, 7);
    pub const V6_8: Self = Self::new(6, 8);

    pub const fn new(major: u8, minor: u8) -> Self {
        Self { major, minor }
    }
}

/// What follows the model in a profile's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variant {
    Plain,
    A,
    B,
    Software,
    Level9_0,
    Level9_1,
    Level9_3,
    Level9_1VertexOnly,
    Level9_1PixelOnly,
    Level9_3VertexOnly,
    Level9_3PixelOnly,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Profile {
    pub stage: Stage,
    pub model: Model,
    pub variant: Variant,
}

/// Each stage's profiles, without the prefix.
const VERSIONS: &[(Stage, &[&str])] = &[
    (Stage::Vertex, &["1_1", "2_0", "2_a", "2_sw", "3_0", "3_sw", L9_0, L9_1, L9_3, "4_0", "4_1", "5_0", "5_1"]),
    (Stage::Pixel, &["1_1", "1_2", "1_3", "1_4", "2_0", "2_a", "2_b", "2_sw", "3_0", "3_sw"]),
    (Stage::Pixel, &[L9_0, L9_1, L9_3, "4_0", "4_1", "5_0", "5_1"]),
    (Stage::Geometry, &["4_0", "4_1", "5_0", "5_1"]),
    (Stage::Compute, &["4_0", "4_1", "5_0", "5_1"]),
    (Stage::Hull, &["5_0", "5_1"]),
    (Stage::Domain, &["5_0", "5_1"]),
    (Stage::Effect, &["2_0", "4_0", "4_1", "5_0"]),
    (Stage::RootSignature, &["1_0", "1_1"]),
    (Stage::Library, &[L9_1, L9_1_VERTEX, L9_1_PIXEL, L9_3, L9_3_VERTEX, L9_3_PIXEL, "4_0", "4_1", "5_0"]),
    (Stage::Texture, &["1_0"]),
    (Stage::Vertex, MODEL_6),
    (Stage::Hull, MODEL_6),
    (Stage::Domain, MODEL_6),
    (Stage::Geometry, MODEL_6),
    (Stage::Pixel, MODEL_6),
    (Stage::Compute, MODEL_6),
    (Stage::Amplification, MODEL_6.split_at(5).1),
    (Stage::Mesh, MODEL_6.split_at(5).1),
    (Stage::Library, MODEL_6.split_at(3).1),
];
const MODEL_6: &[&str] = &["6_0", "6_1", "6_2", "6_3", "6_4", "6_5", "6_6", "6_7", "6_8"];
const L9_0: &str = "4_0_level_9_0";
const L9_1: &str = "4_0_level_9_1";
const L9_3: &str = "4_0_level_9_3";
const L9_1_VERTEX: &str = "4_0_level_9_1_vs_only";
const L9_1_PIXEL: &str = "4_0_level_9_1_ps_only";
const L9_3_VERTEX: &str = "4_0_level_9_3_vs_only";
const L9_3_PIXEL: &str = "4_0_level_9_3_ps_only";

impl Profile {
    pub const fn new(stage: Stage, model: Model) -> Self {
        Self { stage, model, variant: Variant::Plain }
    }

    /// The profile of this name, if fxc has one.
    pub fn of_fxc(name: &str) -> Option<Self> {
        Self::parse(name).filter(|profile| !profile.is_model_6())
    }

    /// The profile of this name, if fxc or DXC has one.
    pub fn parse(name: &str) -> Option<Self> {
        // Direct3D 9's shaders also have their assembly spelling, and version 1.0 stands for 1.1.
        if matches!(name.as_bytes(), [b'v' | b'p', b's', b'.', b'1'..=b'3', b'.', ..]) {
            return Self::parse(&name.replacen('.', "_", 2));
        }
        let (prefix, version) = match name.split_once('_')? {
            (prefix @ ("vs" | "ps"), "1_0") => (prefix, "1_1"),
            halves => halves,
        };
        let (stage, _) = VERSIONS.iter().find(|(stage, all)| stage.prefix() == prefix && all.contains(&version))?;
        Some(Self::from_row(*stage, version))
    }

    pub fn all() -> impl Iterator<Item = Self> {
        VERSIONS.iter().flat_map(|(stage, all)| all.iter().map(|version| Self::from_row(*stage, version)))
    }

    fn from_row(stage: Stage, version: &str) -> Self {
        let digit = |at: usize| (version.as_bytes()[at] as char).to_digit(10).unwrap_or(0) as u8;
        let variant = match &version[2..] {
            "a" => Variant::A,
            "b" => Variant::B,
            "sw" => Variant::Software,
            "0_level_9_0" => Variant::Level9_0,
            "0_level_9_1" => Variant::Level9_1,
            "0_level_9_3" => Variant::Level9_3,
            "0_level_9_1_vs_only" => Variant::Level9_1VertexOnly,
            "0_level_9_1_ps_only" => Variant::Level9_1PixelOnly,
            "0_level_9_3_vs_only" => Variant::Level9_3VertexOnly,
            "0_level_9_3_ps_only" => Variant::Level9_3PixelOnly,
            _ => Variant::Plain,
        };
        Self { stage, model: Model::new(digit(0), digit(2)), variant }
    }

    /// Whether DXC's rules hold, and not fxc's.
    pub fn is_model_6(self) -> bool {
        self.model >= Model::V6_0
    }

    /// Whether its threads form groups, which share memory. A function of a library may come to run in one.
    pub fn has_groups(self) -> bool {
        self.stage.has_threads() || self.stage == Stage::Library && self.is_model_6()
    }

    /// Whether the output is Direct3D 9 bytecode, or an effect that holds it.
    pub fn is_direct3d9(self) -> bool {
        self.model < Model::V4_0 && self.stage != Stage::RootSignature
    }

    /// `ps_2_0` for `ps_1_x`, as fxc has it in an effect and with `/Gec`.
    pub fn without_version_1(self) -> Self {
        if self.stage == Stage::Pixel && self.model < Model::V2_0 { Self::new(Stage::Pixel, Model::V2_0) } else { self }
    }

    pub fn is_level9(self) -> bool {
        !matches!(self.variant, Variant::Plain | Variant::A | Variant::B | Variant::Software)
    }

    /// The kinds of shader for which each function of a library gets a Direct3D 9 program.
    pub fn level9_programs(self) -> impl Iterator<Item = Self> {
        let (variant, stages): (_, &[Stage]) = match self.variant {
            Variant::Level9_1 | Variant::Level9_3 => (self.variant, &[Stage::Vertex, Stage::Pixel]),
            Variant::Level9_1VertexOnly => (Variant::Level9_1, &[Stage::Vertex]),
            Variant::Level9_1PixelOnly => (Variant::Level9_1, &[Stage::Pixel]),
            Variant::Level9_3VertexOnly => (Variant::Level9_3, &[Stage::Vertex]),
            Variant::Level9_3PixelOnly => (Variant::Level9_3, &[Stage::Pixel]),
            variant => (variant, &[]),
        };
        stages.iter().map(move |&stage| Self { stage, variant, ..self })
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}_{}_", self.stage.prefix(), self.model.major)?;
        match self.variant {
            Variant::Plain => write!(f, "{}", self.model.minor),
            Variant::A => f.write_str("a"),
            Variant::B => f.write_str("b"),
            Variant::Software => f.write_str("sw"),
            Variant::Level9_0 => f.write_str("0_level_9_0"),
            Variant::Level9_1 => f.write_str("0_level_9_1"),
            Variant::Level9_3 => f.write_str("0_level_9_3"),
            Variant::Level9_1VertexOnly => f.write_str("0_level_9_1_vs_only"),
            Variant::Level9_1PixelOnly => f.write_str("0_level_9_1_ps_only"),
            Variant::Level9_3VertexOnly => f.write_str("0_level_9_3_vs_only"),
            Variant::Level9_3PixelOnly => f.write_str("0_level_9_3_ps_only"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_parses_back() {
        for profile in Profile::all() {
            assert_eq!(Profile::parse(&profile.to_string()), Some(profile));
        }
    }

    #[test]
    fn direct3d_9_has_old_spellings() {
        let names = ["vs_1_0", "vs.1.0", "ps.1.4", "ps.2.b", "vs.3.sw"].map(|name| Profile::parse(name).unwrap());
        assert_eq!(names.map(|it| it.to_string()), ["vs_1_1", "vs_1_1", "ps_1_4", "ps_2_b", "vs_3_sw"]);
    }

    #[test]
    fn profiles_that_fxc_lacks_are_refused() {
        for name in ["vs.4.0", "vs_1.1", "fx.2.0", "hs_4_0", "vs_2_b", "ps_6_0", "ps_5", "ps", ""] {
            assert_eq!(Profile::of_fxc(name), None, "{name}");
        }
    }
}
