//! The table of DXIL's operations. Each is a call of a `dx.op` function, whose first argument is its number. A class is
//!
//! ```text
//! "function".* Result (Type name, ..) Effect { Operation number [least minor model], .. }
//! ```
//!
//! A function with a star is overloaded, and its name ends in the type that `T` stands for.

use hlslc_target::Model;

/// The type of a parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Void,
    /// That of the overload.
    T,
    I1,
    I8,
    I32,
    F16,
    F32,
    Handle,
    /// Four of `T`, and the status.
    ResRet,
    /// The 16 bytes of a constant buffer's row, as so many of `T`.
    CBufRet,
    /// Four of `T`.
    Four,
    /// Four words.
    Ballot,
    Dimensions,
    SamplePos,
    SplitDouble,
    /// A word and its carry.
    Carried,
    TwoWords,
    ResBind,
    Properties,
}

/// What a call may do beside giving its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    ReadNone,
    ReadOnly,
    Writes,
    /// It writes, and must not be copied.
    NoDuplicate,
    /// It ends the shader.
    NoReturn,
}

/// One function, or one for each overload.
#[derive(Debug)]
pub struct Class {
    /// What follows `dx.op.`, up to the overload.
    pub name: &'static str,
    pub is_overloaded: bool,
    pub result: Shape,
    /// Those after the number, with the names that a listing gives them.
    pub parameters: &'static [(Shape, &'static str)],
    pub effect: Effect,
}

macro_rules! operations {
    (@given) => { false };
    (@given $star:tt) => { true };
    ($($name:literal $(.$star:tt)? $result:ident ($($shape:ident $parameter:ident),*) $effect:ident {
        $($operation:ident $number:literal $([$minor:literal])?),*
    })*) => {
        /// Each has the name that listings give it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(non_camel_case_types)]
        pub enum Operation { $($($operation = $number,)*)* }

        impl Operation {
            pub const fn from_number(number: u64) -> Option<Self> {
                match number { $($($number => Some(Self::$operation),)*)* _ => None }
            }

            pub const fn name(self) -> &'static str {
                match self { $($(Self::$operation => stringify!($operation),)*)* }
            }

            pub const fn class(self) -> &'static Class {
                match self {$(
                    $(Self::$operation)|* => &Class {
                        name: $name,
                        is_overloaded: operations!(@given $($star)?),
                        result: Shape::$result,
                        parameters: &[$((Shape::$shape, stringify!($parameter))),*],
                        effect: Effect::$effect,
                    },
                )*}
            }

            /// The first operation of its class, which stands for that.
            pub const fn leader(self) -> Self {
                match self { $($(Self::$operation)|* => [$(Self::$operation),*][0],)* }
            }

            /// The first model that has it.
            pub const fn since(self) -> Model {
                match self { $($(Self::$operation => Model::new(6, 0 $(+ $minor)?),)*)* }
            }
        }
    };
}

