//! The table of opcodes.

use bitflags::bitflags;

/// What an instruction does beside giving its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Pure,
    /// Reads the neighbouring pixels, so it must not move into flow that varies between them.
    Gradient,
    /// Reads memory that can change.
    Read,
    Write,
    /// A marker, a jump, or a value that a jump carries.
    Control,
}

macro_rules! opcodes {
    ($($effect:ident { $($(#[$doc:meta])* $op:ident $name:literal,)* })*) => {
        /// In a doc comment here, the list in brackets is the operands.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Op { $($($(#[$doc])* $op,)*)* }

        impl Op {
            pub const ALL: &[Self] = &[$($(Self::$op,)*)*];

            pub const fn name(self) -> &'static str {
                match self { $($(Self::$op => $name,)*)* }
            }

            #[inline]
            pub const fn effect(self) -> Effect {
                match self { $($(Self::$op)|* => Effect::$effect,)* }
            }
        }
    };
}

// A rewrite that keeps its operands may only move to an opcode that stands earlier here.
opcodes! {
    Pure {
        /// The immediate is the bits. True is all ones.
        Constant "constant",
        /// The immediate tells apart those that carry a diagnostic. The detail is 1 for poison.
        Undefined "undefined",
        /// (vertex, row). The immediate is a [`VaryingComponent`](crate::VaryingComponent); `row` counts on from it.
        Input "input",
        /// (array index). The immediate is a `ResourceId`.
        Object "object",
        /// A `groupshared` variable, as an object. The immediate is a `SharedId`.
        Shared "shared",
        /// (constant buffer, row). The immediate is an offset in 32-bit words; `row` adds four words each.
        Uniform "uniform",
        /// (low, high). A double constant is one of these too.
        MakeDouble "make_double",
        DoubleLow "double_low",
        DoubleHigh "double_high",
        /// Between integer and float, or from bool to the integers 0 and -1.
        Bitcast "bitcast",
        /// Its operand, marked as the root of a `precise` computation.
        Precise "precise",
        /// Its operand, marked as `NonUniformResourceIndex` does.
        NonUniform "non_uniform",
        /// (tuple). The immediate is the component, or [`Access::STATUS`](crate::Access::STATUS).
        Extract "extract",

        // `Not`, `And`, `Or` and `Xor` take integers or bools. Shift counts use their low five bits.
        Not "not",
        INeg "ineg",
        And "and",
        Or "or",
        Xor "xor",
        IAdd "iadd",
        IMul "imul",
        Shl "shl",
        UShr "ushr",
        IShr "ishr",
        UDiv "udiv",
        URem "urem",
        UMulHigh "umul_high",
        IMulHigh "imul_high",
        UMin "umin",
        UMax "umax",
        IMin "imin",
        IMax "imax",
        CountBits "count_bits",
        ReverseBits "reverse_bits",
        /// Counts down from the top bit, as Direct3D's instruction does and HLSL's function does not.
        ULeadingBit "uleading_bit",
        ILeadingBit "ileading_bit",
        TrailingBit "trailing_bit",
        /// (width, offset, source)
        UExtractBits "uextract_bits",
        IExtractBits "iextract_bits",
        /// (width, offset, field, base)
        InsertBits "insert_bits",
        /// (reference, source, sum)
        Msad "msad",

        // Doubles have the opcodes from `FNeg` to `Fma`, the comparisons and the conversions.
        FNeg "fneg",
        FAbs "fabs",
        Saturate "saturate",
        FAdd "fadd",
        FMul "fmul",
        Rcp "rcp",
        FDiv "fdiv",
        FMin "fmin",
        FMax "fmax",
        /// One rounding on doubles. On floats, whatever the hardware's `mad` does, even when `precise`.
        Fma "fma",
        /// (a0, a1, .., b0, b1, ..), two to four of each.
        Dot "dot",
        Sqrt "sqrt",
        Rsq "rsq",
        Exp2 "exp2",
        Log2 "log2",
        Sin "sin",
        Cos "cos",
        Frac "frac",
        Floor "floor",
        Ceil "ceil",
        Round "round",
        Trunc "trunc",
        // Direct3D 9 has these three in place of bools.
        /// 1 if the first operand is less than the second, and else 0.
        SetLess "set_less",
        SetAtLeast "set_at_least",
        /// (tested, if it is at least 0, if not)
        SelectBySign "select_by_sign",

        FToI "ftoi",
        FToU "ftou",
        IToF "itof",
        UToF "utof",
        /// Between float and double.
        FConvert "fconvert",
        F32ToF16 "f32tof16",
        F16ToF32 "f16tof32",

        IEq "ieq",
        INe "ine",
        ULt "ult",
        UGe "uge",
        ILt "ilt",
        IGe "ige",
        FEq "feq",
        FNe "fne",
        FLt "flt",
        FGe "fge",
        /// (condition, if true, if false), of any type.
        Select "select",
        /// (status)
        IsMapped "is_mapped",
        /// (count). On Direct3D 9, whether the loop around it has run that many trips.
        Counted "counted",
        /// On Direct3D 9, an `int` too large for its sign bit. The immediate is the unsigned number.
        LargeInteger "large_integer",

        /// (input)
        EvaluateCentroid "evaluate_centroid",
        /// (input, sample index)
        EvaluateSample "evaluate_sample",
        /// (input, x offset, y offset). The detail has a bit for each component of the row that counts as used.
        EvaluateSnapped "evaluate_snapped",
        /// (row), with the immediate of `LoadArray`. The array has constant contents.
        LoadTable "load_table",
        /// (object, element, byte offset). The immediate counts 32-bit words on from the offset.
        LoadBuffer "load_buffer",
        /// The residency of what `LoadBuffer` or `LoadMemory` reads with these operands.
        BufferStatus "buffer_status",

        // From here to `Store`, the operands are an `Access`.
        SampleLevel "sample_level",
        SampleGradient "sample_gradient",
        SampleCompareLevelZero "sample_compare_level_zero",
        /// The detail is the channel. With a reference it compares. The offsets need not be constants.
        Gather "gather",
        /// A texel of a read-only texture or buffer. The level is the mip level or the sample. For a computed
        /// row of a texture buffer it only tells which variable is read: it is the row if every index is 0.
        Load "load",
        /// Integers: width, height, depth or layers, and mip levels. The level is the mip level to measure.
        Size "size",
        /// `Size` as floats.
        FloatSize "float_size",
        /// One integer: the elements of a buffer, or the bytes of a raw one.
        BufferSize "buffer_size",
        /// One integer: the bytes between the elements of a structured buffer, where the back end lays it out.
        BufferStride "buffer_stride",
        /// One integer or float. With no resource, of the render target.
        SampleCount "sample_count",
        /// The level is the sample. With no resource, of the render target.
        SamplePosition "sample_position",
    }
    Gradient {
        Sample "sample",
        /// The level is the bias.
        SampleBias "sample_bias",
        SampleCompare "sample_compare",
        /// The clamped and the unclamped level of detail.
        LevelOfDetail "level_of_detail",
        DdxCoarse "ddx_coarse",
        DdyCoarse "ddy_coarse",
        DdxFine "ddx_fine",
        DdyFine "ddy_fine",
    }
    Read {
        /// (array index). The immediate is a `PointerId` and the detail an [`InstanceField`]. It is a read so that it
        /// stays inside the call that it belongs to.
        Instance "instance",
        /// (row). The immediate is an `ArrayId` and the detail the column.
        LoadArray "load_array",
        /// `LoadBuffer` for a view or for shared memory.
        LoadMemory "load_memory",
        /// A texel of a typed view, by an `Access`.
        LoadView "load_view",
    }
    Write {
        /// A texel of a typed view, by an `Access`.
        Store "store",
        /// By an `Access`; gives the old value. The detail is an [`AtomicOp`]. The coordinates are a texel's, a byte
        /// offset, or an element and a byte offset. The data is the operand, after the comparand if there is one. In a
        /// buffer that the back end lays out, the level tells which member is meant: it is the offset if every index is 0.
        Atomic "atomic",
        /// (view). Gives the old count.
        IncrementCounter "increment_counter",
        /// (view). Gives the new count.
        DecrementCounter "decrement_counter",
        /// (row, value)
        StoreArray "store_array",
        /// (object, element, byte offset, value)
        StoreMemory "store_memory",
        /// (row, value), with the immediate of `Input`.
        Output "output",
        /// (condition)
        Discard "discard",
        /// The immediate is the stream. Outputs are undefined afterwards.
        Emit "emit",
        Cut "cut",
        /// The immediate is the [`Barrier`] flags.
        Barrier "barrier",
        /// (arguments). The immediate is a `MessageId`.
        Message "message",
        /// Ends the draw, on a device that is being debugged.
        Abort "abort",
    }
    Control {
        // The immediate of each of these six is the position of the construct's next marker.
        /// (condition). The detail is a [`Hint`].
        If "if",
        Else "else",
        /// (selector). One of its cases is the default.
        Switch "switch",
        /// (constants). The detail is 1 for the default.
        Case "case",
        /// The detail is a [`Hint`].
        Loop "loop",
        Scope "scope",
        /// (construct). The immediate is the number of its exits.
        End "end",
        /// (construct). The immediate is which of its exits this is.
        Exit "exit",
        /// (loop). The immediate is which operand of the loop's parameters this jump carries.
        Continue "continue",
        Return "return",
        /// Neighbours that share an immediate are lanes of one vector in the source. So too for `Merge`.
        Param "param",
        Merge "merge",
        /// What is left of a scope that was not needed.
        Nop "nop",
    }
}

impl Op {
    /// Whether the first two operands may be swapped.
    #[inline]
    pub const fn is_commutative(self) -> bool {
        use Op::{And, FAdd, FEq, FMax, FMin, FMul, FNe, Fma, IAdd, IEq, IMax, IMin, IMul, INe, Or, UMax, UMin, Xor};
        matches!(
            self,
            And | Or
                | Xor
                | IAdd
                | IMul
                | UMin
                | UMax
                | IMin
                | IMax
                | FAdd
                | FMul
                | FMin
                | FMax
                | Fma
                | IEq
                | INe
                | FEq
                | FNe
        )
    }

    /// Whether the result depends on the operands' values alone, so [`evaluate`](crate::evaluate) computes it.
    #[inline]
    pub fn is_arithmetic(self) -> bool {
        (Op::MakeDouble..=Op::Select).contains(&self) && self != Op::Extract
    }

    pub fn is_comparison(self) -> bool {
        (Op::IEq..=Op::FGe).contains(&self)
    }

    /// Whether the operands are an [`Access`](crate::Access).
    pub fn is_access(self) -> bool {
        (Op::SampleLevel..=Op::LevelOfDetail).contains(&self) || (Op::LoadView..=Op::Atomic).contains(&self)
    }

    pub const fn opens_construct(self) -> bool {
        matches!(self, Op::If | Op::Switch | Op::Loop | Op::Scope)
    }

    pub const fn is_jump(self) -> bool {
        matches!(self, Op::Exit | Op::Continue | Op::Return)
    }
}

/// What the source asks of a branch or loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Hint {
    #[default]
    None,
    /// `[branch]` or `[loop]`.
    Keep,
    /// `[flatten]`, or `[unroll]` on a loop that was not unrolled.
    Flatten,
}

impl Hint {
    pub const ALL: [Self; 3] = [Self::None, Self::Keep, Self::Flatten];
}

/// What the application has bound to an interface pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstanceField {
    /// The register of the constant buffer that holds the instance.
    Buffer,
    /// Its first row there.
    Row,
    Texture,
    Sampler,
    /// Which of the pointer's classes it has. Only a switch reads this, and that switch is a call.
    Class,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicOp {
    Add,
    And,
    Or,
    Xor,
    IMin,
    IMax,
    UMin,
    UMax,
    Exchange,
    CompareExchange,
}

impl AtomicOp {
    pub const ALL: [Self; 10] = [
        Self::Add,
        Self::And,
        Self::Or,
        Self::Xor,
        Self::IMin,
        Self::IMax,
        Self::UMin,
        Self::UMax,
        Self::Exchange,
        Self::CompareExchange,
    ];
}

bitflags! {
    /// What a barrier orders.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Barrier: u32 {
        /// Waits for every thread of the group.
        const THREADS = 1;
        const SHARED_MEMORY = 2;
        /// Writes to views, as the group sees them.
        const GROUP_VIEWS = 4;
        /// Writes to views, as the whole device sees them.
        const DEVICE_VIEWS = 8;
    }
}
