//! Completes a description from the instructions of its module: the flags, just as the validator finds them, the masks of
//! the signatures, and the counters.

use hlslc_bitcode::{BinaryOp, CastOp, Constant, Instruction, Module, Type, TypeId, ValueId, ValueKind};
use hlslc_interface::{RegisterClass, Signature, SystemValue};
use hlslc_target::{Model, Stage};

use crate::description::{CLASSES, Counter, Description, Flags, HandleType, Kind, Validator};
use crate::operation::Operation;

/// The address space of `groupshared` variables.
const SHARED: u32 = 3;
/// The UAVs that any device has.
const FEW_VIEWS: u32 = 8;

pub fn survey(module: &Module, description: &mut Description) {
    let mut survey = Survey { module, description, has_heap_views: false };
    for (_, global) in module.globals() {
        let counter = if global.space == SHARED { Counter::SharedArrayBytes } else { Counter::StaticArrayBytes };
        survey.count_array(counter, global.ty);
    }
    for function in module.functions.ids() {
        module.body(function).for_each(|(value, instruction)| survey.instruction(value, instruction));
    }
    let has_heap_views = survey.has_heap_views;
    description.flags |= of_signatures(description) | of_ranges(description, has_heap_views);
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
        use {BinaryOp as B, CastOp as C, Instruction as I};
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
            I::Call { arguments, .. } => return self.call(&module[arguments], widths),
            I::Binary { op, .. } if op.is_float() => Counter::Floats,
            I::Binary { op: B::Add | B::Sub | B::Mul | B::SDiv | B::SRem | B::AShr, .. } => Counter::Ints,
            I::Binary { .. } | I::Cast { op: C::ZExt, .. } => Counter::Uints,
            I::Compare { predicate, .. } if predicate.is_float() => Counter::Floats,
            I::Compare { .. } | I::Cast { op: C::Trunc | C::SExt, .. } => Counter::Ints,
            I::Cast { op: C::FpToSi | C::FpToUi | C::SiToFp | C::UiToFp | C::FpTrunc | C::FpExt, .. } => {
                Counter::Floats
            }
            I::Branch { .. } | I::Switch { .. } => Counter::Branches,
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
    fn accesses_of(&self, mut pointer: ValueId) -> Option<Counter> {
        let module = self.module;
        loop {
            let (ty, counter) = match module[pointer].kind {
                ValueKind::Instruction(Instruction::Alloca { ty, .. }) => (ty, Counter::LocalArrayAccesses),
                ValueKind::Global(id) if module[id].space == SHARED => (module[id].ty, Counter::SharedArrayAccesses),
                ValueKind::Global(id) => (module[id].ty, Counter::StaticArrayAccesses),
                kind => {
                    pointer = match kind {
                        ValueKind::Instruction(Instruction::Gep { operands, .. }) => module[operands][0],
                        ValueKind::Instruction(Instruction::Cast { value, .. }) => value,
                        ValueKind::Constant(constant) => *module.constant_operands(&constant).first()?,
                        _ => return None,
                    };
                    continue;
                }
            };
            return if matches!(module[ty], Type::Array { .. }) { Some(counter) } else { None };
        }
    }

    fn word(&self, value: ValueId) -> Option<u32> {
        self.module.as_scalar(value).map(|bits| bits as u32)
    }

    fn operation<'v>(&self, arguments: &'v [ValueId]) -> Option<(Operation, &'v [ValueId])> {
        let (&number, rest) = arguments.split_first()?;
        Some((Operation::from_number(self.module.as_scalar(number)?)?, rest))
    }

    fn call(&mut self, arguments: &[ValueId], widths: Flags) {
        use Operation as O;
        let Some((operation, arguments)) = self.operation(arguments) else { return };
        self.description.flags |= of_operation(operation);
        self.count(counter(operation));
        match operation {
            O::LoadInput => self.mark(Signature::Input, arguments),
            O::StoreOutput | O::LoadOutputControlPoint => self.mark(Signature::Output, arguments),
            O::LoadPatchConstant | O::StorePatchConstant => self.mark(Signature::PatchConstant, arguments),
            O::Fma => self.set(Flags::DOUBLE_EXTENSIONS, widths.contains(Flags::DOUBLES)),
            O::EmitThenCutStream => self.count(Some(Counter::Cuts)),
            O::CreateHandleFromHeap if self.word(arguments[1]) == Some(1) => self.set(Flags::SAMPLER_HEAP, true),
            O::CreateHandleFromHeap => self.set(Flags::RESOURCE_HEAP, true),
            O::AnnotateHandle => {
                self.has_heap_views |= self.annotated(arguments).is_some_and(|it| it.0.is_view() && it.1.is_none())
            }
            O::AtomicBinOp | O::AtomicCompareExchange if widths.contains(Flags::INT64) => {
                self.wide_atomic(arguments[0])
            }
            O::TextureLoad | O::BufferLoad => {
                // The first validator takes any load of a UAV for one that needs more formats.
                let is_first = self.description.validator == Validator(0);
                let needs_more = |ty: HandleType| ty.is_view() && (is_first || ty.kind.is_typed() && ty.components > 1);
                self.set(Flags::MORE_TYPED_LOADS, self.resource(arguments[0]).is_some_and(|it| needs_more(it.0)));
            }
            _ => {}
        }
        if matches!(
            counter(operation),
            Some(Counter::Samples | Counter::BiasedSamples | Counter::GradientSamples | Counter::Comparisons)
        ) || matches!(operation, O::TextureLoad | O::SampleCmpBias | O::SampleCmpGrad)
        {
            self.fetch(operation, arguments);
        }
    }

    /// What offsets and a clamp ask of the device.
    fn fetch(&mut self, operation: Operation, arguments: &[ValueId]) {
        let is_gather = matches!(operation, Operation::TextureGather | Operation::TextureGatherCmp);
        for (&(_, name), &argument) in operation.class().parameters.iter().zip(arguments) {
            let constant =
                if let ValueKind::Constant(constant) = self.module[argument].kind { Some(constant) } else { None };
            if name == "clamp" && !matches!(constant, Some(Constant::Undef | Constant::Scalar(0))) {
                self.set(Flags::TILED_RESOURCES, self.description.validator >= Validator::ENTRY_NAMES);
            } else if constant.is_none() && name.starts_with("offset") {
                self.set(Flags::ADVANCED_TEXTURE_OPERATIONS, !is_gather);
            }
        }
    }

    /// The arguments are an element, a row and a column.
    fn mark(&mut self, signature: Signature, arguments: &[ValueId]) {
        let [Some(element), row, Some(column)] = [0, 1, 2].map(|index| self.word(arguments[index])) else { return };
        let element = &mut self.description.signatures[signature as usize][element as usize];
        element.used |= 1 << column;
        element.indexed |= u8::from(row.is_none()) << column;
    }

    fn wide_atomic(&mut self, handle: ValueId) {
        let Some((ty, range)) = self.resource(handle) else { return };
        self.set(Flags::TYPED_ATOMICS_64, ty.kind.is_typed());
        match range {
            Some(position) => self.description.ranges[position].has_wide_atomics = true,
            None => self.set(Flags::HEAP_ATOMICS_64, true),
        }
    }

    fn made_by(&self, handle: ValueId) -> Option<(Operation, &[ValueId])> {
        let &Instruction::Call { arguments, .. } = self.module.as_instruction(handle)? else { return None };
        self.operation(&self.module[arguments])
    }

    /// The type of a handle, and the position of its range unless it is from a heap.
    fn resource(&self, handle: ValueId) -> Option<(HandleType, Option<usize>)> {
        match self.made_by(handle)? {
            (Operation::CreateHandle, &[class, id, ..]) => {
                let position =
                    self.description.find_range(*CLASSES.get(self.word(class)? as usize)?, self.word(id)?)?;
                Some((self.description.ranges[position].ty, Some(position)))
            }
            (Operation::AnnotateHandle, arguments) => self.annotated(arguments),
            _ => None,
        }
    }

    /// The same from the arguments of `annotateHandle`.
    fn annotated(&self, arguments: &[ValueId]) -> Option<(HandleType, Option<usize>)> {
        let ty = HandleType::from_words(self.members(arguments[1]))?;
        let (Operation::CreateHandleFromBinding, &[binding, ..]) = self.made_by(arguments[0])? else {
            return Some((ty, None));
        };
        let [first, _, space] = self.members(binding);
        Some((ty, self.description.range_at(ty.class, space, first)))
    }

    /// The first words of a constant struct.
    fn members<const N: usize>(&self, value: ValueId) -> [u32; N] {
        let ValueKind::Constant(constant) = &self.module[value].kind else { return [0; N] };
        let members = self.module.constant_operands(constant);
        std::array::from_fn(|index| members.get(index).and_then(|&member| self.word(member)).unwrap_or(0))
    }
}

