//! The members of a library of Shader Model 6: its shaders, and the functions that it exports.

use hlslc_base::Interner;
use hlslc_diagnostics::message::sema::attribute_takes_string;
use hlslc_diagnostics::message::{library as message, not_built};
use hlslc_diagnostics::{Diagnostic, Diagnostics, Reported};
use hlslc_target::{Profile, Stage};
use rustc_hash::FxHashSet;

use crate::builtins::attribute::SHADER;
use crate::entry::{Entry, entry_with_arguments};
use crate::options::Options;
use crate::payload;
use crate::tree::{Direction, ExpressionKind, Function, FunctionId, Program, Variable};
use crate::types::{ObjectKind, TypeId, Types};

pub struct Member {
    /// [`Stage::Library`] for a function that is no shader.
    pub stage: Stage,
    pub entry: Entry,
}

/// In order of declaration. `is_exported` says whether a function is, given its symbol, and whether the source
/// makes a shader of it or says `export`.
pub fn members(
    program: &Program,
    names: &Interner,
    options: &Options,
    mut is_exported: impl FnMut(&str, bool) -> bool,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<Member>, Reported> {
    let mut chosen = Vec::new();
    for (id, function) in program.functions.enumerate().filter(|(_, it)| it.body.is_some() || it.is_unbuilt) {
        let stage = stage(program, names, function, options).map_err(|error| diagnostics.fail(error))?;
        let is_asked = stage.is_some() || function.is_exported;
        let is_chosen = match program.symbol(id) {
            Some(symbol) => is_exported(symbol, is_asked),
            None => is_asked && function.is_unbuilt,
        };
        if is_chosen {
            chosen.push((id, stage.unwrap_or(Stage::Library)));
        }
    }
    // The shaders come first, as they say which functions give patch constants.
    chosen.sort_by_key(|&(_, stage)| stage == Stage::Library);
    let (mut members, mut shaders, mut of_patches) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
    for (id, stage) in chosen {
        let (function, name) = (&program[id], &names[program[id].name]);
        if stage == Stage::Library && of_patches.contains(&id) {
            continue;
        } else if stage != Stage::Library && !stage.traces_rays() && !shaders.insert(function.name) {
            return Err(diagnostics.fail(message::shader_repeated(function.location, name)));
        }
        let own = Options { profile: Profile { stage, ..options.profile }, ..*options };
        let entry = entry_with_arguments(program, names, (id, &[]), &own, diagnostics)?;
        check_signature(program, names, id, stage).map_err(|error| diagnostics.fail(error))?;
        if options.has_payload_qualifiers && matches!(stage, Stage::AnyHit | Stage::ClosestHit | Stage::Miss) {
            let Variable { ty, location, .. } = program[program[function.parameters][0]];
            payload::check(&program.types, names, ty, location).map_err(|error| diagnostics.fail(error))?;
        }
        of_patches.extend(entry.attributes.patch_constant_function);
        members.push(Member { stage, entry });
    }
    members.sort_by_key(|member| member.entry.function);
    Ok(members)
}

/// The attributes that make a shader of a function which has no `[shader]`. The first that it has counts.
const IMPLIED: [(&str, Stage); 6] = [
    ("maxvertexcount", Stage::Geometry),
    ("instance", Stage::Geometry),
    ("patchconstantfunc", Stage::Hull),
    ("domain", Stage::Domain),
    ("clipplanes", Stage::Vertex),
    ("earlydepthstencil", Stage::Pixel),
];

/// What the function's attributes say.
fn stage(
    program: &Program,
    names: &Interner,
    function: &Function,
    options: &Options,
) -> Result<Option<Stage>, Diagnostic> {
    let mut found = None;
    for attribute in program[function.attributes].iter().filter(|it| names[it.name].eq_ignore_ascii_case(SHADER)) {
        let at = attribute.location;
        let [ExpressionKind::String(text)] =
            program[attribute.arguments].iter().map(|&it| program[it].kind).collect::<Vec<_>>()[..]
        else {
            return Err(attribute_takes_string(at, SHADER));
        };
        match Stage::NAMED.iter().find(|(name, _)| *name == &names[text]) {
            Some(&(_, stage)) if *found.get_or_insert(stage) == stage => {}
            Some(_) => return Err(message::stages_conflict(at)),
            None if &names[text] == "node" => return Err(not_built(at, "a node of a work graph")),
            None => return Err(message::unknown_stage(at, &names[text])),
        }
    }
    let has = |name: &str| program[function.attributes].iter().any(|it| names[it.name].eq_ignore_ascii_case(name));
    Ok(found.or_else(|| IMPLIED.iter().find(|row| options.language.has_dxil_attributes && has(row.0)).map(|row| row.1)))
}

fn check_signature(program: &Program, names: &Interner, id: FunctionId, stage: Stage) -> Result<(), Diagnostic> {
    let (function, types) = (&program[id], &program.types);
    let parameters = || program[function.parameters].iter().map(|&parameter| &program[parameter]);
    let (directions, spelt): (&[Direction], _) = match stage {
        Stage::RayGeneration | Stage::Intersection => (&[], "no parameters"),
        Stage::Miss | Stage::Callable => (&[Direction::InOut], "an 'inout' struct of numbers"),
        Stage::AnyHit | Stage::ClosestHit => {
            (&[Direction::InOut, Direction::In], "an 'inout' struct of numbers and then an 'in' one")
        }
        Stage::Library if passes(program, function, Types::has_queries) => {
            return Err(not_built(function.location, "a RayQuery that passes between libraries"));
        }
        Stage::Library if passes(program, function, Types::has_objects) => {
            return Err(message::linked_object(function.location, &names[function.name]));
        }
        Stage::Library => return Ok(()),
        _ => {
            let is_uniform = |it: &&Variable| {
                let kind = types.object(types.innermost(it.ty).0).map(|object| object.kind);
                let is_stream = matches!(kind, Some(ObjectKind::Stream(_)));
                types.has_objects(it.ty) && !is_stream
            };
            let found = parameters().find(is_uniform);
            return found.map_or(Ok(()), |it| Err(message::uniform_parameter(it.location, &names[it.name])));
        }
    };
    let is_valid = function.return_type == TypeId::VOID
        && parameters().map(|it| it.modifiers.direction()).eq(directions.iter().copied())
        && parameters().all(|it| types.is_plain_struct(it.ty));
    let (name, _) = Stage::NAMED.iter().find(|named| named.1 == stage).expect("it has a name");
    if is_valid { Ok(()) } else { Err(message::wrong_ray_signature(function.location, name, spelt)) }
}

/// Whether a parameter or the result has such a type.
fn passes(program: &Program, function: &Function, test: fn(&Types, TypeId) -> bool) -> bool {
    let parameters = program[function.parameters].iter().map(|&parameter| program[parameter].ty);
    parameters.chain([function.return_type]).any(|ty| test(&program.types, ty))
}
