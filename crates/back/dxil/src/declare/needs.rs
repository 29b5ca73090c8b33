//! What one function of a library needs of the shader that it is, or comes to be part of.

use hlslc_bitcode::{FunctionId, GlobalId, Instruction, Module, Type, ValueKind};
use hlslc_interface::RegisterClass;
use hlslc_target::{Model, Stage};

use crate::call::Call;
use crate::description::{Description, Flags, SHARED, Validator, stage_number};
use crate::operation::Operation;

/// The bit of the nodes of work graphs.
const NODE: u32 = 1 << 15;
const ALL: u32 = 2 * NODE - 1;
/// The mode of the one barrier that needs no group.
const DEVICE_VIEWS: u32 = 2;

pub struct Needs {
    pub function: FunctionId,
    /// The position of the member that it belongs to.
    pub member: usize,
    /// `Library` for an exported function, and for the patch constants of a hull shader.
    pub stage: Stage,
    pub flags: Flags,
    /// A bit for each stage that can run it.
    pub stages: u32,
    /// The minor number of the first shader model that can.
    pub model: u8,
    pub has_derivatives: bool,
    pub has_group: bool,
    /// The positions of those that it uses, in order.
    pub ranges: Vec<usize>,
    /// The functions of other libraries that it calls, in order.
    pub imports: Vec<FunctionId>,
    pub shared_bytes: u32,
}

fn mask(stages: &[Stage]) -> u32 {
    stages.iter().fold(1 << stage_number(Stage::Library), |mask, &stage| mask | 1 << stage_number(stage))
}

pub fn takes_derivatives(operation: Operation) -> bool {
    use Operation as O;
    matches!(operation, O::DerivCoarseX | O::DerivCoarseY | O::DerivFineX | O::DerivFineY | O::CalculateLOD)
        || matches!(operation, O::Sample | O::SampleBias | O::SampleCmp | O::SampleCmpBias)
}

fn needs_group(call: Call<'_>) -> bool {
    call.operation == Operation::Barrier && call.word(0) != Some(DEVICE_VIEWS)
}

/// Those that have an operation which an exported function can call.
fn stages(call: Call<'_>) -> u32 {
    use Operation as O;
    use Stage::{Amplification, AnyHit, Callable, ClosestHit, Compute, Intersection, Mesh, Miss, Pixel, RayGeneration};
    match call.operation {
        O::WriteSamplerFeedback | O::WriteSamplerFeedbackBias => mask(&[Pixel]),
        _ if needs_group(call) => mask(&[Compute, Mesh, Amplification]) | NODE,
        operation
            if takes_derivatives(operation) || matches!(operation, O::QuadReadLaneAt | O::QuadOp | O::QuadVote) =>
        {
            mask(&[Pixel, Compute, Mesh, Amplification]) | NODE
        }
        O::TraceRay => mask(&[RayGeneration, ClosestHit, Miss]),
        O::CallShader => mask(&[RayGeneration, ClosestHit, Miss, Callable]),
        O::ReportHit => mask(&[Intersection]),
        O::DispatchRaysIndex | O::DispatchRaysDimensions => {
            mask(&[RayGeneration, Intersection, AnyHit, ClosestHit, Miss, Callable])
        }
        O::RayFlags | O::WorldRayOrigin | O::WorldRayDirection | O::RayTMin | O::RayTCurrent => {
            mask(&[Intersection, AnyHit, ClosestHit, Miss])
        }
        O::InstanceID
        | O::InstanceIndex
        | O::PrimitiveIndex
        | O::GeometryIndex
        | O::HitKind
        | O::ObjectRayOrigin
        | O::ObjectRayDirection
        | O::ObjectToWorld
        | O::WorldToObject => mask(&[Intersection, AnyHit, ClosestHit]),
        _ => ALL,
    }
}

