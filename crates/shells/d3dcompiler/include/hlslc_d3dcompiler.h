/* The interface of d3dcompiler_47.dll, as libhlslc_d3dcompiler has it, for C and C++ on any system.
 *
 * Names and layouts are Microsoft's, so do not include this beside <d3dcompiler.h>. On Windows either will do.
 * Call a method as blob->lpVtbl->GetBufferSize(blob). A path is UTF-16. */
#ifndef HLSLC_D3DCOMPILER_H
#define HLSLC_D3DCOMPILER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(_WIN32)
#define HLSLC_CALL __stdcall
#elif defined(__x86_64__)
#define HLSLC_CALL __attribute__((ms_abi))
#else
#define HLSLC_CALL
#endif

/* An HRESULT: a failure is negative. */
typedef int32_t hlslc_status;

typedef struct hlslc_guid {
    uint32_t first;
    uint16_t second, third;
    uint8_t rest[8];
} hlslc_guid;

#define HLSLC_IID_D3D11_REFLECTION {0x8d536ca1, 0x0cca, 0x4956, {0xa8, 0x37, 0x78, 0x69, 0x63, 0x75, 0x55, 0x84}}
#define HLSLC_IID_D3D12_REFLECTION {0x5a58797d, 0xa72c, 0x478d, {0x8b, 0xa2, 0xef, 0xc6, 0xb0, 0xef, 0xe8, 0x8e}}

/* Blobs. One that holds text ends in a NUL, which its size counts. */

typedef struct ID3DBlob ID3DBlob;
struct ID3DBlobVtbl {
    hlslc_status (HLSLC_CALL *QueryInterface)(ID3DBlob *, const hlslc_guid *, void **);
    uint32_t (HLSLC_CALL *AddRef)(ID3DBlob *);
    uint32_t (HLSLC_CALL *Release)(ID3DBlob *);
    void *(HLSLC_CALL *GetBufferPointer)(ID3DBlob *);
    size_t (HLSLC_CALL *GetBufferSize)(ID3DBlob *);
};
struct ID3DBlob { const struct ID3DBlobVtbl *lpVtbl; };

hlslc_status HLSLC_CALL D3DCreateBlob(size_t size, ID3DBlob **blob);
hlslc_status HLSLC_CALL D3DReadFileToBlob(const uint16_t *path, ID3DBlob **contents);
hlslc_status HLSLC_CALL D3DWriteBlobToFile(ID3DBlob *blob, const uint16_t *path, int overwrite);

/* Compiling. `messages` is set to null when there is nothing to say, and to a blob on every failure. */

typedef struct D3D_SHADER_MACRO { const char *Name, *Definition; } D3D_SHADER_MACRO;

enum { D3D_INCLUDE_LOCAL, D3D_INCLUDE_SYSTEM };

typedef struct ID3DInclude ID3DInclude;
struct ID3DIncludeVtbl {
    hlslc_status (HLSLC_CALL *Open)(ID3DInclude *, uint32_t kind, const char *name, const void *parent,
                                    const void **data, uint32_t *size);
    hlslc_status (HLSLC_CALL *Close)(ID3DInclude *, const void *data);
};
struct ID3DInclude { const struct ID3DIncludeVtbl *lpVtbl; };

#define D3D_COMPILE_STANDARD_FILE_INCLUDE ((ID3DInclude *)(uintptr_t)1)

