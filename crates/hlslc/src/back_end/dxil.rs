//! Shader Model 6 for Direct3D 12.

use hlslc_diagnostics::Reported;
use hlslc_target::Target;
use hlslc_target::vulkan::Denormals;

use crate::job::{BackEnd, Job, Optimised};
use crate::options::Optimization;
use crate::root_signature::Declared;
use crate::session::Session;
use crate::settings::CREATOR;

pub const BACK_END: BackEnd = BackEnd {
    target: |options| Target {
        keeps_denormals: options.spirv.denormals == Denormals::Preserve,
        ..Target::dxil(options.profile.0)
    },
    steps: &[],
    write,
    write_library: None,
};

fn write(Job { checked, options }: Job<'_>, code: Optimised, session: &mut Session) -> Result<Vec<u8>, Reported> {
    let diagnostics = &mut session.diagnostics;
    let declare = |(text, location)| Declared::parse(&checked.names[text], location, options, diagnostics);
    let root_signature = checked.entry.attributes.root_signature.map(declare).transpose()?;
    let back_end = hlslc_dxil::Options {
        creator: CREATOR,
        entry_name: &options.entry_point,
        has_16_bit_types: options.native_16_bit_types,
        is_exact: options.ieee_strict,
        is_not_optimised: options.optimization == Optimization::Disabled,
        all_resources_bound: options.all_resources_bound,
        denormals: Some(options.spirv.denormals).filter(|&mode| mode != Denormals::Any),
        root_signature: root_signature.as_ref().map(|it| (&it.signature, it.location)),
        ..hlslc_dxil::Options::default()
    };
    hlslc_dxil::generate(&code.module, &code.liveness, &back_end, diagnostics)
}
