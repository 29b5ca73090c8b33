//! The table of opcodes for shader models 4.0 to 5.1, which the writer, the reader and the listing share.

use crate::dxbc::{Features, Statistic};

/// How an instruction reads or writes an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandType {
    Float,
    Int,
    Uint,
    Double,
    /// Plain bits, a texel, or no value at all, such as a resource.
    Untyped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// An instruction that adds to a count in the `STAT` chunk.
    Counted(Statistic),
    Other,
    /// The start of a part of a hull shader. It is no instruction.
    Phase,
    Declaration,
}

macro_rules! class {
    (Other) => {
        Class::Other
    };
    (Phase) => {
        Class::Phase
    };
    (Declaration) => {
        Class::Declaration
    };
    ($statistic:ident) => {
        Class::Counted(Statistic::$statistic)
    };
}

#[derive(Debug)]
pub struct OpcodeInfo {
    pub destinations: &'static [OperandType],
    pub sources: &'static [OperandType],
    pub class: Class,
    /// What the device must support.
    pub features: Features,
}

const F: OperandType = OperandType::Float;
const I: OperandType = OperandType::Int;
const U: OperandType = OperandType::Uint;
const D: OperandType = OperandType::Double;
const X: OperandType = OperandType::Untyped;

const DOUBLES: Features = Features::DOUBLES;
const MORE_DOUBLES: Features = Features::DOUBLES.union(Features::DOUBLE_EXTENSIONS);
const EXTENSIONS: Features = Features::SHADER_EXTENSIONS;
const TILED: Features = Features::TILED_RESOURCES;

macro_rules! opcodes {
    ($($number:literal $variant:ident $name:literal [$($out:ident)*] [$($in:ident)*] $class:ident $($needs:ident)?;)*) => {
        hlslc_interface::numbered! { pub enum Opcode: "opcode" { $($variant = $number $name,)* } }

        impl Opcode {
            #[inline]
            pub const fn info(self) -> &'static OpcodeInfo {
                match self {
                    $(Self::$variant => const {
                        &OpcodeInfo {
                            destinations: &[$($out),*],
                            sources: &[$($in),*],
                            class: class!($class),
                            features: Features::empty()$(.union($needs))?,
                        }
                    },)*
                }
            }
        }
    };
}

impl Opcode {
    /// Whether the instruction acts on its first operand being zero or not.
    pub const fn has_test(self) -> bool {
        matches!(self, Self::If | Self::BreakIf | Self::ContinueIf | Self::ReturnIf | Self::CallIf | Self::Discard)
    }
}

