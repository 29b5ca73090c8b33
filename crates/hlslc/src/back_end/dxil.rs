//! Shader Model 6 for Direct3D 12.

use hlslc_base::Location;
use hlslc_diagnostics::message::api as message;
use hlslc_diagnostics::message::library::local_flag_in_global;
use hlslc_diagnostics::{Diagnostic, Reported};
use hlslc_dxil::description::Validator;
use hlslc_dxil::{Export, Source};
use hlslc_interface::{Subobject, SubobjectKind};
use hlslc_sema::tree::Program;
use hlslc_target::Target;
use hlslc_target::vulkan::Denormals;

use crate::job::{BackEnd, Job, Member, Optimised};
use crate::options::{Optimization, Options};
use crate::root_signature::Declared;
use crate::session::Session;
use crate::settings::CREATOR;

pub const BACK_END: BackEnd = BackEnd {
    target: |options| Target {
        keeps_denormals: options.dxil.denormals == Some(Denormals::Preserve),
        ..Target::dxil(options.profile.0)
    },
    steps: &[],
    write,
    write_library: Some(write_library),
};

fn write(Job { checked, options }: Job<'_>, code: Optimised, session: &mut Session) -> Result<Vec<u8>, Reported> {
    let diagnostics = &mut session.diagnostics;
    let declare = |(text, location)| Declared::parse(&checked.names[text], location, options, diagnostics);
    let root_signature = checked.entry.attributes.root_signature.map(declare).transpose()?;
    let back_end = hlslc_dxil::Options {
        root_signature: root_signature.as_ref().map(|it| (&it.signature, it.location)),
        ..settings(options).map_err(|error| diagnostics.fail(error))?
    };
    hlslc_dxil::generate(&code.module, &code.liveness, &back_end, diagnostics)
}

fn write_library(
    program: &Program,
    members: Vec<Member<'_>>,
    options: &Options,
    session: &mut Session,
) -> Result<Vec<u8>, Reported> {
    let back_end = settings(options).map_err(|error| session.diagnostics.fail(error))?;
    let mut exports = Vec::new();
    for Member { code: Optimised { module, liveness }, symbols, .. } in &members {
        exports.extend(symbols.iter().map(|symbol| Export { symbol, module, liveness }));
    }
    let mut subobjects = Vec::with_capacity(program.subobjects.len());
    for subobject @ Subobject { name, kind, texts, location, .. } in &program.subobjects {
        let mut data = Vec::new();
        if let SubobjectKind::GlobalRootSignature | SubobjectKind::LocalRootSignature = kind {
            let mut signature = Declared::parse(&texts[0], *location, options, &mut session.diagnostics)?.signature;
            if *kind == SubobjectKind::LocalRootSignature {
                signature.make_local();
            } else if signature.is_local() {
                return Err(session.diagnostics.fail(local_flag_in_global(*location, name)));
            }
            data = signature.to_chunk();
        }
        subobjects.push((subobject, data));
    }
    let source = Source {
        subobjects: &subobjects,
        profile: options.profile.0,
        members: &exports,
        resources: &program.symbols.resources,
    };
    hlslc_dxil::generate_library(&source, &back_end, &mut session.diagnostics)
}

fn settings(options: &Options) -> Result<hlslc_dxil::Options<'_>, Diagnostic> {
    Ok(hlslc_dxil::Options {
        creator: CREATOR,
        entry_name: &options.entry_point,
        has_16_bit_types: options.native_16_bit_types,
        is_exact: options.ieee_strict,
        is_not_optimised: options.optimization == Optimization::Disabled,
        all_resources_bound: options.all_resources_bound,
        validator: validator(options)?,
        denormals: options.dxil.denormals,
        packs_tightly: options.dxil.pack_optimized,
        binding_space: options.dxil.binding_space,
        reserves_unused_registers: options.dxil.legacy_resource_reservation,
        root_signature: None,
        reflection_in_code: options.dxil.reflection_in_code,
        strips_reflection: options.dxil.strip_reflection,
    })
}

fn validator(options: &Options) -> Result<Validator, Diagnostic> {
    let (profile, Validator(latest)) = (options.profile.0, Validator::LATEST);
    let least = profile.model.minor.into();
    match options.dxil.validator_version.unwrap_or((1, latest)) {
        (1, minor) if (least..=latest).contains(&minor) => Ok(Validator(minor)),
        (major, minor) => Err(message::wrong_validator(Location::NONE, major, minor, profile, least, latest)),
    }
}