enum {
    D3DCOMPILE_DEBUG = 0x1,
    D3DCOMPILE_SKIP_VALIDATION = 0x2,
    D3DCOMPILE_SKIP_OPTIMIZATION = 0x4,
    D3DCOMPILE_PACK_MATRIX_ROW_MAJOR = 0x8,
    D3DCOMPILE_PACK_MATRIX_COLUMN_MAJOR = 0x10,
    D3DCOMPILE_PARTIAL_PRECISION = 0x20,
    D3DCOMPILE_NO_PRESHADER = 0x100,
    D3DCOMPILE_AVOID_FLOW_CONTROL = 0x200,
    D3DCOMPILE_PREFER_FLOW_CONTROL = 0x400,
    D3DCOMPILE_ENABLE_STRICTNESS = 0x800,
    D3DCOMPILE_ENABLE_BACKWARDS_COMPATIBILITY = 0x1000,
    D3DCOMPILE_IEEE_STRICTNESS = 0x2000,
    D3DCOMPILE_OPTIMIZATION_LEVEL0 = 0x4000,
    D3DCOMPILE_OPTIMIZATION_LEVEL1 = 0,
    D3DCOMPILE_OPTIMIZATION_LEVEL2 = 0xc000,
    D3DCOMPILE_OPTIMIZATION_LEVEL3 = 0x8000,
    D3DCOMPILE_WARNINGS_ARE_ERRORS = 0x40000,
    D3DCOMPILE_RESOURCES_MAY_ALIAS = 0x80000,
    D3DCOMPILE_ENABLE_UNBOUNDED_DESCRIPTOR_TABLES = 0x100000,
    D3DCOMPILE_ALL_RESOURCES_BOUND = 0x200000,

    /* For flags2. */
    D3DCOMPILE_EFFECT_CHILD_EFFECT = 0x1,
    D3DCOMPILE_EFFECT_ALLOW_SLOW_OPS = 0x2,
    D3DCOMPILE_FLAGS2_FORCE_ROOT_SIGNATURE_1_0 = 0x10,
    D3DCOMPILE_FLAGS2_FORCE_ROOT_SIGNATURE_1_1 = 0x20
};

hlslc_status HLSLC_CALL D3DCompile(const void *source, size_t size, const char *name, const D3D_SHADER_MACRO *defines,
                                   ID3DInclude *include, const char *entry_point, const char *target, uint32_t flags1,
                                   uint32_t flags2, ID3DBlob **code, ID3DBlob **messages);
/* The secondary data is a compiled shader, whose UAVs are declared in this one too. The other flags need the first. */
enum {
    D3DCOMPILE_SECDATA_MERGE_UAV_SLOTS = 0x1,
    D3DCOMPILE_SECDATA_PRESERVE_TEMPLATE_SLOTS = 0x2,
    D3DCOMPILE_SECDATA_REQUIRE_TEMPLATE_MATCH = 0x4
};
hlslc_status HLSLC_CALL D3DCompile2(const void *source, size_t size, const char *name, const D3D_SHADER_MACRO *defines,
                                    ID3DInclude *include, const char *entry_point, const char *target, uint32_t flags1,
                                    uint32_t flags2, uint32_t secondary_flags, const void *secondary,
                                    size_t secondary_size, ID3DBlob **code, ID3DBlob **messages);
hlslc_status HLSLC_CALL D3DCompileFromFile(const uint16_t *path, const D3D_SHADER_MACRO *defines, ID3DInclude *include,
                                           const char *entry_point, const char *target, uint32_t flags1,
                                           uint32_t flags2, ID3DBlob **code, ID3DBlob **messages);
hlslc_status HLSLC_CALL D3DPreprocess(const void *source, size_t size, const char *name,
                                      const D3D_SHADER_MACRO *defines, ID3DInclude *include, ID3DBlob **text,
                                      ID3DBlob **messages);
/* The assembly language of shader models 1 to 3. The flags are ignored. */
hlslc_status HLSLC_CALL D3DAssemble(const void *source, size_t size, const char *name, const D3D_SHADER_MACRO *defines,
                                    ID3DInclude *include, uint32_t flags, ID3DBlob **code, ID3DBlob **messages);

/* Listing. */

enum {
    D3D_DISASM_ENABLE_COLOR_CODE = 0x1,
    D3D_DISASM_ENABLE_DEFAULT_VALUE_PRINTS = 0x2,
    D3D_DISASM_ENABLE_INSTRUCTION_NUMBERING = 0x4,
    D3D_DISASM_ENABLE_INSTRUCTION_OFFSET = 0x20,
    D3D_DISASM_INSTRUCTION_ONLY = 0x40,
    D3D_DISASM_PRINT_HEX_LITERALS = 0x80
};

