//! The table of opcodes. A row is
//!
//! ```text
//! Opcode "text" (operands) -> result {payload} [properties] rank cost needs;
//! ```
//!
//! and a list in brackets in its comment names the operands.

use hlslc_target::Features;

use super::columns::{Class, FETCH_COST as FETCH, Field, Operands, Properties, opcodes};
use crate::types::Type;

opcodes! {
    /// Stands for something that exists already.
    Name(NameOp) {
        Constant     "constant"      () -> Scalar      {Bits}             [IN_PLACE] 0 0;
        Undefined    "undefined"     () -> Any         {Serial Poison}    [IN_PLACE] 0 0;
        /// An unsigned constant that would read as negative if integers were turned into floats by their bits.
        LargeInteger "large_integer" () -> Int         {Bits}             []         0 1 FLOAT_LOGIC;
        /// (array index)
        Object       "object"        (Int) -> Object   {Resource}         [IN_PLACE] 0 0;
        /// A `groupshared` variable.
        Shared       "shared"        () -> Object      {Shared}           [IN_PLACE] 0 0 MEMORY;
        /// All of the device's memory, read as a type. An element is named by its 64-bit address.
        DeviceMemory "device_memory" () -> Object      {Layout Alignment} [IN_PLACE] 0 0 WIDTHS;
        /// A result of 64 bits is this component and the next.
        Extract      "extract"       (Tuple) -> Number {Component}        [IN_PLACE] 0 0;
    }
    /// Passes bits on unchanged.
    Move(MoveOp) {
        /// (low, high). A constant of 64 bits is one of these too.
        Join       "join"        (Int, Int) -> Wide      {} [FOLDS IN_PLACE] 0 0 DOUBLES;
        LowWord    "low_word"    (Wide) -> Int           {} [FOLDS IN_PLACE] 0 0 DOUBLES;
        HighWord   "high_word"   (Wide) -> Int           {} [FOLDS IN_PLACE] 0 0 DOUBLES;
        /// Between integer and float, or from bool to the integers 0 and -1.
        Bitcast    "bitcast"     (Any) -> Recast         {} [FOLDS IN_PLACE] 0 0 INTEGERS;
        /// Marks the root of a `precise` computation.
        Precise    "precise"     (Any) -> Any            {} [FOLDS IN_PLACE] 0 0 UNOPTIMISED;
        /// Marks an index as `NonUniformResourceIndex` does.
        NonUniform "non_uniform" (Any) -> Any            {} [FOLDS IN_PLACE] 0 0 INTEGERS;
        Select     "select"      (Bool, Any, Any) -> Any {} [FOLDS]          0 1 FULL_MATH;
    }
    /// Arithmetic on integers and bools. A shift count is taken modulo the width.
    Integer(IntegerOp) {
        Not          "not"           (Logic) -> Logic              {} [FOLDS]          0 1;
        INeg         "ineg"          (Integer) -> Integer          {} [FOLDS]          0 1 INTEGERS;
        And          "and"           (Logic, Logic) -> Logic       {} [FOLDS COMMUTES] 0 1 INTEGERS;
        Or           "or"            (Logic, Logic) -> Logic       {} [FOLDS COMMUTES] 0 1;
        Xor          "xor"           (Logic, Logic) -> Logic       {} [FOLDS COMMUTES] 0 1 INTEGERS;
        IAdd         "iadd"          (Integer, Integer) -> Integer {} [FOLDS COMMUTES] 0 1;
        IMul         "imul"          (Integer, Integer) -> Integer {} [FOLDS COMMUTES] 1 1 INTEGERS;
        Shl          "shl"           (Integer, Integer) -> Integer {} [FOLDS]          2 1 INTEGERS;
        UShr         "ushr"          (Integer, Integer) -> Integer {} [FOLDS]          0 1 INTEGERS;
        IShr         "ishr"          (Integer, Integer) -> Integer {} [FOLDS]          1 1 INTEGERS;
        UDiv         "udiv"          (Integer, Integer) -> Integer {} [FOLDS]          1 1 INTEGERS;
        URem         "urem"          (Integer, Integer) -> Integer {} [FOLDS]          1 1 INTEGERS;
        /// Rounds towards zero. As with `UDiv` and `URem`, a divisor of 0 gives all ones.
        IDiv         "idiv"          (Integer, Integer) -> Integer {} [FOLDS]          2 1 LIBRARY;
        /// It has the sign of the dividend.
        IRem         "irem"          (Integer, Integer) -> Integer {} [FOLDS]          2 1 LIBRARY;
        UMulHigh     "umul_high"     (Int, Int) -> Int             {} [FOLDS]          0 1 INTEGERS;
        IMulHigh     "imul_high"     (Int, Int) -> Int             {} [FOLDS]          0 1 INTEGERS;
        UMin         "umin"          (Integer, Integer) -> Integer {} [FOLDS COMMUTES] 0 1 INTEGERS;
        UMax         "umax"          (Integer, Integer) -> Integer {} [FOLDS COMMUTES] 0 1 INTEGERS;
        IMin         "imin"          (Integer, Integer) -> Integer {} [FOLDS COMMUTES] 0 1;
        IMax         "imax"          (Integer, Integer) -> Integer {} [FOLDS COMMUTES] 0 1 INTEGERS;
        CountBits    "count_bits"    (Int) -> Int                  {} [FOLDS]          0 1 INTEGERS;
        ReverseBits  "reverse_bits"  (Int) -> Int                  {} [FOLDS]          0 1 INTEGERS;
        /// Counts down from the top bit, as Direct3D's instruction does and HLSL's function does not.
        ULeadingBit  "uleading_bit"  (Int) -> Int                  {} [FOLDS]          0 1 INTEGERS;
        ILeadingBit  "ileading_bit"  (Int) -> Int                  {} [FOLDS]          0 1 INTEGERS;
        TrailingBit  "trailing_bit"  (Int) -> Int                  {} [FOLDS]          0 1 INTEGERS;
        /// (width, offset, source)
        UExtractBits "uextract_bits" (Int, Int, Int) -> Int        {} [FOLDS]          0 1 INTEGERS;
        IExtractBits "iextract_bits" (Int, Int, Int) -> Int        {} [FOLDS]          0 1 INTEGERS;
        /// (width, offset, field, base)
        InsertBits   "insert_bits"   (Int, Int, Int, Int) -> Int   {} [FOLDS]          0 1 INTEGERS;
        /// (reference, source, sum)
        Msad         "msad"          (Int, Int, Int) -> Int        {} [FOLDS]          0 1 INTEGERS;
        /// The sum of the products of four pairs of bytes.
        UDotBytes    "udot_bytes"    (Int, Int) -> Int             {} [FOLDS COMMUTES] 0 1 LIBRARY;
        IDotBytes    "idot_bytes"    (Int, Int) -> Int             {} [FOLDS COMMUTES] 0 1 LIBRARY;
        IEq          "ieq"           (Integer, Integer) -> Bool    {} [FOLDS COMMUTES] 0 1;
        INe          "ine"           (Integer, Integer) -> Bool    {} [FOLDS COMMUTES] 0 1;
        ULt          "ult"           (Integer, Integer) -> Bool    {} [FOLDS]          0 1 INTEGERS;
        UGe          "uge"           (Integer, Integer) -> Bool    {} [FOLDS]          0 1 INTEGERS;
        ILt          "ilt"           (Integer, Integer) -> Bool    {} [FOLDS]          0 1 INTEGERS;
        IGe          "ige"           (Integer, Integer) -> Bool    {} [FOLDS]          0 1 INTEGERS;
    }
    /// Arithmetic on floats.
    Float(FloatOp) {
        FNeg         "fneg"           (Real) -> Real                 {} [FOLDS]          0 0;
        FAbs         "fabs"           (Real) -> Real                 {} [FOLDS]          0 0;
        Saturate     "saturate"       (Real) -> Real                 {} [FOLDS]          0 0;
        FAdd         "fadd"           (Real, Real) -> Real           {} [FOLDS COMMUTES] 0 1;
        FMul         "fmul"           (Real, Real) -> Real           {} [FOLDS COMMUTES] 0 1;
        Rcp          "rcp"            (Real) -> Real                 {} [FOLDS]          0 1;
        FDiv         "fdiv"           (Real, Real) -> Real           {} [FOLDS]          1 1  FULL_MATH;
        /// It has the sign of the dividend.
        FRem         "frem"           (Real, Real) -> Real           {} [FOLDS]          0 4  LIBRARY;
        FMin         "fmin"           (Real, Real) -> Real           {} [FOLDS COMMUTES] 0 1;
        FMax         "fmax"           (Real, Real) -> Real           {} [FOLDS COMMUTES] 0 1;
        /// One rounding on doubles. On floats, whatever the hardware's `mad` does, even when `precise`.
        Fma          "fma"            (Real, Real, Real) -> Real     {} [FOLDS COMMUTES] 0 1;
        /// (a0, a1, .., b0, b1, ..), two to four of each.
        Dot          "dot"            [Short] -> Short               {} [FOLDS]          0 1;
        Sqrt         "sqrt"           (Short) -> Short               {} [FOLDS]          0 1  FULL_MATH;
        Rsq          "rsq"            (Short) -> Short               {} [FOLDS]          0 1;
        Exp2         "exp2"           (Short) -> Short               {} [FOLDS]          0 1;
        Log2         "log2"           (Short) -> Short               {} [FOLDS]          0 1;
        Sin          "sin"            (Short) -> Short               {} [FOLDS]          0 1;
        Cos          "cos"            (Short) -> Short               {} [FOLDS]          0 1;
        Tan          "tan"            (Short) -> Short               {} [FOLDS]          0 3  LIBRARY;
        Asin         "asin"           (Short) -> Short               {} [FOLDS]          0 8  LIBRARY;
        Acos         "acos"           (Short) -> Short               {} [FOLDS]          0 8  LIBRARY;
        Atan         "atan"           (Short) -> Short               {} [FOLDS]          0 12 LIBRARY;
        /// (y, x)
        Atan2        "atan2"          (Short, Short) -> Short        {} [FOLDS]          0 16 LIBRARY;
        Sinh         "sinh"           (Short) -> Short               {} [FOLDS]          0 6  LIBRARY;
        Cosh         "cosh"           (Short) -> Short               {} [FOLDS]          0 6  LIBRARY;
        Tanh         "tanh"           (Short) -> Short               {} [FOLDS]          0 6  LIBRARY;
        Frac         "frac"           (Short) -> Short               {} [FOLDS]          0 1;
        Floor        "floor"          (Short) -> Short               {} [FOLDS]          0 1  FULL_MATH;
        Ceil         "ceil"           (Short) -> Short               {} [FOLDS]          0 1  FULL_MATH;
        Round        "round"          (Short) -> Short               {} [FOLDS]          0 1  FULL_MATH;
        Trunc        "trunc"          (Short) -> Short               {} [FOLDS]          0 1  FULL_MATH;
        FEq          "feq"            (Real, Real) -> Bool           {} [FOLDS COMMUTES] 0 1;
        FNe          "fne"            (Real, Real) -> Bool           {} [FOLDS COMMUTES] 0 1;
        FLt          "flt"            (Real, Real) -> Bool           {} [FOLDS]          0 1;
        FGe          "fge"            (Real, Real) -> Bool           {} [FOLDS]          0 1;
        /// 1 if the first operand is less than the second, and else 0.
        SetLess      "set_less"       (Float, Float) -> Float        {} [FOLDS]          0 1  FLOAT_LOGIC;
        SetAtLeast   "set_at_least"   (Float, Float) -> Float        {} [FOLDS]          0 1  FLOAT_LOGIC;
        /// (tested, if it is at least 0, if not)
        SelectBySign "select_by_sign" (Float, Float, Float) -> Float {} [FOLDS]          0 1  FLOAT_LOGIC;
    }
    /// The same number in another type.
    Convert(ConvertOp) {
        FToI     "ftoi"     (Real) -> Whole      {} [FOLDS] 0 1;
        FToU     "ftou"     (Real) -> Whole      {} [FOLDS] 0 1 INTEGERS;
        IToF     "itof"     (Whole) -> Real      {} [FOLDS] 0 1 INTEGERS;
        UToF     "utof"     (Whole) -> Real      {} [FOLDS] 0 1 INTEGERS;
        /// Rounds to the nearest.
        FConvert "fconvert" (Real) -> Resized    {} [FOLDS] 0 1 DOUBLES;
        /// Drops the high bits, or adds zeros.
        UConvert "uconvert" (Integer) -> Resized {} [FOLDS] 0 1 WIDTHS;
        /// Drops the high bits, or adds copies of the sign.
        IConvert "iconvert" (Integer) -> Resized {} [FOLDS] 1 1 WIDTHS;
        F32ToF16 "f32tof16" (Float) -> Int       {} [FOLDS] 0 1 INTEGERS;
        F16ToF32 "f16tof32" (Int) -> Float       {} [FOLDS] 0 1 INTEGERS;
    }
    /// Asks what only the running device knows.
    Device(DeviceOp) {
        /// (status)
        IsMapped         "is_mapped"         (Word) -> Bool               {}     []     0 1 MEMORY;
        /// (count). Whether the loop around it has run that many trips.
        Counted          "counted"           (Int) -> Bool                {}     []     0 1 FLOAT_LOGIC;
        /// (input)
        EvaluateCentroid "evaluate_centroid" (Number) -> Number           {}     []     0 1 SYSTEM;
        /// (input, sample index)
        EvaluateSample   "evaluate_sample"   (Number, Int) -> Number      {}     []     0 1 SYSTEM;
        /// (input, x offset, y offset)
        EvaluateSnapped  "evaluate_snapped"  (Number, Int, Int) -> Number {Used} []     0 1 SYSTEM;
        DdxCoarse        "ddx_coarse"        (Float) -> Float             {}     [QUAD] 0 1;
        DdyCoarse        "ddy_coarse"        (Float) -> Float             {}     [QUAD] 0 1;
        DdxFine          "ddx_fine"          (Float) -> Float             {}     [QUAD] 0 1 SYSTEM;
        DdyFine          "ddy_fine"          (Float) -> Float             {}     [QUAD] 0 1 SYSTEM;
    }
    /// Asks about the lanes of the wave. The *active* ones are those that run it together, and no helper lanes.
    Wave(WaveOp) {
        /// It reads, as a shader may go on in another lane once it has called another stage of ray tracing.
        LaneIndex        "lane_index"         () -> Int             {}         [READS]      0 1 WAVES;
        LaneCount        "lane_count"         () -> Int             {}         []           0 1 WAVES;
        IsHelperLane     "is_helper_lane"     () -> Bool            {}         [CONVERGENT] 0 1 WAVES;
        IsFirstLane      "is_first_lane"      () -> Bool            {}         [CONVERGENT] 0 1 WAVES;
        WaveAny          "wave_any"           (Bool) -> Bool        {}         [CONVERGENT] 0 1 WAVES;
        WaveAll          "wave_all"           (Bool) -> Bool        {}         [CONVERGENT] 0 1 WAVES;
        WaveAllEqual     "wave_all_equal"     (Scalar) -> Bool      {}         [CONVERGENT] 0 1 WAVES;
        /// Four words, with a bit for each active lane in which the operand holds.
        WaveBallot       "wave_ballot"        (Bool) -> Tuple       {}         [CONVERGENT] 0 1 WAVES;
        /// The same for the lanes whose operand equals this one's.
        WaveMatch        "wave_match"         (Number) -> Tuple     {}         [CONVERGENT] 0 4 WAVES;
        WaveCount        "wave_count"         (Bool) -> Int         {}         [CONVERGENT] 0 2 WAVES;
        /// A prefix is the active lanes before this one.
        WavePrefixCount  "wave_prefix_count"  (Bool) -> Int         {}         [CONVERGENT] 0 2 WAVES;
        WaveReduce       "wave_reduce"        (Any) -> Any          {Combiner} [CONVERGENT] 0 4 WAVES;
        WavePrefix       "wave_prefix"        (Any) -> Any          {Combiner} [CONVERGENT] 0 4 WAVES;
        /// (value, the four words of a ballot that has the lanes which count)
        WaveMaskedPrefix "wave_masked_prefix" (Any, Int, Int, Int, Int) -> Any {Combiner} [CONVERGENT] 0 4 WAVES;
        WaveReadFirst    "wave_read_first"    (Any) -> Any          {}         [CONVERGENT] 0 1 WAVES;
        /// (value, lane)
        WaveRead         "wave_read"          (Any, Int) -> Any     {}         [CONVERGENT] 0 1 WAVES;
        /// (value, lane of the quad). Helper lanes take part in this and the next three.
        QuadRead         "quad_read"          (Any, Int) -> Any     {}         [CONVERGENT] 0 1 WAVES;
        /// (value, the constant bits in which the other lane's index differs)
        QuadSwap         "quad_swap"          (Any, Int) -> Any     {}         [CONVERGENT] 0 1 WAVES;
        QuadAny          "quad_any"           (Bool) -> Bool        {}         [CONVERGENT] 0 1 WAVES;
        QuadAll          "quad_all"           (Bool) -> Bool        {}         [CONVERGENT] 0 1 WAVES;
    }
    /// Reads one scalar of a register or of memory.
    Load(LoadOp) {
        /// (vertex, row). The row counts on from the varying.
        Input        "input"         (Int, Int) -> Number           {Varying}         [IN_PLACE] 0 0;
        /// (constant buffer, row). Each row adds 16 bytes.
        Uniform      "uniform"       (Object, Int) -> Number        {Offset}          [IN_PLACE] 0 0;
        /// (row), of an array with constant contents.
        LoadTable    "load_table"    (Int) -> Cell                  {Array Column}    []         0 1;
        /// (row)
        LoadArray    "load_array"    (Int) -> Cell                  {Array Column}    [READS]    0 FETCH MEMORY;
        /// (object, element, byte offset)
        LoadBuffer   "load_buffer"   (Object, Int, Int) -> Number   {Offset}          []         0 FETCH MEMORY;
        /// `LoadBuffer` for a view, for shared memory or for the device's.
        LoadMemory   "load_memory"   (Object, Whole, Int) -> Number {Offset}          [READS]    0 FETCH MEMORY;
        /// The residency of what `LoadBuffer` or `LoadMemory` reads with these operands.
        BufferStatus "buffer_status" (Object, Int, Int) -> Word     {Offset}          []         0 1     MEMORY;
        /// (array index). It counts as a read so that it stays inside the call that it belongs to.
        Instance     "instance"      (Int) -> Int                   {Pointer Binding} [READS]    0 1     SYSTEM;
    }
    /// Reads a texture or a typed view.
    Fetch(FetchOp) {
        /// With a level, the coordinates are divided by it.
        Sample                 "sample"                    Access -> Tuple {Shape}         [QUAD]  0 FETCH;
        /// The level is the bias. With a reference, this and the next two compare.
        SampleBias             "sample_bias"               Access -> Tuple {Shape}         [QUAD]  0 FETCH;
        SampleLevel            "sample_level"              Access -> Tuple {Shape}         []      0 FETCH;
        SampleGradient         "sample_gradient"           Access -> Tuple {Shape}         []      0 FETCH;
        SampleCompare          "sample_compare"            Access -> Tuple {Shape}         [QUAD]  0 FETCH;
        SampleCompareLevelZero "sample_compare_level_zero" Access -> Tuple {Shape}         []      0 FETCH;
        /// With a reference it compares. The offsets need not be constants.
        Gather                 "gather"                    Access -> Tuple {Shape Channel} []      0 FETCH MEMORY;
        /// The clamped and the unclamped level of detail.
        LevelOfDetail          "level_of_detail"           Access -> Tuple {Shape}         [QUAD]  0 FETCH SYSTEM;
        /// A texel of a read-only texture or buffer. The level is the mip level or the sample. For a computed row of a
        /// texture buffer it only tells which variable is read: it is the row if every index is 0.
        Load                   "load"                      Access -> Tuple {Shape}         []      0 FETCH MEMORY;
        /// A texel of a typed view. Here and in `Store` and `Atomic`, a level is the sample.
        LoadView               "load_view"                 Access -> Tuple {Shape}         [READS] 0 FETCH MEMORY;
    }
    /// Measures a resource, or with no resource the render target.
    Query(QueryOp) {
        /// Integers: width, height, depth or layers, and mip levels. The level is the mip level to measure.
        Size           "size"            Access -> Tuple {Shape} [] 0 FETCH MEMORY;
        /// `Size` as floats.
        FloatSize      "float_size"      Access -> Tuple {Shape} [] 0 FETCH MEMORY;
        /// The elements of a buffer, or the bytes of a raw one.
        BufferSize     "buffer_size"     Access -> Int   {Shape} [] 0 FETCH MEMORY;
        /// The bytes between the elements of a structured buffer, where the back end lays it out.
        BufferStride   "buffer_stride"   Access -> Int   {Shape} [] 0 FETCH MEMORY;
        SampleCount    "sample_count"    Access -> Word  {Shape} [] 0 FETCH MEMORY;
        /// The level is the sample.
        SamplePosition "sample_position" Access -> Tuple {Shape} [] 0 FETCH MEMORY;
    }
    /// Has a side effect.
    Write(WriteOp) {
        /// A texel of a typed view.
        Store            "store"             Access -> Void        {Shape}        [WRITES CLOBBERS] 0 FETCH MEMORY;
        /// Gives the old value. The coordinates are a texel's, a byte offset, or an element and a byte offset. The data
        /// is the operand, after the comparand if there is one. In a buffer that the back end lays out, the level tells
        /// which member is meant: it is the offset if every index is 0. All are integers, but where floats are compared.
        Atomic           "atomic"            Access -> Number      {Shape Atomic} [WRITES CLOBBERS] 0 FETCH MEMORY;
        /// Gives the view's old count.
        IncrementCounter "increment_counter" (Object) -> Int       {}             [WRITES CLOBBERS] 0 1     MEMORY;
        /// Gives the view's new count.
        DecrementCounter "decrement_counter" (Object) -> Int       {}             [WRITES CLOBBERS] 0 1     MEMORY;
        /// (row, value)
        StoreArray       "store_array"       (Int, Cell) -> Void   {Array Column} [WRITES CLOBBERS] 0 1     MEMORY;
        /// (object, element, byte offset, value)
        StoreMemory      "store_memory"      (Object, Whole, Int, Number) -> Void {Offset} [WRITES CLOBBERS] 0 1 MEMORY;
        Barrier          "barrier"           () -> Void            {Barrier}      [WRITES CLOBBERS] 0 1     SYSTEM;
        /// (row, value)
        Output           "output"            (Int, Number) -> Void {Varying}      [WRITES]          0 1;
        Discard          "discard"           (Bool) -> Void        {}             [WRITES]          0 1;
        /// Outputs are undefined afterwards.
        Emit             "emit"              () -> Void            {Stream}       [WRITES]          0 1     SYSTEM;
        Cut              "cut"               () -> Void            {Stream}       [WRITES]          0 1     SYSTEM;
        Message          "message"           [Scalar] -> Void      {Message}      [WRITES]          0 1     SYSTEM;
        /// Ends the draw, on a device that is being debugged.
        Abort            "abort"             () -> Void            {}             [WRITES]          0 1     SYSTEM;
        /// (scope, as SPIR-V numbers them). A time, which keeps its place among the effects.
        Clock            "clock"             (Int) -> Int64        {}             [WRITES]          0 1     WIDTHS;
        /// (map, texture, sampler, coordinates, then what the sample takes of a level, gradients and a clamp)
        Feedback         "feedback"          [Passed] -> Void      {Sampling}     [WRITES]          0 FETCH RAYS;
    }
    /// Passes values between the functions of libraries, or the stages of ray tracing. Scalars are named by their
    /// [places](hlslc_interface::Routine).
    Link(LinkOp) {
        /// What the caller has passed. All that are read are read before the first `Answer`.
        Argument   "argument"    () -> Scalar       {Place}     []                0 0     RAYS;
        /// Gives the caller a scalar. An `inout` one that gets none keeps its value.
        Answer     "answer"      (Scalar) -> Void   {Place}     [WRITES]          0 1     RAYS;
        /// (every scalar of the parameters). Those of an `out` one are undefined.
        Call       "call"        [Scalar] -> Tuple  {Import}    [WRITES CLOBBERS] 0 FETCH RAYS;
        /// (scene, flags, mask, hit group offset, hit group stride, miss shader, origin xyz, least t, direction xyz,
        /// greatest t, the payload's scalars)
        TraceRay   "trace_ray"   [Passed] -> Tuple  {Layout}    [WRITES CLOBBERS] 0 FETCH RAYS;
        /// (shader, the payload's scalars)
        CallShader "call_shader" [Scalar] -> Tuple  {Layout}    [WRITES CLOBBERS] 0 FETCH RAYS;
        /// A scalar that one of those three has given back. It comes before any other effect.
        Returned   "returned"    (Tuple) -> Scalar  {Place}     []                0 0     RAYS;
        /// (t, kind, the attributes' scalars). Whether the hit is accepted.
        ReportHit  "report_hit"  [Scalar] -> Bool   {Layout}    [WRITES CLOBBERS] 0 FETCH RAYS;
        /// This and the next end the shader, so a `return` follows.
        IgnoreHit  "ignore_hit"  () -> Void         {}          [WRITES]          0 1     RAYS;
        AcceptHit  "accept_hit"  () -> Void         {}          [WRITES]          0 1     RAYS;
        /// It reads, as a hit that is accepted shortens the ray.
        RayValue   "ray_value"   () -> Word         {Ray Place} [READS]           0 1     RAYS;
    }
    /// What a group of a mesh or an amplification shader puts out.
    Mesh(MeshOp) {
        /// (vertices, primitives)
        MeshCounts   "mesh_counts"   (Int, Int) -> Void              {}        [WRITES] 0 1 WAVES;
        /// (row, vertex or primitive, value)
        MeshOutput   "mesh_output"   (Int, Int, Number) -> Void      {Varying} [WRITES] 0 1 WAVES;
        /// (primitive, its three vertices). Only the used ones are written.
        MeshIndices  "mesh_indices"  (Int, Int, Int, Int) -> Void    {Used}    [WRITES] 0 1 WAVES;
        /// (groups in x, y and z, [payload](crate::Payload)). It waits for every thread, and the first one counts.
        DispatchMesh "dispatch_mesh" (Int, Int, Int, Object) -> Void {}        [WRITES] 0 1 WAVES;
    }
    /// Traces a ray step by step. A query is named by an integer, with which nothing is computed.
    Search(SearchOp) {
        /// (a constant that no other query has). The bits are flags for all of its rays.
        NewQuery    "new_query"    (Int) -> Int       {Bits}        []                0 1     RAYS;
        /// (query, scene, flags, mask, origin xyz, least t, direction xyz, greatest t)
        StartSearch "start_search" [Passed] -> Void   {}            [WRITES CLOBBERS] 0 FETCH RAYS;
        /// (query). Whether there is another candidate.
        Proceed     "proceed"      (Int) -> Bool      {}            [WRITES CLOBBERS] 0 FETCH RAYS;
        EndSearch   "end_search"   (Int) -> Void      {}            [WRITES CLOBBERS] 0 1     RAYS;
        /// (query). The candidate is a triangle.
        Commit      "commit"       (Int) -> Void      {}            [WRITES CLOBBERS] 0 1     RAYS;
        /// (query, t). The candidate is procedural.
        CommitAt    "commit_at"    (Int, Float) -> Void {}          [WRITES CLOBBERS] 0 1     RAYS;
        /// (query, a constant: 1 for the committed hit, and else 0)
        QueryValue  "query_value"  (Int, Int) -> Cell {Asked Place} [READS]           0 FETCH RAYS;
    }
    /// Gives a function its structure. A `Void` operand is the opening marker of a construct.
    Control(ControlOp) {
        If       "if"       (Bool) -> Void {Next Hint}    [CONTROL OPENS] 0 1;
        Else     "else"     () -> Void     {Next}         [CONTROL]       0 0;
        /// One of its cases is the default.
        Switch   "switch"   (Int) -> Void  {Next Hint}    [CONTROL OPENS] 0 1 INTEGERS;
        /// (constants)
        Case     "case"     [Int] -> Void  {Next Default} [CONTROL]       0 1 INTEGERS;
        Loop     "loop"     () -> Void     {Next Hint}    [CONTROL OPENS] 0 1;
        Scope    "scope"    () -> Void     {Next}         [CONTROL OPENS] 0 1 UNOPTIMISED;
        End      "end"      (Void) -> Void {Exits}        [CONTROL]       0 1;
        Exit     "exit"     (Void) -> Void {Edge}         [CONTROL JUMPS] 0 0;
        Continue "continue" (Void) -> Void {Edge}         [CONTROL JUMPS] 0 1;
        Return   "return"   () -> Void     {}             [CONTROL JUMPS] 0 1;
        /// The phi of a loop's header: its first value, then one for each `continue`.
        Param    "param"    [Any] -> Any   {Vector}       [CONTROL]       0 1;
        /// Follows an `end`, and has one operand for each `exit`.
        Phi      "phi"      [Any] -> Any   {Vector}       [CONTROL]       0 1;
        /// What is left of a scope that was not needed.
        Nop      "nop"      () -> Void     {}             [CONTROL]       0 1;
    }
}

