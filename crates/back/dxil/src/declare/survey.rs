//! Completes a description from the instructions of its module: the flags, just as the validator finds them, the masks of
//! the signatures, and the counters.

use hlslc_bitcode::{BinaryOp, CastOp, Constant, GlobalId, Instruction, Module, Type, TypeId, ValueId, ValueKind};
use hlslc_interface::{Extent, RegisterClass, Signature, SystemValue};
use hlslc_target::{Model, Stage};

use super::needs::{Needs, takes_derivatives};
use crate::call::Call;
use crate::description::{CLASSES, Counter, Description, Flags, HandleType, Kind, Library, SHARED, Validator};
use crate::metadata::Entries;
use crate::operation::Operation;

/// The UAVs that any device has.
const FEW_VIEWS: u32 = 8;

pub fn survey(module: &Module, description: &mut Description) {
    let mut survey = Survey { module, description, has_heap_views: false };
    for (_, global) in module.globals().filter(|(_, global)| !global.constant) {
        let counter = if global.space == SHARED { Counter::SharedArrayBytes } else { Counter::StaticArrayBytes };
        survey.count_array(counter, global.ty);
    }
    for function in module.functions.ids() {
        module.body(function).for_each(|(value, instruction)| survey.instruction(value, instruction));
    }
    let has_heap_views = survey.has_heap_views;
    description.flags |= of_signatures(description) | of_ranges(description, has_heap_views);
}

/// Gives what each function needs, in the order of the module. `entries` has those of each member.
pub fn survey_library(module: &Module, library: &mut Library, entries: &[Entries]) -> Vec<Needs> {
    let (mut all, mut has_heap_views) = (Vec::new(), false);
    for (position, (member, entries)) in library.members.iter_mut().zip(entries).enumerate() {
        let description = &mut member.description;
        description.ranges = std::mem::take(&mut library.whole.ranges);
        let mut survey = Survey { module, description, has_heap_views };
        // A hull shader needs all that its patch constants do.
        let mut found = Vec::new();
        for function in entries.patch_constants.into_iter().chain([entries.main]) {
            module.body(function).for_each(|(value, instruction)| survey.instruction(value, instruction));
            let is_main = function == entries.main;
            if is_main {
                survey.description.flags |= of_signatures(survey.description);
            }
            let mut needs = Needs::of(module, function, survey.description, position, is_main);
            found.iter().for_each(|earlier| needs.include(earlier));
            survey.description.flags |= needs.flags;
            found.push(needs);
        }
        all.extend(found.into_iter().rev());
        has_heap_views = survey.has_heap_views;
        library.whole.ranges = std::mem::take(&mut description.ranges);
        library.whole.flags |= description.flags - Flags::EARLY_DEPTH_STENCIL;
        description.flags &= Flags::EARLY_DEPTH_STENCIL | Flags::NATIVE_16_BITS;
        description.signatures.iter_mut().flatten().for_each(|element| element.used = 0);
    }
    // A recent validator sees which stages use the views.
    let by_stage =
        if library.whole.validator >= Validator::ENTRY_NAMES { Flags::VIEWS_AT_EVERY_STAGE } else { Flags::empty() };
    library.whole.flags |= of_ranges(&library.whole, has_heap_views) - by_stage;
    all
}

struct Survey<'a> {
    module: &'a Module,
    description: &'a mut Description,
    has_heap_views: bool,
}

fn of_type(ty: TypeId) -> Flags {
    match ty {
        TypeId::DOUBLE => Flags::DOUBLES,
        TypeId::I64 => Flags::INT64,
        TypeId::HALF | TypeId::I16 => Flags::LOW_PRECISION,
        _ => Flags::empty(),
    }
}