hlslc_status HLSLC_CALL D3DDisassemble(const void *code, size_t size, uint32_t flags, const char *comment,
                                       ID3DBlob **listing);
hlslc_status HLSLC_CALL D3DDisassembleRegion(const void *code, size_t size, uint32_t flags, const char *comment,
                                             size_t first_offset, size_t instructions, size_t *end_offset,
                                             ID3DBlob **listing);

/* Parts. */

enum {
    D3D_BLOB_INPUT_SIGNATURE_BLOB,
    D3D_BLOB_OUTPUT_SIGNATURE_BLOB,
    D3D_BLOB_INPUT_AND_OUTPUT_SIGNATURE_BLOB,
    D3D_BLOB_PATCH_CONSTANT_SIGNATURE_BLOB,
    D3D_BLOB_ALL_SIGNATURE_BLOB,
    D3D_BLOB_DEBUG_INFO,
    D3D_BLOB_LEGACY_SHADER,
    D3D_BLOB_XNA_PREPASS_SHADER,
    D3D_BLOB_XNA_SHADER,
    D3D_BLOB_PDB,
    D3D_BLOB_PRIVATE_DATA,
    D3D_BLOB_ROOT_SIGNATURE,
    D3D_BLOB_DEBUG_NAME
};

enum {
    D3DCOMPILER_STRIP_REFLECTION_DATA = 0x1,
    D3DCOMPILER_STRIP_DEBUG_INFO = 0x2,
    D3DCOMPILER_STRIP_TEST_BLOBS = 0x4,
    D3DCOMPILER_STRIP_PRIVATE_DATA = 0x8,
    D3DCOMPILER_STRIP_ROOT_SIGNATURE = 0x10
};

hlslc_status HLSLC_CALL D3DGetBlobPart(const void *code, size_t size, uint32_t part, uint32_t flags, ID3DBlob **result);
hlslc_status HLSLC_CALL D3DSetBlobPart(const void *code, size_t size, uint32_t part, uint32_t flags,
                                       const void *contents, size_t contents_size, ID3DBlob **result);
hlslc_status HLSLC_CALL D3DGetInputSignatureBlob(const void *code, size_t size, ID3DBlob **result);
hlslc_status HLSLC_CALL D3DGetOutputSignatureBlob(const void *code, size_t size, ID3DBlob **result);
hlslc_status HLSLC_CALL D3DGetInputAndOutputSignatureBlob(const void *code, size_t size, ID3DBlob **result);
hlslc_status HLSLC_CALL D3DGetDebugInfo(const void *code, size_t size, ID3DBlob **result);
hlslc_status HLSLC_CALL D3DStripShader(const void *code, size_t size, uint32_t flags, ID3DBlob **result);

/* Reflection. Every object and string lives until the root's last Release. A bad index or name gives an object whose
 * GetDesc fails. */

enum { D3D_SVF_USERPACKED = 1, D3D_SVF_USED = 2, D3D_SVF_INTERFACE_POINTER = 4 };

typedef struct D3D11_SHADER_DESC {
    uint32_t Version;
    const char *Creator;
    uint32_t Flags, ConstantBuffers, BoundResources, InputParameters, OutputParameters;
    uint32_t InstructionCount, TempRegisterCount, TempArrayCount, DefCount, DclCount;
    uint32_t TextureNormalInstructions, TextureLoadInstructions, TextureCompInstructions, TextureBiasInstructions;
    uint32_t TextureGradientInstructions, FloatInstructionCount, IntInstructionCount, UintInstructionCount;
    uint32_t StaticFlowControlCount, DynamicFlowControlCount, MacroInstructionCount, ArrayInstructionCount;
    uint32_t CutInstructionCount, EmitInstructionCount, GSOutputTopology, GSMaxOutputVertexCount, InputPrimitive;
    uint32_t PatchConstantParameters, cGSInstanceCount, cControlPoints, HSOutputPrimitive, HSPartitioning;
    uint32_t TessellatorDomain, cBarrierInstructions, cInterlockedInstructions, cTextureStoreInstructions;
} D3D11_SHADER_DESC, D3D12_SHADER_DESC;

