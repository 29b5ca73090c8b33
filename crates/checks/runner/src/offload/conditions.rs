//! `REQUIRES:`, `UNSUPPORTED:` and `XFAIL:`, and the features that their expressions name.

use std::iter::Peekable;

use super::directive::Directive;
use crate::outcome::{Failure, Outcome};
use crate::script::Capability;
use crate::vulkan::Device;

/// The names of other compilers, of GPUs and of drivers are all false, so they excuse nothing.
const ALWAYS: [&str; 3] = ["DXC", "true", "*"];

const FEATURES: &[(&str, Capability)] = &[
    ("DerivativesInCompute", Capability::ComputeDerivatives),
    ("Double", Capability::Float64),
    ("Half", Capability::Float16),
    ("Int16", Capability::Int16),
    ("Int64", Capability::Int64),
    ("Int64GroupSharedAtomics", Capability::Int64SharedAtomics),
    ("Int64TypedResourceAtomics", Capability::Int64ImageAtomics),
    ("MeshShader", Capability::MeshShader),
    ("VulkanInt64BufferAtomics", Capability::Int64BufferAtomics),
    ("VK_EXT_descriptor_indexing", Capability::DescriptorIndexing),
    ("VK_EXT_shader_atomic_float", Capability::FloatAtomics),
    ("VK_EXT_shader_image_atomic_int64", Capability::Int64ImageAtomics),
    ("VK_KHR_compute_shader_derivatives", Capability::ComputeDerivatives),
    ("VK_KHR_fragment_shader_barycentric", Capability::Barycentrics),
    ("VK_KHR_fragment_shading_rate", Capability::ShadingRate),
    ("VK_KHR_shader_maximal_reconvergence", Capability::MaximalReconvergence),
    ("VK_KHR_shader_quad_control", Capability::QuadControl),
    ("acceleration-structure", Capability::RayQueries),
    ("raytracing-pipeline", Capability::RayPipelines),
];

/// Deeper parentheses are false.
const MOST_DEPTH: usize = 64;

type Tokens<'a> = Peekable<std::str::SplitWhitespace<'a>>;

pub struct Conditions<'a> {
    api: &'a str,
    device: Option<&'a Device>,
}

impl<'a> Conditions<'a> {
    /// With no device, all its features are false.
    pub fn new(api: &'a str, device: Option<&'a Device>) -> Self {
        Self { api, device }
    }

    /// Why the test cannot run, if it cannot.
    pub fn rule_out(&self, directives: &[Directive]) -> Option<Outcome> {
        directives.iter().find_map(|Directive { line, keyword, text }| {
            let mut expressions = text.split(',').map(str::trim).filter(|it| !it.is_empty());
            let reason = match *keyword {
                "REQUIRES:" => format!("it needs {}", expressions.find(|it| !self.holds(it))?),
                "UNSUPPORTED:" => format!("it does not support {}", expressions.find(|it| self.holds(it))?),
                _ => return None,
            };
            Some(Outcome::Excused(Failure::new(*line, reason)))
        })
    }

    /// The line of an `XFAIL:` that applies.
    pub fn expected_failure(&self, directives: &[Directive]) -> Option<usize> {
        let applies = |it: &&Directive| it.keyword == "XFAIL:" && it.text.split(',').any(|it| self.holds(it));
        directives.iter().find(applies).map(|it| it.line)
    }

    pub fn holds(&self, expression: &str) -> bool {
        let spaced = ["(", ")", "!", "&&", "||"]
            .iter()
            .fold(expression.to_owned(), |text, it| text.replace(it, &format!(" {it} ")));
        self.any(&mut spaced.split_whitespace().peekable(), 0)
    }

    fn any(&self, tokens: &mut Tokens, depth: usize) -> bool {
        let (mut any, mut all) = (false, self.term(tokens, depth));
        while let Some(operator) = tokens.next_if(|it| matches!(*it, "&&" | "||")) {
            let term = self.term(tokens, depth);
            (any, all) = if operator == "&&" { (any, all && term) } else { (any || all, term) };
        }
        any || all
    }

    fn term(&self, tokens: &mut Tokens, depth: usize) -> bool {
        match tokens.next() {
            _ if depth == MOST_DEPTH => false,
            Some("!") => !self.term(tokens, depth + 1),
            Some("(") => (self.any(tokens, depth + 1), tokens.next()).0,
            name => name.is_some_and(|name| self.has(name)),
        }
    }

    fn has(&self, name: &str) -> bool {
        let wave_size = name.strip_prefix("WaveSize_").and_then(|size| size.parse().ok()).map(Capability::WaveSize);
        let capability = wave_size.or(FEATURES.iter().find(|(known, _)| *known == name).map(|(_, it)| *it));
        ALWAYS.contains(&name)
            || name == self.api
            || name.strip_prefix("SM_6_").is_some_and(|minor| matches!(minor.as_bytes(), [b'0'..=b'8']))
            || self.device.zip(capability).is_some_and(|(device, capability)| device.supports(capability))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_vulkan_and_dxc_are_true_of_the_host() {
        let holds = |text| Conditions::new("Vulkan", None).holds(text);
        assert!(["DXC && Vulkan", "Metal || !Clang&&Vulkan", "(Vulkan || AMD) && SM_6_6", "*"].into_iter().all(holds));
        assert!(!["Lavapipe", "Vulkan && (Clang || Metal)", "!Vulkan || Half", ""].into_iter().any(holds));
    }
}