impl Survey<'_> {
    fn instruction(&mut self, value: ValueId, instruction: &Instruction) {
        use BinaryOp as B;
        use CastOp as C;
        use Instruction as I;
        let module = self.module;
        let mut widths = of_type(module[value].ty);
        module.for_each_operand(instruction, |operand| widths |= of_type(module[operand].ty));
        let extends_doubles = matches!(
            instruction,
            I::Binary { op: B::FDiv, .. } | I::Cast { op: C::FpToSi | C::FpToUi | C::SiToFp | C::UiToFp, .. }
        );
        self.description.flags |= widths;
        self.set(Flags::DOUBLE_EXTENSIONS, extends_doubles && widths.contains(Flags::DOUBLES));
        self.description.counters[Counter::Instructions] += 1;
        let counter = match *instruction {
            I::Call { .. } => return Call::of(module, value).map_or((), |call| self.call(call, widths)),
            I::Binary { op, .. } if op.is_float() => Counter::Floats,
            I::Binary { op: B::Add | B::Sub | B::Mul | B::SDiv | B::SRem | B::AShr, .. } => Counter::Ints,
            I::Binary { .. } | I::Cast { op: C::ZExt, .. } => Counter::Uints,
            I::Compare { predicate, .. } if predicate.is_float() => Counter::Floats,
            I::Compare { .. } | I::Cast { op: C::Trunc | C::SExt, .. } => Counter::Ints,
            I::Cast { op: C::FpToSi | C::FpToUi | C::SiToFp | C::UiToFp | C::FpTrunc | C::FpExt, .. } => {
                Counter::Floats
            }
            I::Branch { .. } => Counter::Branches,
            I::Atomic { .. } | I::CompareExchange { .. } => {
                self.set(Flags::SHARED_ATOMICS_64, widths.contains(Flags::INT64));
                Counter::Atomics
            }
            I::Alloca { ty, .. } => return self.count_array(Counter::LocalArrayBytes, ty),
            I::Load { pointer, .. } | I::Store { pointer, .. } => return self.count(self.accesses_of(pointer)),
            _ => return,
        };
        self.count(Some(counter));
    }

    fn set(&mut self, flags: Flags, is_needed: bool) {
        if is_needed {
            self.description.flags |= flags;
        }
    }

    fn count(&mut self, counter: Option<Counter>) {
        counter.into_iter().for_each(|counter| self.description.counters[counter] += 1);
    }

    fn count_array(&mut self, counter: Counter, mut ty: TypeId) {
        let mut count = None;
        while let Type::Array { element, length } = self.module[ty] {
            (ty, count) = (element, Some(length.saturating_mul(count.unwrap_or(1))));
        }
        let (bytes, total) = (self.module.types.bits(ty).unwrap_or(32) / 8, &mut self.description.counters[counter]);
        *total = total.saturating_add(bytes.saturating_mul(count.unwrap_or(0)));
    }

    /// The counter for the array that a pointer leads into, if it does.
    fn accesses_of(&self, pointer: ValueId) -> Option<Counter> {
        let module = self.module;
        let (ty, counter) = match module[module.base(pointer)].kind {
            ValueKind::Instruction(Instruction::Alloca { ty, .. }) => (ty, Counter::LocalArrayAccesses),
            ValueKind::Global(id) if module[id].space == SHARED => (module[id].ty, Counter::SharedArrayAccesses),
            ValueKind::Global(id) if !module[id].constant => (module[id].ty, Counter::StaticArrayAccesses),
            _ => return None,
        };
        if matches!(module[ty], Type::Array { .. }) { Some(counter) } else { None }
    }

    fn call(&mut self, call: Call<'_>, widths: Flags) {
        use Operation as O;
        self.description.flags |= of_operation(call.operation);
        self.count(counter(call.operation));
        self.set(
            Flags::MESH_DERIVATIVES,
            self.description.profile.stage.makes_meshes() && takes_derivatives(call.operation),
        );
        match call.operation {
            O::LoadInput => self.mark(Signature::Input, call),
            O::StoreOutput | O::StoreVertexOutput | O::LoadOutputControlPoint => self.mark(Signature::Output, call),
            O::LoadPatchConstant | O::StorePatchConstant | O::StorePrimitiveOutput => {
                self.mark(Signature::PatchConstant, call)
            }
            O::Fma => self.set(Flags::DOUBLE_EXTENSIONS, widths.contains(Flags::DOUBLES)),
            O::EmitThenCutStream => self.count(Some(Counter::Cuts)),
            O::CreateHandleFromHeap if call.word(1) == Some(1) => self.set(Flags::SAMPLER_HEAP, true),
            O::CreateHandleFromHeap => self.set(Flags::RESOURCE_HEAP, true),
            O::AnnotateHandle => {
                self.has_heap_views |= self.resource(call).is_some_and(|(ty, range)| ty.is_view() && range.is_none());
            }
            O::AtomicBinOp | O::AtomicCompareExchange if widths.contains(Flags::INT64) => self.wide_atomic(call),
            O::BufferLoad => self.load(call),
            O::TextureLoad => {
                self.load(call);
                self.fetch(call);
            }
            O::Sample | O::SampleBias | O::SampleLevel | O::SampleGrad => self.fetch(call),
            O::SampleCmp | O::SampleCmpBias | O::SampleCmpLevelZero | O::SampleCmpGrad => self.fetch(call),
            _ => {}
        }
    }

    /// The arguments are an element, a row and a column.
    fn mark(&mut self, signature: Signature, call: Call<'_>) {
        let [Some(element), row, Some(column)] = [0, 1, 2].map(|index| call.word(index)) else { return };
        let element = &mut self.description.signatures[signature as usize][element as usize];
        element.used |= 1 << column;
        element.indexed |= u8::from(row.is_none()) << column;
    }

    fn load(&mut self, call: Call<'_>) {
        let Some((ty, _)) = call.source(0).and_then(|handle| self.resource(handle)) else { return };
        // The first validator takes any load of a UAV for one that needs more formats.
        let is_first = self.description.validator == Validator(0);
        self.set(Flags::MORE_TYPED_LOADS, ty.is_view() && (is_first || ty.kind.is_typed() && ty.components > 1));
    }

    /// What offsets and a clamp ask of the device.
    fn fetch(&mut self, call: Call<'_>) {
        for (&(_, name), &argument) in call.operation.class().parameters.iter().zip(call.arguments) {
            match self.module[argument].kind {
                ValueKind::Constant(Constant::Undef | Constant::Scalar(0)) => {}
                _ if name == "clamp" => {
                    self.set(Flags::TILED_RESOURCES, self.description.validator >= Validator::ENTRY_NAMES)
                }
                ValueKind::Constant(_) => {}
                _ => self.set(Flags::ADVANCED_TEXTURE_OPERATIONS, name.starts_with("offset")),
            }
        }
    }

    fn wide_atomic(&mut self, call: Call<'_>) {
        let Some((ty, range)) = call.source(0).and_then(|handle| self.resource(handle)) else { return };
        self.set(Flags::TYPED_ATOMICS_64, ty.kind.is_typed());
        match range {
            Some(position) => self.description.ranges[position].has_wide_atomics = true,
            None => self.set(Flags::HEAP_ATOMICS_64, true),
        }
    }

    /// The type of a handle, and the position of its range unless it is from a heap.
    fn resource(&self, handle: Call<'_>) -> Option<(HandleType, Option<usize>)> {
        let at = |position: usize| (self.description.ranges[position].ty, Some(position));
        match handle.operation {
            Operation::CreateHandle => {
                return self.description.find_range(*CLASSES.get(handle.word(0)? as usize)?, handle.word(1)?).map(at);
            }
            // The validator knows an element of an array only by its annotation.
            Operation::CreateHandleForLib => {
                let position = handle.variable()?.index();
                return if self.description.ranges[position].extent == Extent::Single {
                    Some(at(position))
                } else {
                    None
                };
            }
            _ => {}
        }
        let (ty, bare) = (HandleType::from_words(handle.members(1))?, handle.source(0)?);
        if bare.operation == Operation::CreateHandleForLib {
            return Some((ty, bare.variable().map(GlobalId::index)));
        }
        let [first, _, space] = bare.members(0);
        let is_bound = bare.operation == Operation::CreateHandleFromBinding;
        Some((ty, if is_bound { self.description.range_at(ty.class, space, first) } else { None }))
    }
}