macro_rules! predicates {
    ($($name:ident: $property:ident,)*) => {$(
        #[doc = concat!("Whether its row has `", stringify!($property), "`.")]
        #[inline]
        pub const fn $name(self) -> bool {
            self.has(Properties::$property)
        }
    )*};
}

impl Op {
    /// How many operands of a `TraceRay` come before the payload.
    pub const TRACE_OPERANDS: usize = 14;

    predicates! {
        is_arithmetic: FOLDS,
        is_commutative: COMMUTES,
        is_read_in_place: IN_PLACE,
        is_gradient: QUAD,
        is_convergent: CONVERGENT,
        reads: READS,
        writes: WRITES,
        clobbers: CLOBBERS,
        is_control: CONTROL,
        opens_construct: OPENS,
        is_jump: JUMPS,
    }

    /// Whether it gives the same result wherever its operands are visible, and does nothing else.
    #[inline]
    pub const fn is_pure(self) -> bool {
        const OF_LANES: Properties = Properties::QUAD.union(Properties::CONVERGENT);
        !self.has(OF_LANES.union(Properties::READS).union(Properties::WRITES).union(Properties::CONTROL))
    }

    /// Whether it needs the other lanes of its quad, helper lanes too.
    pub const fn reads_quad(self) -> bool {
        self.is_gradient() || matches!(self, Self::QuadRead | Self::QuadSwap | Self::QuadAny | Self::QuadAll)
    }

    #[inline]
    pub const fn is_comparison(self) -> bool {
        self.is_arithmetic() && matches!(self.result(), Class::Only(Type::Bool))
    }

    /// Whether the operands are an [`Access`](crate::Access).
    #[inline]
    pub const fn is_access(self) -> bool {
        matches!(self.operands(), Operands::Access)
    }
}