impl Needs {
    /// `description` is that of its member, with the flags of the function and the ranges of the library.
    pub fn of(module: &Module, function: FunctionId, description: &Description, member: usize, is_main: bool) -> Self {
        let (own, flags) = (description.profile.stage, description.flags);
        let (has_derivatives, has_group, ranges, imports, shared_bytes) = Default::default();
        let (stage, stages, model) = (if is_main { own } else { Stage::Library }, ALL, flags.least_model());
        let mut needs = Self {
            function,
            member,
            stage,
            flags,
            stages,
            model,
            has_derivatives,
            has_group,
            ranges,
            imports,
            shared_bytes,
        };
        let mut shared = Vec::<GlobalId>::new();
        for (value, instruction) in module.body(function) {
            match *instruction {
                Instruction::Call { callee, .. } if !module[module[callee].name].starts_with("dx.op.") => {
                    needs.imports.push(callee);
                }
                _ => Call::of(module, value).into_iter().for_each(|call| needs.call(call, description.validator)),
            }
            module.for_each_operand(instruction, |operand| match module[module.base(operand)].kind {
                ValueKind::Global(id) if module[id].space == SHARED => shared.push(id),
                _ => {}
            });
        }
        let bytes = |id| array_bytes(module, id).unwrap_or(description.properties.mesh.payload_bytes);
        needs.shared_bytes = ordered(shared).into_iter().map(bytes).sum();
        needs.has_group |= needs.shared_bytes > 0;
        (needs.ranges, needs.imports) = (ordered(needs.ranges), ordered(needs.imports));
        needs.stages &= needs.known_stages(description);
        if own != Stage::Library {
            needs.stages = 1 << stage_number(own);
            needs.fit_stage(description);
        }
        needs
    }

    fn call(&mut self, call: Call<'_>, validator: Validator) {
        use Operation as O;
        // The first validators of libraries let any stage have groups and quads.
        if validator >= Validator::SPLIT_REFLECTION || stages(call) & NODE == 0 {
            self.stages &= stages(call);
        }
        self.has_derivatives |= takes_derivatives(call.operation);
        self.has_group |= needs_group(call);
        match call.operation {
            O::CreateHandleForLib => self.ranges.extend(call.variable().map(GlobalId::index)),
            // A linker has older forms for these.
            O::AnnotateHandle | O::RawBufferLoad | O::RawBufferStore => {}
            operation => self.model = self.model.max(operation.since().minor),
        }
    }

    /// An early validator knows fewer stages, and no derivatives in a compute shader.
    fn known_stages(&self, &Description { validator, profile, .. }: &Description) -> u32 {
        match validator {
            _ if validator >= Validator::ENTRY_NAMES => ALL,
            _ if self.has_derivatives && profile.model < Model::V6_6 => mask(&[Stage::Pixel]),
            _ if validator >= Validator::SPLIT_REFLECTION => NODE - 1,
            _ => (1 << stage_number(Stage::Mesh)) - 1,
        }
    }

    fn fit_stage(&mut self, Description { properties, ranges, .. }: &Description) {
        let for_stage = match (self.stage, properties.wave_size) {
            (_, Some(size)) if size.least < size.most => Model::V6_8,
            (_, Some(_)) => Model::V6_6,
            (Stage::Compute | Stage::Mesh | Stage::Amplification, _) if self.has_derivatives => Model::V6_6,
            (Stage::Mesh | Stage::Amplification, _) => Model::V6_5,
            (stage, _) if stage.traces_rays() => Model::new(6, 3),
            _ => Model::V6_0,
        };
        self.model = self.model.max(for_stage.minor);
        let has_views = self.ranges.iter().any(|&position| ranges[position].ty.class == RegisterClass::View);
        if has_views && matches!(self.stage, Stage::Vertex | Stage::Hull | Stage::Domain | Stage::Geometry) {
            self.flags |= Flags::VIEWS_AT_EVERY_STAGE;
        }
    }

    pub fn include(&mut self, other: &Self) {
        self.model = self.model.max(other.model);
    }
}

fn ordered<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    items
}

/// `None` for a payload, which alone is no array.
fn array_bytes(module: &Module, global: GlobalId) -> Option<u32> {
    let Type::Array { element, length } = module[module[global].ty] else { return None };
    Some(length * module.types.bits(element)? / 8)
}