// Number, name here, name in listings, destinations, sources, class, features.
opcodes! {
    0 Add "add" [F] [F F] Float;
    1 And "and" [U] [U U] Uint;
    2 Break "break" [] [] StaticFlow;
    3 BreakIf "breakc" [] [U] Other;
    4 Call "call" [] [X] StaticFlow;
    5 CallIf "callc" [] [U X] DynamicFlow;
    6 Case "case" [] [I] Other;
    7 Continue "continue" [] [] StaticFlow;
    8 ContinueIf "continuec" [] [U] DynamicFlow;
    9 Cut "cut" [] [] Cuts;
    10 Default "default" [] [] Other;
    11 DerivativeX "deriv_rtx" [F] [F] Float;
    12 DerivativeY "deriv_rty" [F] [F] Float;
    13 Discard "discard" [] [U] Other;
    14 Div "div" [F] [F F] Float;
    15 Dp2 "dp2" [F] [F F] Float;
    16 Dp3 "dp3" [F] [F F] Float;
    17 Dp4 "dp4" [F] [F F] Float;
    18 Else "else" [] [] StaticFlow;
    19 Emit "emit" [] [] Emits;
    20 EmitThenCut "emit_then_cut" [] [] Emits;
    21 EndIf "endif" [] [] Other;
    22 EndLoop "endloop" [] [] Other;
    23 EndSwitch "endswitch" [] [] Other;
    24 Eq "eq" [U] [F F] Float;
    25 Exp "exp" [F] [F] Float;
    26 Frc "frc" [F] [F] Float;
    27 FloatToInt "ftoi" [I] [F] Conversions;
    28 FloatToUint "ftou" [U] [F] Conversions;
    29 Ge "ge" [U] [F F] Float;
    30 IAdd "iadd" [I] [I I] Int;
    31 If "if" [] [U] DynamicFlow;
    32 IEq "ieq" [U] [I I] Int;
    33 IGe "ige" [U] [I I] Int;
    34 ILt "ilt" [U] [I I] Int;
    35 IMad "imad" [I] [I I I] Int;
    36 IMax "imax" [I] [I I] Int;
    37 IMin "imin" [I] [I I] Int;
    38 IMul "imul" [I I] [I I] Int;
    39 INe "ine" [U] [I I] Int;
    40 INeg "ineg" [I] [I] Int;
    41 IShl "ishl" [I] [I I] Int;
    42 IShr "ishr" [I] [I I] Int;
    43 IntToFloat "itof" [F] [I] Conversions;
    44 Label "label" [] [X] Other;
    45 Load "ld" [X] [I X] Loads;
    46 LoadMultisampled "ldms" [X] [I X I] Loads;
    47 Log "log" [F] [F] Float;
    48 Loop "loop" [] [] DynamicFlow;
    49 Lt "lt" [U] [F F] Float;
    50 Mad "mad" [F] [F F F] Float;
    51 Min "min" [F] [F F] Float;
    52 Max "max" [F] [F F] Float;
    53 CustomData "customdata" [] [] Declaration;
    54 Mov "mov" [X] [X] Moves;
    55 MovIf "movc" [X] [U X X] ConditionalMoves;
    56 Mul "mul" [F] [F F] Float;
    57 Ne "ne" [U] [F F] Float;
    58 Nop "nop" [] [] Other;
    59 Not "not" [U] [U] Uint;
    60 Or "or" [U] [U U] Uint;
    61 ResourceInfo "resinfo" [X] [U X] Other;
    62 Return "ret" [] [] StaticFlow;
    63 ReturnIf "retc" [] [U] DynamicFlow;
    64 RoundNearestEven "round_ne" [F] [F] Float;
    65 RoundDown "round_ni" [F] [F] Float;
    66 RoundUp "round_pi" [F] [F] Float;
    67 RoundTowardZero "round_z" [F] [F] Float;
    68 Rsq "rsq" [F] [F] Float;
    69 Sample "sample" [X] [F X X] Samples;
    70 SampleCompare "sample_c" [X] [F X X F] ComparisonSamples;
    71 SampleCompareLevelZero "sample_c_lz" [X] [F X X F] ComparisonSamples;
    72 SampleLevel "sample_l" [X] [F X X F] Loads;
    73 SampleGradient "sample_d" [X] [F X X F F] GradientSamples;
    74 SampleBias "sample_b" [X] [F X X F] BiasSamples;
    75 Sqrt "sqrt" [F] [F] Float;
    76 Switch "switch" [] [I] DynamicFlow;
    77 SinCos "sincos" [F F] [F] Float;
    78 UDiv "udiv" [U U] [U U] Uint;
    79 ULt "ult" [U] [U U] Uint;
    80 UGe "uge" [U] [U U] Uint;
    81 UMul "umul" [U U] [U U] Uint;
    82 UMad "umad" [U] [U U U] Uint;
    83 UMax "umax" [U] [U U] Uint;
    84 UMin "umin" [U] [U U] Uint;
    85 UShr "ushr" [U] [U U] Uint;
    86 UintToFloat "utof" [F] [U] Conversions;
    87 Xor "xor" [U] [U U] Uint;
    88 DeclareResource "dcl_resource" [] [] Declaration;
    89 DeclareConstantBuffer "dcl_constantbuffer" [] [] Declaration;
    90 DeclareSampler "dcl_sampler" [] [] Declaration;
    91 DeclareIndexRange "dcl_indexrange" [] [] Declaration;
    92 DeclareOutputTopology "dcl_outputtopology" [] [] Declaration;
    93 DeclareInputPrimitive "dcl_inputprimitive" [] [] Declaration;
    94 DeclareMaxOutputVertices "dcl_maxout" [] [] Declaration;
    95 DeclareInput "dcl_input" [] [] Declaration;
    96 DeclareInputGenerated "dcl_input_sgv" [] [] Declaration;
    97 DeclareInputInterpreted "dcl_input_siv" [] [] Declaration;
    98 DeclarePixelInput "dcl_input_ps" [] [] Declaration;
    99 DeclarePixelInputGenerated "dcl_input_ps_sgv" [] [] Declaration;
    100 DeclarePixelInputInterpreted "dcl_input_ps_siv" [] [] Declaration;
    101 DeclareOutput "dcl_output" [] [] Declaration;
    102 DeclareOutputGenerated "dcl_output_sgv" [] [] Declaration;
    103 DeclareOutputInterpreted "dcl_output_siv" [] [] Declaration;
    104 DeclareTemps "dcl_temps" [] [] Declaration;
    105 DeclareIndexableTemp "dcl_indexableTemp" [] [] Declaration;
    106 DeclareGlobalFlags "dcl_globalFlags" [] [] Declaration;
    108 Lod "lod" [F] [F X X] LodQueries;
    109 Gather "gather4" [X] [F X X] Gathers;
    110 SamplePosition "samplepos" [F] [X U] Other;
    111 SampleInfo "sampleinfo" [X] [X] Other;
    113 HullDeclarations "hs_decls" [] [] Phase;
    114 ControlPointPhase "hs_control_point_phase" [] [] Phase;
    115 ForkPhase "hs_fork_phase" [] [] Phase;
    116 JoinPhase "hs_join_phase" [] [] Phase;
    117 EmitStream "emit_stream" [] [X] Emits;
    118 CutStream "cut_stream" [] [X] Cuts;
    119 EmitThenCutStream "emit_then_cut_stream" [] [X] Emits;
    120 InterfaceCall "fcall" [] [X] Other;
    121 BufferInfo "bufinfo" [U] [X] Other;
    122 DerivativeXCoarse "deriv_rtx_coarse" [F] [F] Float;
    123 DerivativeXFine "deriv_rtx_fine" [F] [F] Float;
    124 DerivativeYCoarse "deriv_rty_coarse" [F] [F] Float;
    125 DerivativeYFine "deriv_rty_fine" [F] [F] Float;
    126 GatherCompare "gather4_c" [X] [F X X F] Other;
    127 GatherOffset "gather4_po" [X] [F I X X] Gathers;
    128 GatherOffsetCompare "gather4_po_c" [X] [F I X X F] Other;
    129 Rcp "rcp" [F] [F] Other;
    130 FloatToHalf "f32tof16" [U] [F] Conversions;
    131 HalfToFloat "f16tof32" [F] [U] Conversions;
    132 UAddCarry "uaddc" [U U] [U U] Uint;
    133 USubBorrow "usubb" [U U] [U U] Uint;
    134 CountBits "countbits" [U] [U] Uint;
    135 FirstBitHigh "firstbit_hi" [U] [U] Uint;
    136 FirstBitLow "firstbit_lo" [U] [U] Uint;
    137 FirstBitSignedHigh "firstbit_shi" [U] [I] Int;
    138 UBitExtract "ubfe" [U] [U U U] Other;
    139 IBitExtract "ibfe" [I] [I I I] Int;
    140 BitInsert "bfi" [U] [U U U U] Other;
    141 BitReverse "bfrev" [U] [U] Uint;
    142 SwapIf "swapc" [X X] [U X X] Other;
    143 DeclareStream "dcl_stream" [] [] Declaration;
    144 DeclareFunctionBody "dcl_function_body" [] [] Declaration;
    145 DeclareFunctionTable "dcl_function_table" [] [] Declaration;
    146 DeclareInterface "dcl_interface" [] [] Declaration;
    147 DeclareInputControlPoints "dcl_input_control_point_count" [] [] Declaration;
    148 DeclareOutputControlPoints "dcl_output_control_point_count" [] [] Declaration;
    149 DeclareDomain "dcl_tessellator_domain" [] [] Declaration;
    150 DeclarePartitioning "dcl_tessellator_partitioning" [] [] Declaration;
    151 DeclareTessellatorOutput "dcl_tessellator_output_primitive" [] [] Declaration;
    152 DeclareMaxTessFactor "dcl_hs_max_tessfactor" [] [] Declaration;
    153 DeclareForkInstances "dcl_hs_fork_phase_instance_count" [] [] Declaration;
    154 DeclareJoinInstances "dcl_hs_join_phase_instance_count" [] [] Declaration;
    155 DeclareThreadGroup "dcl_thread_group" [] [] Declaration;
    156 DeclareTypedView "dcl_uav_typed" [] [] Declaration;
    157 DeclareRawView "dcl_uav_raw" [] [] Declaration;
    158 DeclareStructuredView "dcl_uav_structured" [] [] Declaration;
    159 DeclareSharedRaw "dcl_tgsm_raw" [] [] Declaration;
    160 DeclareSharedStructured "dcl_tgsm_structured" [] [] Declaration;
    161 DeclareRawResource "dcl_resource_raw" [] [] Declaration;
    162 DeclareStructuredResource "dcl_resource_structured" [] [] Declaration;
    163 LoadTyped "ld_uav_typed" [X] [I X] Loads;
    164 StoreTyped "store_uav_typed" [X] [I X] Stores;
    165 LoadRaw "ld_raw" [X] [U X] Loads;
    166 StoreRaw "store_raw" [X] [U X] Stores;
    167 LoadStructured "ld_structured" [X] [U U X] Loads;
    168 StoreStructured "store_structured" [X] [U U X] Stores;
    169 AtomicAnd "atomic_and" [X] [I U] Atomics;
    170 AtomicOr "atomic_or" [X] [I U] Atomics;
    171 AtomicXor "atomic_xor" [X] [I U] Atomics;
    172 AtomicCompareStore "atomic_cmp_store" [X] [I U U] Atomics;
    173 AtomicAdd "atomic_iadd" [X] [I I] Atomics;
    174 AtomicIMax "atomic_imax" [X] [I I] Atomics;
    175 AtomicIMin "atomic_imin" [X] [I I] Atomics;
    176 AtomicUMax "atomic_umax" [X] [I U] Atomics;
    177 AtomicUMin "atomic_umin" [X] [I U] Atomics;
    178 CounterIncrement "imm_atomic_alloc" [U X] [] Atomics;
    179 CounterDecrement "imm_atomic_consume" [U X] [] Atomics;
    180 FetchAdd "imm_atomic_iadd" [I X] [I I] Atomics;
    181 FetchAnd "imm_atomic_and" [U X] [I U] Atomics;
    182 FetchOr "imm_atomic_or" [U X] [I U] Atomics;
    183 FetchXor "imm_atomic_xor" [U X] [I U] Atomics;
    184 Exchange "imm_atomic_exch" [X X] [I X] Atomics;
    185 CompareExchange "imm_atomic_cmp_exch" [U X] [I U U] Atomics;
    186 FetchIMax "imm_atomic_imax" [I X] [I I] Atomics;
    187 FetchIMin "imm_atomic_imin" [I X] [I I] Atomics;
    188 FetchUMax "imm_atomic_umax" [U X] [I U] Atomics;
    189 FetchUMin "imm_atomic_umin" [U X] [I U] Atomics;
    190 Sync "sync" [] [] Barriers;
    191 DAdd "dadd" [D] [D D] Float DOUBLES;
    192 DMax "dmax" [D] [D D] Float DOUBLES;
    193 DMin "dmin" [D] [D D] Float DOUBLES;
    194 DMul "dmul" [D] [D D] Float DOUBLES;
    195 DEq "deq" [U] [D D] Float DOUBLES;
    196 DGe "dge" [U] [D D] Float DOUBLES;
    197 DLt "dlt" [U] [D D] Float DOUBLES;
    198 DNe "dne" [U] [D D] Float DOUBLES;
    199 DMov "dmov" [D] [D] Moves DOUBLES;
    200 DMovIf "dmovc" [D] [U D D] ConditionalMoves DOUBLES;
    201 DoubleToFloat "dtof" [F] [D] Conversions DOUBLES;
    202 FloatToDouble "ftod" [D] [F] Conversions DOUBLES;
    203 EvaluateSnapped "eval_snapped" [F] [F I] Float;
    204 EvaluateAtSample "eval_sample_index" [F] [F U] Float;
    205 EvaluateCentroid "eval_centroid" [F] [F] Float;
    206 DeclareGsInstances "dcl_gsinstances" [] [] Declaration;
    207 Abort "abort" [] [] Other;
    208 DebugBreak "debug_break" [] [] Other;
    210 DDiv "ddiv" [D] [D D] Float MORE_DOUBLES;
    211 DFma "dfma" [D] [D D D] Float MORE_DOUBLES;
    212 DRcp "drcp" [D] [D] Float MORE_DOUBLES;
    213 Msad "msad" [U] [U U U] Uint EXTENSIONS;
    214 DoubleToInt "dtoi" [I] [D] Conversions MORE_DOUBLES;
    215 DoubleToUint "dtou" [U] [D] Conversions MORE_DOUBLES;
    216 IntToDouble "itod" [D] [I] Conversions MORE_DOUBLES;
    217 UintToDouble "utod" [D] [U] Conversions MORE_DOUBLES;
    219 GatherStatus "gather4_s" [X U] [F X X] Gathers TILED;
    220 GatherCompareStatus "gather4_c_s" [X U] [F X X F] Gathers TILED;
    221 GatherOffsetStatus "gather4_po_s" [X U] [F I X X] Gathers TILED;
    222 GatherOffsetCompareStatus "gather4_po_c_s" [X U] [F I X X F] Gathers TILED;
    223 LoadStatus "ld_s" [X U] [I X] Loads TILED;
    224 LoadMultisampledStatus "ldms_s" [X U] [I X I] Loads TILED;
    225 LoadTypedStatus "ld_uav_typed_s" [X U] [I X] Loads TILED;
    226 LoadRawStatus "ld_raw_s" [X U] [U X] Loads TILED;
    227 LoadStructuredStatus "ld_structured_s" [X U] [U U X] Loads TILED;
    228 SampleLevelStatus "sample_l_s" [X U] [F X X F] Loads TILED;
    229 SampleCompareLevelZeroStatus "sample_c_lz_s" [X U] [F X X F] ComparisonSamples TILED;
    230 SampleClampStatus "sample_cl_s" [X U] [F X X F] Samples TILED;
    231 SampleBiasClampStatus "sample_b_cl_s" [X U] [F X X F F] BiasSamples TILED;
    232 SampleGradientClampStatus "sample_d_cl_s" [X U] [F X X F F F] GradientSamples TILED;
    233 SampleCompareClampStatus "sample_c_cl_s" [X U] [F X X F F] ComparisonSamples TILED;
    234 CheckAccess "check_access_fully_mapped" [U] [U] Other TILED;
}