typedef struct D3D11_SHADER_INPUT_BIND_DESC {
    const char *Name;
    uint32_t Type, BindPoint, BindCount, uFlags, ReturnType, Dimension, NumSamples;
} D3D11_SHADER_INPUT_BIND_DESC;

typedef struct D3D12_SHADER_INPUT_BIND_DESC {
    const char *Name;
    uint32_t Type, BindPoint, BindCount, uFlags, ReturnType, Dimension, NumSamples, Space, uID;
} D3D12_SHADER_INPUT_BIND_DESC;

typedef struct D3D11_SIGNATURE_PARAMETER_DESC {
    const char *SemanticName;
    uint32_t SemanticIndex, Register, SystemValueType, ComponentType;
    uint8_t Mask, ReadWriteMask;
    uint32_t Stream, MinPrecision;
} D3D11_SIGNATURE_PARAMETER_DESC, D3D12_SIGNATURE_PARAMETER_DESC;

typedef struct D3D11_SHADER_BUFFER_DESC {
    const char *Name;
    uint32_t Type, Variables, Size, uFlags;
} D3D11_SHADER_BUFFER_DESC, D3D12_SHADER_BUFFER_DESC;

typedef struct D3D11_SHADER_VARIABLE_DESC {
    const char *Name;
    uint32_t StartOffset, Size, uFlags;
    void *DefaultValue;
    uint32_t StartTexture, TextureSize, StartSampler, SamplerSize;
} D3D11_SHADER_VARIABLE_DESC, D3D12_SHADER_VARIABLE_DESC;

typedef struct D3D11_SHADER_TYPE_DESC {
    uint32_t Class, Type, Rows, Columns, Elements, Members, Offset;
    const char *Name;
} D3D11_SHADER_TYPE_DESC, D3D12_SHADER_TYPE_DESC;

typedef struct hlslc_type hlslc_type, ID3D11ShaderReflectionType, ID3D12ShaderReflectionType;
typedef struct hlslc_variable hlslc_variable, ID3D11ShaderReflectionVariable, ID3D12ShaderReflectionVariable;
typedef struct hlslc_buffer hlslc_buffer, ID3D11ShaderReflectionConstantBuffer, ID3D12ShaderReflectionConstantBuffer;
typedef struct hlslc_reflection hlslc_reflection, ID3D11ShaderReflection, ID3D12ShaderReflection;

struct hlslc_type_methods {
    hlslc_status (HLSLC_CALL *GetDesc)(hlslc_type *, D3D11_SHADER_TYPE_DESC *);
    hlslc_type *(HLSLC_CALL *GetMemberTypeByIndex)(hlslc_type *, uint32_t);
    hlslc_type *(HLSLC_CALL *GetMemberTypeByName)(hlslc_type *, const char *);
    const char *(HLSLC_CALL *GetMemberTypeName)(hlslc_type *, uint32_t);
    hlslc_status (HLSLC_CALL *IsEqual)(hlslc_type *, hlslc_type *);
    hlslc_type *(HLSLC_CALL *GetSubType)(hlslc_type *);
    hlslc_type *(HLSLC_CALL *GetBaseClass)(hlslc_type *);
    uint32_t (HLSLC_CALL *GetNumInterfaces)(hlslc_type *);
    hlslc_type *(HLSLC_CALL *GetInterfaceByIndex)(hlslc_type *, uint32_t);
    hlslc_status (HLSLC_CALL *IsOfType)(hlslc_type *, hlslc_type *);
    hlslc_status (HLSLC_CALL *ImplementsInterface)(hlslc_type *, hlslc_type *);
};
struct hlslc_type { const struct hlslc_type_methods *lpVtbl; };

struct hlslc_variable_methods {
    hlslc_status (HLSLC_CALL *GetDesc)(hlslc_variable *, D3D11_SHADER_VARIABLE_DESC *);
    hlslc_type *(HLSLC_CALL *GetType)(hlslc_variable *);
    hlslc_buffer *(HLSLC_CALL *GetBuffer)(hlslc_variable *);
    uint32_t (HLSLC_CALL *GetInterfaceSlot)(hlslc_variable *, uint32_t);
};
struct hlslc_variable { const struct hlslc_variable_methods *lpVtbl; };