fn of_operation(operation: Operation) -> Flags {
    use Operation as O;
    match operation {
        O::CheckAccessFullyMapped => Flags::TILED_RESOURCES,
        O::Msad => Flags::MSAD,
        O::GeometryIndex | O::AllocateRayQuery => Flags::RAY_QUERIES,
        O::InnerCoverage => Flags::INNER_COVERAGE,
        O::ViewID => Flags::VIEW_ID,
        O::AttributeAtVertex => Flags::BARYCENTRICS,
        O::SampleCmpLevel | O::TextureGatherRaw => Flags::ADVANCED_TEXTURE_OPERATIONS,
        O::TextureStoreSample => Flags::ADVANCED_TEXTURE_OPERATIONS | Flags::WRITABLE_MULTISAMPLING,
        O::SampleCmpBias | O::SampleCmpGrad => Flags::COMPARISON_GRADIENTS,
        O::StartVertexLocation | O::StartInstanceLocation => Flags::EXTENDED_COMMAND_INFORMATION,
        _ if matches!(
            operation.class().name.as_bytes(),
            [b'w', b'a', b'v', b'e', ..] | [b'q', b'u', b'a', b'd', ..]
        ) =>
        {
            Flags::WAVES
        }
        _ => Flags::empty(),
    }
}