fn of_operation(operation: Operation) -> Flags {
    use Operation as O;
    match operation {
        O::CheckAccessFullyMapped => Flags::TILED_RESOURCES,
        O::Msad => Flags::MSAD,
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
        O::LoadInput | O::LoadOutputControlPoint | O::LoadPatchConstant | O::AttributeAtVertex => {
            Counter::SignatureLoads
        }
        O::StoreOutput | O::StorePatchConstant => Counter::SignatureStores,
        O::DerivCoarseX | O::DerivCoarseY | O::DerivFineX | O::DerivFineY => return None,
        O::IMax | O::IMin | O::IMul | O::IMad | O::Ibfe | O::Dot4AddI8Packed => Counter::Ints,
        O::UMax | O::UMin | O::UMul | O::UDiv | O::UMad | O::UAddc | O::USubb | O::Msad | O::Ubfe | O::Bfi => {
            Counter::Uints
        }
        O::Bfrev | O::Countbits | O::FirstbitLo | O::FirstbitHi | O::FirstbitSHi | O::Dot4AddU8Packed => Counter::Uints,
        O::FMax | O::FMin | O::FMad | O::Fma | O::Dot2 | O::Dot3 | O::Dot4 | O::Dot2AddHalf => Counter::Floats,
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
    flags.set(Flags::VIEWS_AT_EVERY_STAGE, views > 0 && !matches!(profile.stage, Stage::Pixel | Stage::Compute));
    flags.set(Flags::VIEWS_DO_NOT_ALIAS, profile.model >= Model::V6_7 && (views > 0 || has_heap_views));
    flags
}