struct hlslc_buffer_methods {
    hlslc_status (HLSLC_CALL *GetDesc)(hlslc_buffer *, D3D11_SHADER_BUFFER_DESC *);
    hlslc_variable *(HLSLC_CALL *GetVariableByIndex)(hlslc_buffer *, uint32_t);
    hlslc_variable *(HLSLC_CALL *GetVariableByName)(hlslc_buffer *, const char *);
};
struct hlslc_buffer { const struct hlslc_buffer_methods *lpVtbl; };

/* A `binding` is a D3D11_SHADER_INPUT_BIND_DESC or a D3D12_SHADER_INPUT_BIND_DESC, as the interface is. */
struct hlslc_reflection_methods {
    hlslc_status (HLSLC_CALL *QueryInterface)(hlslc_reflection *, const hlslc_guid *, void **);
    uint32_t (HLSLC_CALL *AddRef)(hlslc_reflection *);
    uint32_t (HLSLC_CALL *Release)(hlslc_reflection *);
    hlslc_status (HLSLC_CALL *GetDesc)(hlslc_reflection *, D3D11_SHADER_DESC *);
    hlslc_buffer *(HLSLC_CALL *GetConstantBufferByIndex)(hlslc_reflection *, uint32_t);
    hlslc_buffer *(HLSLC_CALL *GetConstantBufferByName)(hlslc_reflection *, const char *);
    hlslc_status (HLSLC_CALL *GetResourceBindingDesc)(hlslc_reflection *, uint32_t, void *binding);
    hlslc_status (HLSLC_CALL *GetInputParameterDesc)(hlslc_reflection *, uint32_t, D3D11_SIGNATURE_PARAMETER_DESC *);
    hlslc_status (HLSLC_CALL *GetOutputParameterDesc)(hlslc_reflection *, uint32_t, D3D11_SIGNATURE_PARAMETER_DESC *);
    hlslc_status (HLSLC_CALL *GetPatchConstantParameterDesc)(hlslc_reflection *, uint32_t,
                                                             D3D11_SIGNATURE_PARAMETER_DESC *);
    hlslc_variable *(HLSLC_CALL *GetVariableByName)(hlslc_reflection *, const char *);
    hlslc_status (HLSLC_CALL *GetResourceBindingDescByName)(hlslc_reflection *, const char *, void *binding);
    uint32_t (HLSLC_CALL *GetMovInstructionCount)(hlslc_reflection *);
    uint32_t (HLSLC_CALL *GetMovcInstructionCount)(hlslc_reflection *);
    uint32_t (HLSLC_CALL *GetConversionInstructionCount)(hlslc_reflection *);
    uint32_t (HLSLC_CALL *GetBitwiseInstructionCount)(hlslc_reflection *);
    uint32_t (HLSLC_CALL *GetGSInputPrimitive)(hlslc_reflection *);
    int (HLSLC_CALL *IsSampleFrequencyShader)(hlslc_reflection *);
    uint32_t (HLSLC_CALL *GetNumInterfaceSlots)(hlslc_reflection *);
    hlslc_status (HLSLC_CALL *GetMinFeatureLevel)(hlslc_reflection *, uint32_t *);
    uint32_t (HLSLC_CALL *GetThreadGroupSize)(hlslc_reflection *, uint32_t *x, uint32_t *y, uint32_t *z);
    uint64_t (HLSLC_CALL *GetRequiresFlags)(hlslc_reflection *);
};
struct hlslc_reflection { const struct hlslc_reflection_methods *lpVtbl; };

hlslc_status HLSLC_CALL D3DReflect(const void *code, size_t size, const hlslc_guid *interface_id, void **reflection);

/* Libraries. The D3D12 reflection differs only in its descriptions of bindings. */