fn counter(operation: Operation) -> Option<Counter> {
    use Operation as O;
    Some(match operation {
        O::LoadInput | O::LoadOutputControlPoint | O::LoadPatchConstant => Counter::SignatureLoads,
        O::StoreOutput | O::StorePatchConstant | O::StoreVertexOutput | O::StorePrimitiveOutput => {
            Counter::SignatureStores
        }
        O::DerivCoarseX | O::DerivCoarseY | O::DerivFineX | O::DerivFineY => return None,
        O::IMax | O::IMin | O::IMul | O::IMad | O::Ibfe | O::Dot4AddI8Packed => Counter::Ints,
        O::UMax | O::UMin | O::UMul | O::UDiv | O::UMad | O::UAddc | O::USubb | O::Msad | O::Ubfe | O::Bfi => {
            Counter::Uints
        }
        O::Bfrev | O::Countbits | O::FirstbitLo | O::FirstbitHi | O::FirstbitSHi | O::Dot4AddU8Packed => Counter::Uints,
        O::FMax | O::FMin | O::Fma | O::Dot2 | O::Dot3 | O::Dot4 | O::Dot2AddHalf => Counter::Floats,
        _ if matches!(operation.leader(), O::FAbs | O::IsNaN) => Counter::Floats,
        O::Sample | O::SampleLevel | O::TextureGather | O::TextureGatherRaw => Counter::Samples,
        O::SampleBias => Counter::BiasedSamples,
        O::SampleGrad => Counter::GradientSamples,
        O::SampleCmp | O::SampleCmpLevelZero | O::SampleCmpLevel | O::TextureGatherCmp => Counter::Comparisons,
        O::TextureLoad | O::BufferLoad | O::RawBufferLoad => Counter::Loads,
        O::TextureStore | O::TextureStoreSample | O::BufferStore | O::RawBufferStore => Counter::Stores,
        O::AtomicBinOp | O::AtomicCompareExchange | O::BufferUpdateCounter => Counter::Atomics,
        O::Barrier | O::BarrierByMemoryType | O::BarrierByMemoryHandle => Counter::Barriers,
        O::EmitStream | O::EmitThenCutStream => Counter::Emits,
        O::CutStream => Counter::Cuts,
        _ => return None,
    })
}

fn of_signatures(description: &Description) -> Flags {
    let (stage, mut flags) = (description.profile.stage, Flags::empty());
    for signature in [Signature::Input, Signature::Output] {
        let reaches_rasterizer = stage == Stage::Pixel || (stage, signature) == (Stage::Geometry, Signature::Output);
        for element in description.signature(signature) {
            flags |= match element.system_value {
                SystemValue::RenderTargetArrayIndex | SystemValue::ViewportArrayIndex if !reaches_rasterizer => {
                    Flags::ARRAY_INDEX_FROM_ANY_STAGE
                }
                SystemValue::StencilRef => Flags::STENCIL_REF,
                SystemValue::Barycentrics => Flags::BARYCENTRICS,
                SystemValue::ShadingRate => Flags::SHADING_RATE,
                _ => Flags::empty(),
            };
        }
    }
    flags
}

fn of_ranges(description: &Description, has_heap_views: bool) -> Flags {
    let Description { profile, validator, .. } = *description;
    let (mut flags, mut views) = (Flags::empty(), 0);
    if description.ranges.iter().any(|range| matches!(range.ty.kind, Kind::RawBuffer | Kind::StructuredBuffer)) {
        flags |= Flags::RAW_BUFFERS;
    }
    for view in description.ranges_of(RegisterClass::View) {
        views += if validator >= Validator::RESOURCE_KINDS {
            view.extent.count().unwrap_or(u32::MAX).min(FEW_VIEWS + 1)
        } else {
            1
        };
        if view.ty.is_ordered {
            flags |= Flags::ORDERED_VIEWS;
        }
        if matches!(view.ty.kind, Kind::Texture2DMs | Kind::Texture2DMsArray) && validator >= Validator::ENTRY_NAMES {
            flags |= Flags::WRITABLE_MULTISAMPLING;
        }
    }
    flags.set(Flags::MANY_VIEWS, views > FEW_VIEWS);
    let always_has_views = matches!(profile.stage, Stage::Pixel | Stage::Compute)
        || profile.stage.makes_meshes() && validator >= Validator::ENTRY_NAMES;
    flags.set(Flags::VIEWS_AT_EVERY_STAGE, views > 0 && !always_has_views);
    flags.set(Flags::VIEWS_DO_NOT_ALIAS, profile.model >= Model::V6_7 && (views > 0 || has_heap_views));
    flags
}