#[rustfmt::skip]
operations! {
    "loadInput".* T (I32 inputSigId, I32 rowIndex, I8 colIndex, I32 gsVertexAxis) ReadNone { LoadInput 4 }
    "storeOutput".* Void (I32 outputSigId, I32 rowIndex, I8 colIndex, T value) Writes { StoreOutput 5 }
    "loadOutputControlPoint".* T (I32 inputSigId, I32 row, I8 col, I32 index) ReadNone { LoadOutputControlPoint 103 }
    "loadPatchConstant".* T (I32 inputSigId, I32 row, I8 col) ReadNone { LoadPatchConstant 104 }
    "storePatchConstant".* Void (I32 outputSigID, I32 row, I8 col, T value) Writes { StorePatchConstant 106 }
    "evalSnapped".* T (I32 inputSigId, I32 inputRowIndex, I8 inputColIndex, I32 offsetX, I32 offsetY) ReadNone { EvalSnapped 87 }
    "evalSampleIndex".* T (I32 inputSigId, I32 inputRowIndex, I8 inputColIndex, I32 sampleIndex) ReadNone { EvalSampleIndex 88 }
    "evalCentroid".* T (I32 inputSigId, I32 inputRowIndex, I8 inputColIndex) ReadNone { EvalCentroid 89 }
    "attributeAtVertex".* T (I32 inputSigId, I32 inputRowIndex, I8 inputColIndex, I8 VertexID) ReadNone { AttributeAtVertex 137 [1] }

    "sampleIndex".* T () ReadNone { SampleIndex 90 }
    "coverage".* T () ReadNone { Coverage 91 }
    "innerCoverage".* T () ReadNone { InnerCoverage 92 }
    "threadId".* T (I32 component) ReadNone { ThreadId 93 }
    "groupId".* T (I32 component) ReadNone { GroupId 94 }
    "threadIdInGroup".* T (I32 component) ReadNone { ThreadIdInGroup 95 }
    "flattenedThreadIdInGroup".* T () ReadNone { FlattenedThreadIdInGroup 96 }
    "gsInstanceID".* T () ReadNone { GSInstanceID 100 }
    "domainLocation".* T (I8 component) ReadNone { DomainLocation 105 }
    "outputControlPointID".* T () ReadNone { OutputControlPointID 107 }
    "primitiveID".* T () ReadNone { PrimitiveID 108 }
    "viewID".* T () ReadNone { ViewID 138 [1] }
    "startVertexLocation".* T () ReadNone { StartVertexLocation 256 [8] }
    "startInstanceLocation".* T () ReadNone { StartInstanceLocation 257 [8] }

    "unary".* T (T value) ReadNone {
        FAbs 6, Saturate 7, Cos 12, Sin 13, Tan 14, Acos 15, Asin 16, Atan 17, Hcos 18, Hsin 19, Htan 20, Exp 21, Frc 22,
        Log 23, Sqrt 24, Rsqrt 25, Round_ne 26, Round_ni 27, Round_pi 28, Round_z 29, Bfrev 30,
        DerivCoarseX 83, DerivCoarseY 84, DerivFineX 85, DerivFineY 86
    }
    "isSpecialFloat".* I1 (T value) ReadNone { IsNaN 8, IsInf 9, IsFinite 10, IsNormal 11 }
    "unaryBits".* I32 (T value) ReadNone { Countbits 31, FirstbitLo 32, FirstbitHi 33, FirstbitSHi 34 }
    "binary".* T (T a, T b) ReadNone { FMax 35, FMin 36, IMax 37, IMin 38, UMax 39, UMin 40 }
    "binaryWithTwoOuts".* TwoWords (T a, T b) ReadNone { IMul 41, UMul 42, UDiv 43 }
    "binaryWithCarryOrBorrow".* Carried (T a, T b) ReadNone { UAddc 44, USubb 45 }
    "tertiary".* T (T a, T b, T c) ReadNone { FMad 46, Fma 47, IMad 48, UMad 49, Msad 50, Ibfe 51, Ubfe 52 }
    "quaternary".* T (T width, T offset, T value, T replacedValue) ReadNone { Bfi 53 }
    "dot2".* T (T ax, T ay, T bx, T by) ReadNone { Dot2 54 }
    "dot3".* T (T ax, T ay, T az, T bx, T by, T bz) ReadNone { Dot3 55 }
    "dot4".* T (T ax, T ay, T az, T aw, T bx, T by, T bz, T bw) ReadNone { Dot4 56 }
    "dot2AddHalf".* T (T acc, F16 ax, F16 ay, F16 bx, F16 by) ReadNone { Dot2AddHalf 162 [4] }
    "dot4AddPacked".* T (T acc, I32 a, I32 b) ReadNone { Dot4AddI8Packed 163 [4], Dot4AddU8Packed 164 [4] }
    "makeDouble".* T (I32 lo, I32 hi) ReadNone { MakeDouble 101 }
    "splitDouble".* SplitDouble (T value) ReadNone { SplitDouble 102 }
    "legacyF32ToF16" I32 (F32 value) ReadNone { LegacyF32ToF16 130 }
    "legacyF16ToF32" F32 (I32 value) ReadNone { LegacyF16ToF32 131 }
    "unpack4x8".* Four (I8 unpackMode, I32 pk) ReadNone { Unpack4x8 219 [6] }
    "pack4x8".* I32 (I8 packMode, T x, T y, T z, T w) ReadNone { Pack4x8 220 [6] }

    "createHandle" Handle (I8 resourceClass, I32 rangeId, I32 index, I1 nonUniformIndex) ReadOnly { CreateHandle 57 }
    "annotateHandle" Handle (Handle res, Properties props) ReadNone { AnnotateHandle 216 [6] }
    "createHandleForLib".* Handle (T Resource) ReadOnly { CreateHandleForLib 160 [3] }
    "createHandleFromBinding" Handle (ResBind bind, I32 index, I1 nonUniformIndex) ReadNone { CreateHandleFromBinding 217 [6] }
    "createHandleFromHeap" Handle (I32 index, I1 samplerHeap, I1 nonUniformIndex) ReadNone { CreateHandleFromHeap 218 [6] }

    "cbufferLoadLegacy".* CBufRet (Handle handle, I32 regIndex) ReadOnly { CBufferLoadLegacy 59 }
    "bufferLoad".* ResRet (Handle srv, I32 index, I32 wot) ReadOnly { BufferLoad 68 }
    "bufferStore".* Void (Handle uav, I32 coord0, I32 coord1, T value0, T value1, T value2, T value3, I8 mask) Writes { BufferStore 69 }
    "rawBufferLoad".* ResRet (Handle srv, I32 index, I32 elementOffset, I8 mask, I32 alignment) ReadOnly { RawBufferLoad 139 [2] }
    "rawBufferStore".* Void (
        Handle uav, I32 index, I32 elementOffset, T value0, T value1, T value2, T value3, I8 mask, I32 alignment
    ) Writes { RawBufferStore 140 [2] }
    "bufferUpdateCounter" I32 (Handle uav, I8 inc) Writes { BufferUpdateCounter 70 }
    "atomicBinOp".* T (Handle handle, I32 atomicOp, I32 offset0, I32 offset1, I32 offset2, T newValue) Writes { AtomicBinOp 78 }
    "atomicCompareExchange".* T (
        Handle handle, I32 offset0, I32 offset1, I32 offset2, T compareValue, T newValue
    ) Writes { AtomicCompareExchange 79 }
    "checkAccessFullyMapped".* I1 (T status) ReadOnly { CheckAccessFullyMapped 71 }

    "sample".* ResRet (
        Handle srv, Handle sampler, F32 coord0, F32 coord1, F32 coord2, F32 coord3, I32 offset0, I32 offset1, I32 offset2,
        F32 clamp
    ) ReadOnly { Sample 60 }
    "sampleBias".* ResRet (
        Handle srv, Handle sampler, F32 coord0, F32 coord1, F32 coord2, F32 coord3, I32 offset0, I32 offset1, I32 offset2,
        F32 bias, F32 clamp
    ) ReadOnly { SampleBias 61 }
    "sampleLevel".* ResRet (
        Handle srv, Handle sampler, F32 coord0, F32 coord1, F32 coord2, F32 coord3, I32 offset0, I32 offset1, I32 offset2,
        F32 LOD
    ) ReadOnly { SampleLevel 62 }
    "sampleGrad".* ResRet (
        Handle srv, Handle sampler, F32 coord0, F32 coord1, F32 coord2, F32 coord3, I32 offset0, I32 offset1, I32 offset2,
        F32 ddx0, F32 ddx1, F32 ddx2, F32 ddy0, F32 ddy1, F32 ddy2, F32 clamp
    ) ReadOnly { SampleGrad 63 }
    "sampleCmp".* ResRet (
        Handle srv, Handle sampler, F32 coord0, F32 coord1, F32 coord2, F32 coord3, I32 offset0, I32 offset1, I32 offset2,
        F32 compareValue, F32 clamp
    ) ReadOnly { SampleCmp 64 }
    "sampleCmpLevelZero".* ResRet (
        Handle srv, Handle sampler, F32 coord0, F32 coord1, F32 coord2, F32 coord3, I32 offset0, I32 offset1, I32 offset2,
        F32 compareValue
    ) ReadOnly { SampleCmpLevelZero 65 }
    "sampleCmpLevel".* ResRet (
        Handle srv, Handle sampler, F32 coord0, F32 coord1, F32 coord2, F32 coord3, I32 offset0, I32 offset1, I32 offset2,
        F32 compareValue, F32 lod
    ) ReadOnly { SampleCmpLevel 224 [7] }
    "sampleCmpGrad".* ResRet (
        Handle srv, Handle sampler, F32 coord0, F32 coord1, F32 coord2, F32 coord3, I32 offset0, I32 offset1, I32 offset2,
        F32 compareValue, F32 ddx0, F32 ddx1, F32 ddx2, F32 ddy0, F32 ddy1, F32 ddy2, F32 clamp
    ) ReadOnly { SampleCmpGrad 254 [8] }
    "sampleCmpBias".* ResRet (
        Handle srv, Handle sampler, F32 coord0, F32 coord1, F32 coord2, F32 coord3, I32 offset0, I32 offset1, I32 offset2,
        F32 compareValue, F32 bias, F32 clamp
    ) ReadOnly { SampleCmpBias 255 [8] }
    "textureGather".* ResRet (
        Handle srv, Handle sampler, F32 coord0, F32 coord1, F32 coord2, F32 coord3, I32 offset0, I32 offset1, I32 channel
    ) ReadOnly { TextureGather 73 }
    "textureGatherCmp".* ResRet (
        Handle srv, Handle sampler, F32 coord0, F32 coord1, F32 coord2, F32 coord3, I32 offset0, I32 offset1, I32 channel,
        F32 compareValue
    ) ReadOnly { TextureGatherCmp 74 }
    "textureGatherRaw".* ResRet (
        Handle srv, Handle sampler, F32 coord0, F32 coord1, F32 coord2, F32 coord3, I32 offset0, I32 offset1
    ) ReadOnly { TextureGatherRaw 223 [7] }
    "calculateLOD".* T (Handle handle, Handle sampler, F32 coord0, F32 coord1, F32 coord2, I1 clamped) ReadOnly { CalculateLOD 81 }
    "textureLoad".* ResRet (
        Handle srv, I32 mipLevelOrSampleCount, I32 coord0, I32 coord1, I32 coord2, I32 offset0, I32 offset1, I32 offset2
    ) ReadOnly { TextureLoad 66 }
    "textureStore".* Void (
        Handle srv, I32 coord0, I32 coord1, I32 coord2, T value0, T value1, T value2, T value3, I8 mask
    ) Writes { TextureStore 67 }
    "textureStoreSample".* Void (
        Handle srv, I32 coord0, I32 coord1, I32 coord2, T value0, T value1, T value2, T value3, I8 mask, I32 sampleIdx
    ) Writes { TextureStoreSample 225 [7] }
    "getDimensions" Dimensions (Handle handle, I32 mipLevel) ReadOnly { GetDimensions 72 }
    "texture2DMSGetSamplePosition" SamplePos (Handle srv, I32 index) ReadOnly { Texture2DMSGetSamplePosition 75 }
    "renderTargetGetSamplePosition" SamplePos (I32 index) ReadOnly { RenderTargetGetSamplePosition 76 }
    "renderTargetGetSampleCount" I32 () ReadOnly { RenderTargetGetSampleCount 77 }

    "barrier" Void (I32 barrierMode) NoDuplicate { Barrier 80 }
    "barrierByMemoryType" Void (I32 MemoryTypeFlags, I32 SemanticFlags) NoDuplicate { BarrierByMemoryType 244 [8] }
    "barrierByMemoryHandle" Void (Handle object, I32 SemanticFlags) NoDuplicate { BarrierByMemoryHandle 245 [8] }
    "discard" Void (I1 condition) Writes { Discard 82 }
    "emitStream" Void (I8 streamId) Writes { EmitStream 97 }
    "cutStream" Void (I8 streamId) Writes { CutStream 98 }
    "emitThenCutStream" Void (I8 streamId) Writes { EmitThenCutStream 99 }

    "setMeshOutputCounts" Void (I32 numVertices, I32 numPrimitives) Writes { SetMeshOutputCounts 168 [5] }
    "emitIndices" Void (I32 PrimitiveIndex, I32 VertexIndex0, I32 VertexIndex1, I32 VertexIndex2) Writes { EmitIndices 169 [5] }
    "getMeshPayload".* T () ReadOnly { GetMeshPayload 170 [5] }
    "storeVertexOutput".* Void (
        I32 outputSigId, I32 rowIndex, I8 colIndex, T value, I32 vertexIndex
    ) Writes { StoreVertexOutput 171 [5] }
    "storePrimitiveOutput".* Void (
        I32 outputSigId, I32 rowIndex, I8 colIndex, T value, I32 primitiveIndex
    ) Writes { StorePrimitiveOutput 172 [5] }
    "dispatchMesh".* Void (
        I32 threadGroupCountX, I32 threadGroupCountY, I32 threadGroupCountZ, T payload
    ) Writes { DispatchMesh 173 [5] }

    "traceRay".* Void (
        Handle AccelerationStructure, I32 RayFlags, I32 InstanceInclusionMask, I32 RayContributionToHitGroupIndex,
        I32 MultiplierForGeometryContributionToShaderIndex, I32 MissShaderIndex, F32 Origin_X, F32 Origin_Y, F32 Origin_Z,
        F32 TMin, F32 Direction_X, F32 Direction_Y, F32 Direction_Z, F32 TMax, T payload
    ) Writes { TraceRay 157 [3] }
    "reportHit".* I1 (F32 THit, I32 HitKind, T Attributes) Writes { ReportHit 158 [3] }
    "callShader".* Void (I32 ShaderIndex, T Parameter) Writes { CallShader 159 [3] }
    "ignoreHit" Void () NoReturn { IgnoreHit 155 [3] }
    "acceptHitAndEndSearch" Void () NoReturn { AcceptHitAndEndSearch 156 [3] }
    "instanceID".* T () ReadNone { InstanceID 141 [3] }
    "instanceIndex".* T () ReadNone { InstanceIndex 142 [3] }
    "hitKind".* T () ReadNone { HitKind 143 [3] }
    "rayFlags".* T () ReadNone { RayFlags 144 [3] }
    "dispatchRaysIndex".* T (I8 col) ReadNone { DispatchRaysIndex 145 [3] }
    "dispatchRaysDimensions".* T (I8 col) ReadNone { DispatchRaysDimensions 146 [3] }
    "worldRayOrigin".* T (I8 col) ReadNone { WorldRayOrigin 147 [3] }
    "worldRayDirection".* T (I8 col) ReadNone { WorldRayDirection 148 [3] }
    "objectRayOrigin".* T (I8 col) ReadNone { ObjectRayOrigin 149 [3] }
    "objectRayDirection".* T (I8 col) ReadNone { ObjectRayDirection 150 [3] }
    "objectToWorld".* T (I32 row, I8 col) ReadNone { ObjectToWorld 151 [3] }
    "worldToObject".* T (I32 row, I8 col) ReadNone { WorldToObject 152 [3] }
    "rayTMin".* T () ReadNone { RayTMin 153 [3] }
    "rayTCurrent".* T () ReadOnly { RayTCurrent 154 [3] }
    "primitiveIndex".* T () ReadNone { PrimitiveIndex 161 [3] }
    "geometryIndex".* T () ReadNone { GeometryIndex 213 [5] }

    "allocateRayQuery" I32 (I32 constRayFlags) Writes { AllocateRayQuery 178 [5] }
    "rayQuery_TraceRayInline" Void (
        I32 rayQueryHandle, Handle accelerationStructure, I32 rayFlags, I32 instanceInclusionMask, F32 origin_X, F32 origin_Y,
        F32 origin_Z, F32 tMin, F32 direction_X, F32 direction_Y, F32 direction_Z, F32 tMax
    ) Writes { RayQuery_TraceRayInline 179 [5] }
    "rayQuery_Proceed".* T (I32 rayQueryHandle) Writes { RayQuery_Proceed 180 [5] }
    "rayQuery_Abort" Void (I32 rayQueryHandle) Writes { RayQuery_Abort 181 [5] }
    "rayQuery_CommitNonOpaqueTriangleHit" Void (I32 rayQueryHandle) Writes { RayQuery_CommitNonOpaqueTriangleHit 182 [5] }
    "rayQuery_CommitProceduralPrimitiveHit" Void (I32 rayQueryHandle, F32 t) Writes { RayQuery_CommitProceduralPrimitiveHit 183 [5] }
    "rayQuery_StateScalar".* T (I32 rayQueryHandle) ReadOnly {
        RayQuery_CommittedStatus 184 [5], RayQuery_CandidateType 185 [5],
        RayQuery_CandidateProceduralPrimitiveNonOpaque 190 [5], RayQuery_CandidateTriangleFrontFace 191 [5],
        RayQuery_CommittedTriangleFrontFace 192 [5], RayQuery_RayFlags 195 [5], RayQuery_RayTMin 198 [5],
        RayQuery_CandidateTriangleRayT 199 [5], RayQuery_CommittedRayT 200 [5], RayQuery_CandidateInstanceIndex 201 [5],
        RayQuery_CandidateInstanceID 202 [5], RayQuery_CandidateGeometryIndex 203 [5],
        RayQuery_CandidatePrimitiveIndex 204 [5], RayQuery_CommittedInstanceIndex 207 [5],
        RayQuery_CommittedInstanceID 208 [5], RayQuery_CommittedGeometryIndex 209 [5],
        RayQuery_CommittedPrimitiveIndex 210 [5], RayQuery_CandidateInstanceContributionToHitGroupIndex 214 [5],
        RayQuery_CommittedInstanceContributionToHitGroupIndex 215 [5]
    }
    "rayQuery_StateVector".* T (I32 rayQueryHandle, I8 component) ReadOnly {
        RayQuery_CandidateTriangleBarycentrics 193 [5], RayQuery_CommittedTriangleBarycentrics 194 [5],
        RayQuery_WorldRayOrigin 196 [5], RayQuery_WorldRayDirection 197 [5], RayQuery_CandidateObjectRayOrigin 205 [5],
        RayQuery_CandidateObjectRayDirection 206 [5], RayQuery_CommittedObjectRayOrigin 211 [5],
        RayQuery_CommittedObjectRayDirection 212 [5]
    }
    "rayQuery_StateMatrix".* T (I32 rayQueryHandle, I32 row, I8 col) ReadOnly {
        RayQuery_CandidateObjectToWorld3x4 186 [5], RayQuery_CandidateWorldToObject3x4 187 [5],
        RayQuery_CommittedObjectToWorld3x4 188 [5], RayQuery_CommittedWorldToObject3x4 189 [5]
    }

    "writeSamplerFeedback" Void (
        Handle feedbackTex, Handle sampledTex, Handle sampler, F32 c0, F32 c1, F32 c2, F32 c3, F32 clamp
    ) Writes { WriteSamplerFeedback 174 [5] }
    "writeSamplerFeedbackBias" Void (
        Handle feedbackTex, Handle sampledTex, Handle sampler, F32 c0, F32 c1, F32 c2, F32 c3, F32 bias, F32 clamp
    ) Writes { WriteSamplerFeedbackBias 175 [5] }
    "writeSamplerFeedbackLevel" Void (
        Handle feedbackTex, Handle sampledTex, Handle sampler, F32 c0, F32 c1, F32 c2, F32 c3, F32 lod
    ) Writes { WriteSamplerFeedbackLevel 176 [5] }
    "writeSamplerFeedbackGrad" Void (
        Handle feedbackTex, Handle sampledTex, Handle sampler, F32 c0, F32 c1, F32 c2, F32 c3, F32 ddx0, F32 ddx1, F32 ddx2,
        F32 ddy0, F32 ddy1, F32 ddy2, F32 clamp
    ) Writes { WriteSamplerFeedbackGrad 177 [5] }

    "isHelperLane".* T () ReadOnly { IsHelperLane 221 [6] }
    "waveIsFirstLane" I1 () Writes { WaveIsFirstLane 110 }
    "waveGetLaneIndex" I32 () ReadOnly { WaveGetLaneIndex 111 }
    "waveGetLaneCount" I32 () ReadNone { WaveGetLaneCount 112 }
    "waveAnyTrue" I1 (I1 cond) Writes { WaveAnyTrue 113 }
    "waveAllTrue" I1 (I1 cond) Writes { WaveAllTrue 114 }
    "waveActiveAllEqual".* I1 (T value) Writes { WaveActiveAllEqual 115 }
    "waveActiveBallot" Ballot (I1 cond) Writes { WaveActiveBallot 116 }
    "waveReadLaneAt".* T (T value, I32 lane) Writes { WaveReadLaneAt 117 }
    "waveReadLaneFirst".* T (T value) Writes { WaveReadLaneFirst 118 }
    "waveActiveOp".* T (T value, I8 op, I8 sop) Writes { WaveActiveOp 119 }
    "waveActiveBit".* T (T value, I8 op) Writes { WaveActiveBit 120 }
    "wavePrefixOp".* T (T value, I8 op, I8 sop) Writes { WavePrefixOp 121 }
    "waveAllOp" I32 (I1 value) Writes { WaveAllBitCount 135 }
    "wavePrefixOp" I32 (I1 value) Writes { WavePrefixBitCount 136 }
    "waveMatch".* Ballot (T value) Writes { WaveMatch 165 [5] }
    "waveMultiPrefixOp".* T (T value, I32 mask0, I32 mask1, I32 mask2, I32 mask3, I8 op, I8 sop) Writes { WaveMultiPrefixOp 166 [5] }
    "waveMultiPrefixBitCount" I32 (I1 value, I32 mask0, I32 mask1, I32 mask2, I32 mask3) Writes { WaveMultiPrefixBitCount 167 [5] }
    "quadReadLaneAt".* T (T value, I32 quadLane) Writes { QuadReadLaneAt 122 }
    "quadOp".* T (T value, I8 op) Writes { QuadOp 123 }
    "quadVote".* I1 (I1 cond, I8 op) Writes { QuadVote 222 [7] }
}