#define HLSLC_IID_D3D11_LIBRARY {0x54384f1b, 0x5b3e, 0x4bb7, {0xae, 0x01, 0x60, 0xba, 0x30, 0x97, 0xcb, 0xb6}}
#define HLSLC_IID_D3D12_LIBRARY {0x8e349d19, 0x54db, 0x4a56, {0x9d, 0xc9, 0x11, 0x9d, 0x87, 0xbd, 0xb8, 0x04}}

enum { D3D_RETURN_PARAMETER_INDEX = -1, D3D_PF_IN = 1, D3D_PF_OUT = 2 };
enum { D3D_SVC_SCALAR, D3D_SVC_VECTOR, D3D_SVC_MATRIX_ROWS, D3D_SVC_MATRIX_COLUMNS };
enum { D3D_SVT_VOID, D3D_SVT_BOOL, D3D_SVT_INT, D3D_SVT_FLOAT, D3D_SVT_UINT = 19 };

typedef struct D3D11_LIBRARY_DESC {
    const char *Creator;
    uint32_t Flags, FunctionCount;
} D3D11_LIBRARY_DESC, D3D12_LIBRARY_DESC;

typedef struct D3D11_FUNCTION_DESC {
    uint32_t Version;
    const char *Creator;
    uint32_t Flags, ConstantBuffers, BoundResources;
    uint32_t InstructionCount, TempRegisterCount, TempArrayCount, DefCount, DclCount;
    uint32_t TextureNormalInstructions, TextureLoadInstructions, TextureCompInstructions, TextureBiasInstructions;
    uint32_t TextureGradientInstructions, FloatInstructionCount, IntInstructionCount, UintInstructionCount;
    uint32_t StaticFlowControlCount, DynamicFlowControlCount, MacroInstructionCount, ArrayInstructionCount;
    uint32_t MovInstructionCount, MovcInstructionCount, ConversionInstructionCount, BitwiseInstructionCount;
    uint32_t MinFeatureLevel;
    uint64_t RequiredFeatureFlags;
    const char *Name;
    int FunctionParameterCount, HasReturn, Has10Level9VertexShader, Has10Level9PixelShader;
} D3D11_FUNCTION_DESC, D3D12_FUNCTION_DESC;

typedef struct D3D11_PARAMETER_DESC {
    const char *Name, *SemanticName;
    uint32_t Type, Class, Rows, Columns, InterpolationMode, Flags;
    uint32_t FirstInRegister, FirstInComponent, FirstOutRegister, FirstOutComponent;
} D3D11_PARAMETER_DESC, D3D12_PARAMETER_DESC;

typedef struct hlslc_parameter hlslc_parameter, ID3D11FunctionParameterReflection, ID3D12FunctionParameterReflection;
typedef struct hlslc_function hlslc_function, ID3D11FunctionReflection, ID3D12FunctionReflection;
typedef struct hlslc_library hlslc_library, ID3D11LibraryReflection, ID3D12LibraryReflection;

struct hlslc_parameter_methods {
    hlslc_status (HLSLC_CALL *GetDesc)(hlslc_parameter *, D3D11_PARAMETER_DESC *);
};
struct hlslc_parameter { const struct hlslc_parameter_methods *lpVtbl; };

struct hlslc_function_methods {
    hlslc_status (HLSLC_CALL *GetDesc)(hlslc_function *, D3D11_FUNCTION_DESC *);
    hlslc_buffer *(HLSLC_CALL *GetConstantBufferByIndex)(hlslc_function *, uint32_t);
    hlslc_buffer *(HLSLC_CALL *GetConstantBufferByName)(hlslc_function *, const char *);
    hlslc_status (HLSLC_CALL *GetResourceBindingDesc)(hlslc_function *, uint32_t, void *binding);
    hlslc_variable *(HLSLC_CALL *GetVariableByName)(hlslc_function *, const char *);
    hlslc_status (HLSLC_CALL *GetResourceBindingDescByName)(hlslc_function *, const char *, void *binding);
    hlslc_parameter *(HLSLC_CALL *GetFunctionParameter)(hlslc_function *, int);
};
struct hlslc_function { const struct hlslc_function_methods *lpVtbl; };

struct hlslc_library_methods {
    hlslc_status (HLSLC_CALL *QueryInterface)(hlslc_library *, const hlslc_guid *, void **);
    uint32_t (HLSLC_CALL *AddRef)(hlslc_library *);
    uint32_t (HLSLC_CALL *Release)(hlslc_library *);
    hlslc_status (HLSLC_CALL *GetDesc)(hlslc_library *, D3D11_LIBRARY_DESC *);
    hlslc_function *(HLSLC_CALL *GetFunctionByIndex)(hlslc_library *, int);
};
struct hlslc_library { const struct hlslc_library_methods *lpVtbl; };

hlslc_status HLSLC_CALL D3DReflectLibrary(const void *code, size_t size, const hlslc_guid *interface_id,
                                          void **reflection);

/* Linking. Binding gives 1 (S_FALSE) for what no function uses. After an error, a graph or a linker only fails. */

typedef struct ID3D11Module ID3D11Module;
typedef struct ID3D11ModuleInstance ID3D11ModuleInstance;
typedef struct ID3D11Linker ID3D11Linker;
typedef struct ID3D11LinkingNode ID3D11LinkingNode;
typedef struct ID3D11FunctionLinkingGraph ID3D11FunctionLinkingGraph;

struct ID3D11ModuleVtbl {
    hlslc_status (HLSLC_CALL *QueryInterface)(ID3D11Module *, const hlslc_guid *, void **);
    uint32_t (HLSLC_CALL *AddRef)(ID3D11Module *);
    uint32_t (HLSLC_CALL *Release)(ID3D11Module *);
    hlslc_status (HLSLC_CALL *CreateInstance)(ID3D11Module *, const char *name_space, ID3D11ModuleInstance **);
};
struct ID3D11Module { const struct ID3D11ModuleVtbl *lpVtbl; };

struct ID3D11ModuleInstanceVtbl {
    hlslc_status (HLSLC_CALL *QueryInterface)(ID3D11ModuleInstance *, const hlslc_guid *, void **);
    uint32_t (HLSLC_CALL *AddRef)(ID3D11ModuleInstance *);
    uint32_t (HLSLC_CALL *Release)(ID3D11ModuleInstance *);
    hlslc_status (HLSLC_CALL *BindConstantBuffer)(ID3D11ModuleInstance *, uint32_t source, uint32_t slot,
                                                  uint32_t offset);
    hlslc_status (HLSLC_CALL *BindConstantBufferByName)(ID3D11ModuleInstance *, const char *name, uint32_t slot,
                                                        uint32_t offset);
    hlslc_status (HLSLC_CALL *BindResource)(ID3D11ModuleInstance *, uint32_t source, uint32_t slot, uint32_t count);
    hlslc_status (HLSLC_CALL *BindResourceByName)(ID3D11ModuleInstance *, const char *name, uint32_t slot,
                                                  uint32_t count);
    hlslc_status (HLSLC_CALL *BindSampler)(ID3D11ModuleInstance *, uint32_t source, uint32_t slot, uint32_t count);
    hlslc_status (HLSLC_CALL *BindSamplerByName)(ID3D11ModuleInstance *, const char *name, uint32_t slot,
                                                 uint32_t count);
    hlslc_status (HLSLC_CALL *BindUnorderedAccessView)(ID3D11ModuleInstance *, uint32_t source, uint32_t slot,
                                                       uint32_t count);
    hlslc_status (HLSLC_CALL *BindUnorderedAccessViewByName)(ID3D11ModuleInstance *, const char *name, uint32_t slot,
                                                             uint32_t count);
    hlslc_status (HLSLC_CALL *BindResourceAsUnorderedAccessView)(ID3D11ModuleInstance *, uint32_t source,
                                                                 uint32_t slot, uint32_t count);
    hlslc_status (HLSLC_CALL *BindResourceAsUnorderedAccessViewByName)(ID3D11ModuleInstance *, const char *name,
                                                                       uint32_t slot, uint32_t count);
};
struct ID3D11ModuleInstance { const struct ID3D11ModuleInstanceVtbl *lpVtbl; };

struct ID3D11LinkerVtbl {
    hlslc_status (HLSLC_CALL *QueryInterface)(ID3D11Linker *, const hlslc_guid *, void **);
    uint32_t (HLSLC_CALL *AddRef)(ID3D11Linker *);
    uint32_t (HLSLC_CALL *Release)(ID3D11Linker *);
    hlslc_status (HLSLC_CALL *Link)(ID3D11Linker *, ID3D11ModuleInstance *entry, const char *name, const char *target,
                                    uint32_t flags, ID3DBlob **code, ID3DBlob **messages);
    hlslc_status (HLSLC_CALL *UseLibrary)(ID3D11Linker *, ID3D11ModuleInstance *);
    hlslc_status (HLSLC_CALL *AddClipPlaneFromCBuffer)(ID3D11Linker *, uint32_t slot, uint32_t entry);
};
struct ID3D11Linker { const struct ID3D11LinkerVtbl *lpVtbl; };

struct ID3D11LinkingNodeVtbl {
    hlslc_status (HLSLC_CALL *QueryInterface)(ID3D11LinkingNode *, const hlslc_guid *, void **);
    uint32_t (HLSLC_CALL *AddRef)(ID3D11LinkingNode *);
    uint32_t (HLSLC_CALL *Release)(ID3D11LinkingNode *);
};
struct ID3D11LinkingNode { const struct ID3D11LinkingNodeVtbl *lpVtbl; };

struct ID3D11FunctionLinkingGraphVtbl {
    hlslc_status (HLSLC_CALL *QueryInterface)(ID3D11FunctionLinkingGraph *, const hlslc_guid *, void **);
    uint32_t (HLSLC_CALL *AddRef)(ID3D11FunctionLinkingGraph *);
    uint32_t (HLSLC_CALL *Release)(ID3D11FunctionLinkingGraph *);
    hlslc_status (HLSLC_CALL *CreateModuleInstance)(ID3D11FunctionLinkingGraph *, ID3D11ModuleInstance **,
                                                    ID3DBlob **messages);
    hlslc_status (HLSLC_CALL *SetInputSignature)(ID3D11FunctionLinkingGraph *, const D3D11_PARAMETER_DESC *,
                                                 uint32_t count, ID3D11LinkingNode **);
    hlslc_status (HLSLC_CALL *SetOutputSignature)(ID3D11FunctionLinkingGraph *, const D3D11_PARAMETER_DESC *,
                                                  uint32_t count, ID3D11LinkingNode **);
    hlslc_status (HLSLC_CALL *CallFunction)(ID3D11FunctionLinkingGraph *, const char *name_space, ID3D11Module *,
                                            const char *name, ID3D11LinkingNode **);
    hlslc_status (HLSLC_CALL *PassValue)(ID3D11FunctionLinkingGraph *, ID3D11LinkingNode *source, int from,
                                         ID3D11LinkingNode *destination, int to);
    hlslc_status (HLSLC_CALL *PassValueWithSwizzle)(ID3D11FunctionLinkingGraph *, ID3D11LinkingNode *source, int from,
                                                    const char *read, ID3D11LinkingNode *destination, int to,
                                                    const char *written);
    hlslc_status (HLSLC_CALL *GetLastError)(ID3D11FunctionLinkingGraph *, ID3DBlob **messages);
    hlslc_status (HLSLC_CALL *GenerateHlsl)(ID3D11FunctionLinkingGraph *, uint32_t flags, ID3DBlob **text);
};
struct ID3D11FunctionLinkingGraph { const struct ID3D11FunctionLinkingGraphVtbl *lpVtbl; };

hlslc_status HLSLC_CALL D3DLoadModule(const void *code, size_t size, ID3D11Module **module);
hlslc_status HLSLC_CALL D3DCreateLinker(ID3D11Linker **linker);
hlslc_status HLSLC_CALL D3DCreateFunctionLinkingGraph(uint32_t flags, ID3D11FunctionLinkingGraph **graph);

#ifdef __cplusplus
}
#endif

#endif
