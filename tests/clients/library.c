/* Loads the library that is named on the command line, and calls it as the projects that use fxc do. */
#include <pthread.h>
#include <string.h>

#include "check.h"
#include "hlslc_d3dcompiler.h"

#define EXPORT(name) ((__typeof__(&name))find(#name))
#define NOT_IMPLEMENTED ((hlslc_status)0x80004001)
#define FAIL ((hlslc_status)0x80004005)
#define INVALID_ARGUMENT ((hlslc_status)0x80070057)
#define INVALID_CALL ((hlslc_status)0x8876086c)
#define INVALID_DATA ((hlslc_status)0x88760b59)
#define COUNT(array) (sizeof array / sizeof *array)

#ifdef _WIN32
/* <windows.h> would clash with the library's header. */
void *__stdcall LoadLibraryA(const char *path), *__stdcall GetModuleHandleA(const char *path);
void *__stdcall GetProcAddress(void *library, const char *name);
int __stdcall FreeLibrary(void *library), __stdcall CreateDirectoryA(const char *path, void *security);
void *__stdcall FindResourceA(void *library, const char *name, const char *type);
#define MAKE_FOLDER(path) CreateDirectoryA(path, NULL)
#define LOAD(path) LoadLibraryA(path)
#define FIND(library, name) GetProcAddress(library, name)
#define UNLOAD(library, path) (FreeLibrary(library) && !GetModuleHandleA(path))
#else
#include <dlfcn.h>
#include <sys/stat.h>
#define MAKE_FOLDER(path) mkdir(path, 0777)
#define LOAD(path) dlopen(path, RTLD_NOW)
#define FIND(library, name) dlsym(library, name)
#define UNLOAD(library, path) (dlclose(library) == 0 && !dlopen(path, RTLD_NOW | RTLD_NOLOAD))
#endif

static const char *library_path;
static void *library;

static const char material[] =
    "struct Light { float3 direction; float power; };\n"
    "float4 tint = {1, 2, 3, 4}; float unused; Light lights[2];\n"
    "struct Pair { SamplerState state; Texture2D map; };\n"
    "SamplerState smooth : register(s2); Texture2D albedo : register(t3);\n"
    "static Pair pair = {smooth, albedo};\n"
    "float4 main(float4 position : SV_Position, float2 uv : TEXCOORD1) : SV_Target\n"
    "{ return pair.map.Sample(pair.state, uv) * tint * lights[1].power; }\n";

static const char plain[] = "float4 tint = {1, 2, 3, 4}; float4 main() : SV_Target { return tint; }";

static const char *text_of(ID3DBlob *blob)
{
    return CALL(blob, GetBufferPointer);
}

static void *find(const char *name)
{
    void *address = FIND(library, name);
    if (!address)
        fprintf(stderr, "%s is not exported\n", name);
    CHECK(address);
    return address;
}

/* It must compile in silence. */
static ID3DBlob *compile(const char *source, const char *target, uint32_t flags)
{
    ID3DBlob *code, *messages = (ID3DBlob *)1;
    const char *entry = strncmp(target, "lib", 3) ? "main" : NULL;
    hlslc_status status = EXPORT(D3DCompile)(source, strlen(source), NULL, NULL, NULL, entry, target, flags, 0, &code, &messages);
    if (messages)
        fprintf(stderr, "%s", text_of(messages));
    CHECK(status == 0 && !messages);
    return code;
}

static ID3DBlob *refuse(const char *source, const char *name, const char *target, uint32_t flags)
{
    ID3DBlob *code = (ID3DBlob *)1, *messages;
    CHECK(EXPORT(D3DCompile)(source, strlen(source), name, NULL, NULL, "main", target, flags, 0, &code, &messages) < 0);
    CHECK(!code && messages);
    return messages;
}

static hlslc_reflection *reflect(ID3DBlob *code, hlslc_guid id)
{
    void *reflection;
    CHECK(EXPORT(D3DReflect)(DATA(code), &id, &reflection) == 0);
    return reflection;
}

static int are_equal(ID3DBlob *a, ID3DBlob *b)
{
    return CALL(a, GetBufferSize) == CALL(b, GetBufferSize) && !memcmp(text_of(a), DATA(b));
}

static void monogame_reads_defaults_then_strips(void)
{
    static const char *const targets[] = {"ps_4_0_level_9_1", "ps_4_0_level_9_3", "ps_4_0", "ps_4_1", "ps_5_0"};
    static const uint32_t levels[] = {0x9100, 0x9300, 0xa000, 0xa100, 0xb000};
    for (size_t i = 0; i < sizeof targets / sizeof *targets; ++i) {
        ID3DBlob *code = compile(plain, targets[i], D3DCOMPILE_ENABLE_BACKWARDS_COMPATIBILITY | D3DCOMPILE_OPTIMIZATION_LEVEL3), *stripped;
        hlslc_reflection *reflection = reflect(code, (hlslc_guid)HLSLC_IID_D3D11_REFLECTION);
        hlslc_variable *tint = CALL(reflection, GetVariableByName, "tint");
        D3D11_SHADER_VARIABLE_DESC variable;
        D3D11_SHADER_DESC shader;
        CHECK(CALL(tint, GetDesc, &variable) == 0 && variable.Size == 16 && ((float *)variable.DefaultValue)[2] == 3);
        uint32_t level;
        CHECK(CALL(reflection, GetMinFeatureLevel, &level) == 0 && level == levels[i]);
        CHECK(EXPORT(D3DStripShader)(DATA(code), D3DCOMPILER_STRIP_REFLECTION_DATA | D3DCOMPILER_STRIP_TEST_BLOBS, &stripped) == 0);
        CHECK(CALL(reflection, Release) == 0);
        reflection = reflect(stripped, (hlslc_guid)HLSLC_IID_D3D11_REFLECTION);
        CHECK(CALL(reflection, GetDesc, &shader) == 0 && shader.ConstantBuffers == 0 && shader.OutputParameters == 1);
    }
    ID3DBlob *old = compile(plain, "ps_3_0", D3DCOMPILE_ENABLE_BACKWARDS_COMPATIBILITY), *listing;
    CHECK(EXPORT(D3DDisassemble)(DATA(old), 0, NULL, &listing) == 0 && strstr(text_of(listing), "mov oC0, c0"));
    CHECK(!strncmp(text_of(refuse("\n float4 main() : SV_Target { return x; }", "a.fx", "ps_4_0", 0)), "a.fx(2,37): error X3004", 23));
}

static void bgfx_needs_exact_usage(void)
{
    ID3DBlob *code = compile(material, "ps_5_0", D3DCOMPILE_ENABLE_BACKWARDS_COMPATIBILITY | D3DCOMPILE_WARNINGS_ARE_ERRORS);
    hlslc_reflection *reflection = reflect(code, (hlslc_guid)HLSLC_IID_D3D11_REFLECTION);
    hlslc_buffer *globals = CALL(reflection, GetConstantBufferByIndex, 0);
    static const uint32_t flags[] = {D3D_SVF_USED, 0, D3D_SVF_USED}, offsets[] = {0, 16, 32};
    for (uint32_t i = 0; i < 3; ++i) {
        hlslc_variable *variable = CALL(globals, GetVariableByIndex, i);
        D3D11_SHADER_VARIABLE_DESC description;
        CHECK(CALL(variable, GetDesc, &description) == 0 && CALL(variable, GetBuffer) == globals);
        CHECK(description.uFlags == flags[i] && description.StartOffset == offsets[i]);
    }

    hlslc_variable *lights = CALL(globals, GetVariableByName, "lights");
    hlslc_type *light = CALL(lights, GetType), *power = CALL(light, GetMemberTypeByName, "power");
    D3D11_SHADER_TYPE_DESC type;
    CHECK(CALL(light, GetDesc, &type) == 0 && type.Elements == 2 && type.Members == 2 && !strcmp(type.Name, "Light"));
    CHECK(CALL(power, GetDesc, &type) == 0 && type.Offset == 12 && type.Columns == 1);
    CHECK(!strcmp(CALL(light, GetMemberTypeName, 0), "direction"));
    CHECK(CALL(light, IsEqual, light) == 0 && CALL(light, IsEqual, power) == 1);

    /* The second shows that nothing is written past the first. */
    D3D11_SHADER_INPUT_BIND_DESC bindings[2] = {{0}, {0}};
    CHECK(CALL(reflection, GetResourceBindingDescByName, "albedo", bindings) == 0 && bindings[0].BindPoint == 3);
    CHECK(!bindings[1].Name && CALL(reflection, GetResourceBindingDesc, 3, bindings) < 0);
    D3D11_SIGNATURE_PARAMETER_DESC row;
    CHECK(CALL(reflection, GetInputParameterDesc, 1, &row) == 0 && row.SemanticIndex == 1 && row.ReadWriteMask == 3);
    CHECK(CALL(reflection, GetOutputParameterDesc, 0, &row) == 0 && row.SystemValueType == 64 && row.ReadWriteMask == 0);

    hlslc_buffer *no_buffer = CALL(reflection, GetConstantBufferByName, "none");
    hlslc_variable *no_variable = CALL(no_buffer, GetVariableByIndex, 0);
    hlslc_type *no_type = CALL(no_variable, GetType);
    CHECK(CALL(no_type, GetDesc, &type) < 0);
}

static void wgpu_dawn_and_shadercross_compile_for_direct3d_12(void)
{
    static const char source[] = "RWByteAddressBuffer out_ : register(u1, space4); [numthreads(8, 4, 1)]"
                                 "void main(uint3 id : SV_DispatchThreadID) { out_.Store(id.x, id.y); }";
    static const uint32_t flags[] = {
        D3DCOMPILE_ENABLE_STRICTNESS,
        D3DCOMPILE_PACK_MATRIX_ROW_MAJOR | D3DCOMPILE_IEEE_STRICTNESS | D3DCOMPILE_OPTIMIZATION_LEVEL0,
        0,
    };
    for (size_t i = 0; i < sizeof flags / sizeof *flags; ++i) {
        hlslc_reflection *reflection = reflect(compile(source, "cs_5_1", flags[i]), (hlslc_guid)HLSLC_IID_D3D12_REFLECTION);
        D3D12_SHADER_INPUT_BIND_DESC binding;
        D3D12_SHADER_DESC shader;
        uint32_t x;
        CHECK(CALL(reflection, GetDesc, &shader) == 0 && shader.Version == 0x50051 && (shader.Flags & flags[i]) == flags[i]);
        CHECK(CALL(reflection, GetResourceBindingDesc, 0, &binding) == 0 && binding.BindPoint == 1 && binding.Space == 4);
        CHECK(CALL(reflection, GetThreadGroupSize, &x, NULL, NULL) == 32 && x == 8);
    }
}

/* On this error, ANGLE defines its macro for the attribute as nothing, and compiles again. */
static void angle_retries_without_loop_attributes(void)
{
    static const struct { const char *body, *target, *error; } cases[] = {
        {"LOOP for (int i = 0; i < 2; ++i) a += maps[i].Sample(s, a.xy);", "ps_5_0", "error X3531:"},
        {"LOOP for (int i = 0; i < 2; ++i) a += maps[i].Sample(s, a.xy);", "ps_3_0", "error X3531:"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; ++i) {
        static const char form[] = "#define LOOP %s\nTexture2D t, maps[2]; SamplerState s;"
                                   "float4 main(float4 a : TEXCOORD) : SV_Target { %s return a; }";
        char source[256];
        snprintf(source, sizeof source, form, "[loop]", cases[i].body);
        CHECK(strstr(text_of(refuse(source, "a", cases[i].target, D3DCOMPILE_OPTIMIZATION_LEVEL2)), cases[i].error));
        size_t size = (size_t)snprintf(source, sizeof source, form, "", cases[i].body);
        ID3DBlob *code, *listing;
        CHECK(EXPORT(D3DCompile)(source, size, "a", NULL, NULL, "main", cases[i].target, D3DCOMPILE_OPTIMIZATION_LEVEL2, 0,
                                 &code, NULL) == 0);
        CHECK(EXPORT(D3DDisassemble)(DATA(code), 0, "", &listing) == 0 && strstr(text_of(listing), "instruction slot"));
    }
}

static void sokol_splits_diagnostics_at_colons(void)
{
    ID3DBlob *messages = refuse("?", NULL, "ps_5_0", D3DCOMPILE_PACK_MATRIX_COLUMN_MAJOR | D3DCOMPILE_OPTIMIZATION_LEVEL3);
    CHECK(!strncmp(strchr(text_of(messages), ':'), ": error", 7));
}

static void reshade_lists_and_unloads_each_time(void)
{
    static const char source[] = "float4 main(float4 a : A) : SV_Target { [fastopt] while (a.x < 9) a *= 2.5; return a; }";
    for (int i = 0; i < 3; ++i) {
        ID3DBlob *code = compile(source, "ps_5_0", 0), *listing;
        CHECK(EXPORT(D3DDisassemble)(DATA(code), 0, NULL, &listing) == 0);
        CHECK(strlen(text_of(listing)) == CALL(listing, GetBufferSize) - 1 && strstr(text_of(listing), "endloop"));
        CHECK(CALL(code, Release) == 0 && CALL(listing, Release) == 0);
        CHECK(UNLOAD(library, library_path));
        CHECK((library = LOAD(library_path)));
    }
}

static void a_listing_comes_in_regions(void)
{
    ID3DBlob *code = compile(plain, "ps_5_0", 0), *listing;
    uint32_t flags = D3D_DISASM_INSTRUCTION_ONLY | D3D_DISASM_ENABLE_INSTRUCTION_NUMBERING;
    size_t end;
    CHECK(EXPORT(D3DDisassembleRegion)(DATA(code), flags, NULL, 0, 2, &end, &listing) == 0 && end == 12);
    CHECK(!strcmp(text_of(listing), "      ps_5_0\n      dcl_globalFlags refactoringAllowed\n"));
    CHECK(EXPORT(D3DDisassembleRegion)(DATA(code), flags | D3D_DISASM_ENABLE_INSTRUCTION_OFFSET, NULL, 40, 1, &end, &listing) == 0);
    CHECK(!strcmp(text_of(listing), "   0  0x00000028: mov o0.xyzw, cb0[0].xyzw\n"));
    CHECK(EXPORT(D3DDisassembleRegion)(DATA(code), flags, NULL, 1000, 1, &end, &listing) == INVALID_ARGUMENT);
}

static void a_listing_heeds_its_flags(void)
{
    static const char sampled[] = "float k = 2; sampler s; float4 main(float2 a : TEXCOORD) : COLOR { return tex2D(s, a) * k + 1.5; }";
    static const struct { uint32_t flags; const char *text; } cases[] = {
        {0, "\n// remark\n//\n// Parameters:"},
        {D3D_DISASM_ENABLE_COLOR_CODE, "<font"},
        {D3D_DISASM_ENABLE_DEFAULT_VALUE_PRINTS, "c0   = { 2, 0, 0, 0 };"},
        {D3D_DISASM_ENABLE_INSTRUCTION_NUMBERING, "   0:     texld r0, v0, s0\n   0:     m"},
        {D3D_DISASM_ENABLE_INSTRUCTION_OFFSET, ":     dcl_2d s0\n0x00000"},
        {D3D_DISASM_PRINT_HEX_LITERALS, "def c1, 0x3fc00000"},
    };
    ID3DBlob *code = compile(sampled, "ps_3_0", 0), *listing;
    for (size_t i = 0; i < COUNT(cases); ++i) {
        CHECK(EXPORT(D3DDisassemble)(DATA(code), cases[i].flags, "// remark\n", &listing) == 0 && strstr(text_of(listing), cases[i].text));
        CHECK(!strstr(text_of(listing), "Default values") == (cases[i].flags != D3D_DISASM_ENABLE_DEFAULT_VALUE_PRINTS));
    }
    CHECK(EXPORT(D3DDisassemble)(DATA(code), 0x8, NULL, &listing) == INVALID_CALL);
    code = compile("min16float h; float4 main(float4 a : A) : SV_Target { return a * h; }", "ps_5_0", 0);
    CHECK(EXPORT(D3DDisassemble)(DATA(code), 0, NULL, &listing) == 0);
    CHECK(strstr(text_of(listing), "//   min16float h;                      // Offset:    0 Size:     4\n"));
}

static void each_fault_has_its_status(void)
{
    static const char warned[] = "float3 main(float4 c : C) : SV_Target { return c; }";
    static const struct { const char *source, *entry, *target; uint32_t flags; hlslc_status status; const char *text; } cases[] = {
        {"?", "main", "ps_5_0", 0, FAIL, "error X3000"},
        {"#endif", "main", "ps_5_0", 0, INVALID_DATA, "error X1510"},
        {warned, "main", "ps_5_0", D3DCOMPILE_WARNINGS_ARE_ERRORS, INVALID_DATA, "X3129: warning treated as error\na(1,48): error X3206"},
        {plain, NULL, "ps_5_0", 0, INVALID_CALL, "entry point"},
        {plain, "main", "ps_9_9", 0, INVALID_CALL, "error X3506"},
        {plain, "main", NULL, 0, INVALID_CALL, "error X3506"},
        {plain, "main", "lib_5_0", 0, INVALID_CALL, "error X3713"},
        {plain, "main", "ps_5_0", D3DCOMPILE_ENABLE_STRICTNESS | D3DCOMPILE_ENABLE_BACKWARDS_COMPATIBILITY, INVALID_CALL, "error X3116"},
        {plain, "main", "ps_5_0", D3DCOMPILE_RESOURCES_MAY_ALIAS, INVALID_CALL, "error X3719"},
        {plain, "main", "ps_4_0_level_9_1", D3DCOMPILE_PARTIAL_PRECISION, INVALID_CALL, "error X3534"},
        {plain, "main", "ps_5_1", D3DCOMPILE_AVOID_FLOW_CONTROL, INVALID_CALL, "error X3722"},
        {plain, "main", "ps_5_1", D3DCOMPILE_ENABLE_BACKWARDS_COMPATIBILITY, FAIL, "error X3723"},
    };
    ID3DBlob *code, *messages;
    for (size_t i = 0; i < COUNT(cases); ++i) {
        hlslc_status status = EXPORT(D3DCompile)(cases[i].source, strlen(cases[i].source), "a", NULL, NULL, cases[i].entry,
                                                 cases[i].target, cases[i].flags, 0, &code, &messages);
        CHECK(status == cases[i].status && !code && strstr(text_of(messages), cases[i].text));
    }
    CHECK(EXPORT(D3DCompile)(NULL, 9, "a", NULL, NULL, "main", "ps_5_0", 0, 0, &code, NULL) == INVALID_CALL);
    CHECK(EXPORT(D3DPreprocess)(NULL, 0, "a", NULL, NULL, &code, NULL) == INVALID_ARGUMENT);
    CHECK(EXPORT(D3DReadFileToBlob)(u"none/a", &code) == (hlslc_status)0x80070003 && EXPORT(D3DCreateBlob)(4, NULL) == INVALID_CALL);
    /* Games of the time of d3dcompiler_43.dll pass these. */
    compile(plain, "ps.2.0", 0x40 | 0x80 | D3DCOMPILE_NO_PRESHADER | 0x10000);
}

static void damaged_bytecode_has_its_status(void)
{
    ID3DBlob *code = compile(plain, "ps_5_0", 0), *old = compile(plain, "ps_3_0", 0), *part, *inputs;
    hlslc_guid id = HLSLC_IID_D3D11_REFLECTION, other = {0};
    size_t size = CALL(code, GetBufferSize);
    char *copy = memcpy(calloc(size + 4, 1), DATA(code));
    void *reflection;
    CHECK(EXPORT(D3DStripShader)(copy, size + 4, 0, &part) == INVALID_CALL && EXPORT(D3DReflect)(copy, size - 4, &id, &reflection) == INVALID_CALL);
    CHECK(EXPORT(D3DDisassemble)(copy, size + 4, 0, NULL, &part) == FAIL && EXPORT(D3DDisassemble)(copy, 0, 0, NULL, &part) == INVALID_ARGUMENT);
    copy[4] ^= 1;
    CHECK(EXPORT(D3DStripShader)(copy, size, 0, &part) == FAIL && EXPORT(D3DReflect)(copy, size, &id, &reflection) == FAIL);
    CHECK(EXPORT(D3DGetInputSignatureBlob)(DATA(code), &inputs) == 0 && EXPORT(D3DReflect)(DATA(inputs), &id, &reflection) == INVALID_ARGUMENT);
    CHECK(EXPORT(D3DReflect)(DATA(code), &other, &reflection) == INVALID_ARGUMENT && EXPORT(D3DStripShader)(DATA(old), 0, &part) == INVALID_CALL);
    CHECK(EXPORT(D3DGetBlobPart)(DATA(code), 13, 0, &part) == INVALID_CALL && EXPORT(D3DGetBlobPart)(DATA(code), 0, 1, &part) == INVALID_CALL);
    CHECK(EXPORT(D3DSetBlobPart)(DATA(code), 0, 0, "abcd", 4, &part) == INVALID_CALL);
    CHECK(EXPORT(D3DSetBlobPart)(DATA(code), D3D_BLOB_PRIVATE_DATA, 0, NULL, 0, &part) == INVALID_CALL);
}

static void level_9_has_its_code_first(void)
{
    static const char *const tags[] = {"Aon9", "SHDR", "STAT", "RDEF", "ISGN", "OSGN"};
    const char *bytes = text_of(compile(plain, "ps_4_0_level_9_1", 0));
    for (size_t i = 0; i < COUNT(tags); ++i)
        CHECK(!memcmp(bytes + ((const uint32_t *)bytes)[8 + i], tags[i], 4));
}

static void model_5_1_records_its_own_flags(void)
{
    static const char source[] = "Buffer<float> t : register(t1); cbuffer C : register(b1) { float k; };"
                                 "float4 main() : SV_Target { return t[0] * k; }";
    hlslc_guid other = HLSLC_IID_D3D12_REFLECTION;
    hlslc_reflection *reflection = reflect(compile(source, "ps_5_1", 0), (hlslc_guid)HLSLC_IID_D3D11_REFLECTION);
    D3D11_SHADER_INPUT_BIND_DESC binding;
    D3D11_SHADER_DESC shader;
    void *same;
    CHECK(CALL(reflection, GetDesc, &shader) == 0 && shader.Flags == (D3DCOMPILE_NO_PRESHADER | D3DCOMPILE_PREFER_FLOW_CONTROL));
    CHECK(CALL(reflection, GetResourceBindingDescByName, "t", &binding) == 0 && binding.uFlags == 0);
    CHECK(CALL(reflection, GetResourceBindingDescByName, "C", &binding) == 0 && binding.uFlags == 1);
    CHECK(CALL(reflection, QueryInterface, &other, &same) == 0 && same == reflection);
}

static hlslc_type *type_of(hlslc_reflection *reflection, const char *name)
{
    hlslc_variable *variable = CALL(reflection, GetVariableByName, name);
    return CALL(variable, GetType);
}

static void classes_know_their_relatives(void)
{
    static const char source[] = "interface I { float f(); }; class A : I { float x; float f() { return x; } }; class B : A { float y; };"
                                 "A a; B b; I i; float4 main() : SV_Target { return i.f() + a.x + b.y; }";
    hlslc_reflection *reflection = reflect(compile(source, "ps_5_0", 0), (hlslc_guid)HLSLC_IID_D3D11_REFLECTION);
    hlslc_type *a = type_of(reflection, "a"), *b = type_of(reflection, "b"), *i = type_of(reflection, "i"), *none = type_of(reflection, "none");
    CHECK(CALL(b, IsOfType, CALL(b, GetBaseClass)) == 0 && CALL(b, IsOfType, a) == 1 && !CALL(a, GetBaseClass));
    CHECK(CALL(b, ImplementsInterface, CALL(i, GetSubType)) == 0 && CALL(b, ImplementsInterface, i) == 1);
    CHECK(CALL(none, GetBaseClass) == none && CALL(none, GetSubType) == none && !strcmp(CALL(none, GetMemberTypeName, 0), "$Invalid"));
    CHECK(CALL(a, IsEqual, none) == 1 && CALL(none, IsEqual, a) == FAIL);
}

/* The template has `a` at u0 and `b` at u1. A `?` marks a UAV that is declared and not used. */
static void a_template_lends_its_uavs(void)
{
    static const struct { const char *views, *body; uint32_t flags; hlslc_status status; const char *expected; } cases[] = {
        {"<uint> a, b", "b[0] = 1;", 0, INVALID_ARGUMENT, "flags"},
        {"<uint> a, b", "b[0] = 1;", 2 | 4, 0, "b0 "},
        {"<uint> a, b", "b[0] = 1;", 1, 0, "a0? b1 "},
        {"<uint> x, b", "x[0] = 1; b[0] = 1;", 1, 0, "x0 b1 a2? "},
        {"<uint> x, b", "x[0] = 1; b[0] = 1;", 1 | 2, 0, "a0? b1 x2 "},
        {"<uint> x, b", "x[0] = 1; b[0] = 1;", 1 | 4, INVALID_ARGUMENT, "error X3698"},
        {"<uint> x, b", "x[0] = 1; b[0] = 1;", 1 | 2 | 4, FAIL, "error X3700"},
        {"<uint2> b", "b[0] = 1;", 1, FAIL, "error X3697"},
        {"<uint> b : register(u3)", "b[0] = 1;", 1 | 2, FAIL, "error X4017"},
    };
    ID3DBlob *model = compile("RWStructuredBuffer<uint> a, b; [numthreads(1, 1, 1)] void main() { a[0] = 1; b[0] = 1; }", "cs_5_0", 0);
    for (size_t i = 0; i < COUNT(cases); ++i) {
        char source[256], found[64] = "";
        size_t size = (size_t)snprintf(source, sizeof source, "RWStructuredBuffer%s; [numthreads(1, 1, 1)] void main() { %s }", cases[i].views, cases[i].body);
        ID3DBlob *code, *messages;
        CHECK(EXPORT(D3DCompile2)(source, size, "a", NULL, NULL, "main", "cs_5_0", 0, 0, cases[i].flags, DATA(model), &code, &messages) == cases[i].status);
        if (!code) {
            CHECK(strstr(text_of(messages), cases[i].expected));
            continue;
        }
        hlslc_reflection *reflection = reflect(code, (hlslc_guid)HLSLC_IID_D3D11_REFLECTION);
        D3D11_SHADER_INPUT_BIND_DESC view;
        for (uint32_t j = 0; CALL(reflection, GetResourceBindingDesc, j, &view) == 0; ++j)
            sprintf(found + strlen(found), "%s%u%s ", view.Name, (unsigned)view.BindPoint, view.uFlags & 0x10 ? "?" : "");
        CHECK(!strcmp(found, cases[i].expected));
    }
}

static void the_standard_handler_looks_beside_the_source_first(void)
{
    static const char source[] = "#include \"deep/inner.h\"";
    static const char *const files[][2] = {
        {"src/deep/inner.h", "#include \"x.h\""}, {"src/deep/x.h", "in_includers"}, {"x.h", "in_working"}, {"src/x.h", "in_sources"},
    };
    MAKE_FOLDER("src");
    MAKE_FOLDER("src/deep");
    for (size_t i = 0; i < COUNT(files); ++i) {
        FILE *file = fopen(files[i][0], "w");
        CHECK(file && fputs(files[i][1], file) >= 0 && fclose(file) == 0);
        ID3DBlob *text;
        hlslc_status status = EXPORT(D3DPreprocess)(source, sizeof source, "src\\a.hlsl", NULL, D3D_COMPILE_STANDARD_FILE_INCLUDE, &text, NULL);
        CHECK(i == 0 ? status == FAIL : status == 0 && strstr(text_of(text), files[i][1]));
    }
    for (size_t i = 0; i < COUNT(files); ++i)
        CHECK(remove(files[i][0]) == 0);
}

static void an_effect_is_listed(void)
{
    ID3DBlob *code = compile("technique11 Faded { pass {} }", "fx_5_0", 0), *listing;
    CHECK(EXPORT(D3DDisassemble)(DATA(code), 0, NULL, &listing) == 0 && strstr(text_of(listing), "Faded"));
}

static void parts_come_out_and_go_in(void)
{
    ID3DBlob *code = compile(plain, "ps_5_0", 0), *marked, *part, *other;
    CHECK(EXPORT(D3DSetBlobPart)(DATA(code), D3D_BLOB_PRIVATE_DATA, 0, "note", 5, &marked) == 0);
    CHECK(EXPORT(D3DGetBlobPart)(DATA(marked), D3D_BLOB_PRIVATE_DATA, 0, &part) == 0 && !strcmp(text_of(part), "note"));
    CHECK(EXPORT(D3DStripShader)(DATA(marked), D3DCOMPILER_STRIP_PRIVATE_DATA, &part) == 0 && are_equal(part, code));
    CHECK(EXPORT(D3DGetInputAndOutputSignatureBlob)(DATA(code), &part) == 0);
    CHECK(EXPORT(D3DGetOutputSignatureBlob)(DATA(part), &other) == 0 && EXPORT(D3DGetInputSignatureBlob)(DATA(other), &part) < 0);
    CHECK(EXPORT(D3DGetDebugInfo)(DATA(code), &part) < 0 && !part);
    CHECK(EXPORT(D3DStripShader)("junk", 4, 0, &part) < 0 && EXPORT(D3DDisassemble)(NULL, 0, 0, NULL, &part) < 0);
}

static void files_are_written_read_and_compiled(void)
{
    static const char includer[] = "#include \"PLAIN.hlsl\"";
    ID3DBlob *text, *code, *messages;
    CHECK(EXPORT(D3DCreateBlob)(sizeof plain, &text) == 0);
    memcpy(CALL(text, GetBufferPointer), plain, sizeof plain);
    CHECK(EXPORT(D3DWriteBlobToFile)(text, u"plain.hlsl", 0) == 0 && EXPORT(D3DWriteBlobToFile)(text, u"plain.hlsl", 0) < 0);
    CHECK(EXPORT(D3DReadFileToBlob)(u"plain.hlsl", &code) == 0 && are_equal(code, text));
    CHECK(EXPORT(D3DCompileFromFile)(u"plain.hlsl", NULL, NULL, "main", "ps_5_0", 0, 0, &code, NULL) == 0);
    CHECK(are_equal(code, compile(plain, "ps_5_0", 0)));
    CHECK(EXPORT(D3DCompile2)(includer, sizeof includer, NULL, NULL, D3D_COMPILE_STANDARD_FILE_INCLUDE, "main", "ps_5_0",
                              0, 0, 0, NULL, 0, &text, NULL) == 0 && are_equal(code, text));
    CHECK(EXPORT(D3DPreprocess)(plain, sizeof plain, NULL, NULL, NULL, &text, NULL) == 0 && strstr(text_of(text), "tint"));
    CHECK(EXPORT(D3DCompileFromFile)(u"none", NULL, NULL, "main", "ps_5_0", 0, 0, &code, &messages) == (hlslc_status)0x80070002);
    CHECK(!code && strstr(text_of(messages), "'none'"));
}

static const char effect_function[] =
    "cbuffer Constants : register(b0) { float gain; }; Texture2D image : register(t0); SamplerState smooth : register(s0);\n"
    "export float4 shade(float2 uv : INPUT0) { return image.Sample(smooth, uv) * gain; }\n";

static void check_effect_function(ID3DBlob *code)
{
    void *reflection;
    CHECK(EXPORT(D3DReflectLibrary)(DATA(code), &(hlslc_guid)HLSLC_IID_D3D11_LIBRARY, &reflection) == 0);
    hlslc_library *functions = reflection;
    hlslc_function *function = CALL(functions, GetFunctionByIndex, 0), *none = CALL(functions, GetFunctionByIndex, 1);
    D3D11_FUNCTION_DESC whole;
    CHECK(CALL(none, GetDesc, &whole) < 0 && CALL(function, GetDesc, &whole) == 0 && !strcmp(whole.Name, "shade"));
    CHECK(whole.Version == 0xfff00040 && whole.MinFeatureLevel == 0x9100 && whole.BoundResources == 3);
    CHECK(whole.FunctionParameterCount == 1 && whole.HasReturn && !whole.Has10Level9VertexShader && whole.Has10Level9PixelShader);
    D3D11_PARAMETER_DESC uv;
    CHECK(CALL(CALL(function, GetFunctionParameter, 0), GetDesc, &uv) == 0 && !strcmp(uv.SemanticName, "INPUT0"));
    CHECK(uv.Columns == 2 && uv.Flags == D3D_PF_IN && uv.FirstInRegister == 0 && uv.FirstOutRegister == UINT32_MAX);
    CHECK(CALL(functions, Release) == 0);
}

static void direct2d_reflects_and_links_an_effect(void)
{
    ID3DBlob *code = compile(effect_function, "lib_4_0_level_9_1_ps_only", 0), *linked, *messages;
    check_effect_function(code);

    ID3D11Module *module;
    ID3D11ModuleInstance *instance, *entry;
    ID3D11Linker *linker;
    CHECK(EXPORT(D3DLoadModule)(DATA(code), &module) == 0 && CALL(module, CreateInstance, "first", &instance) == 0);
    CHECK(EXPORT(D3DCreateLinker)(&linker) == 0 && CALL(linker, UseLibrary, instance) == 0);
    CHECK(CALL(instance, BindConstantBuffer, 0, 0, 32) == 0 && CALL(instance, BindSampler, 0, 1, 1) == 0);
    CHECK(CALL(instance, BindResourceByName, "image", 4, 1) == 0 && CALL(instance, BindResourceByName, "none", 5, 1) == 1);

    D3D11_PARAMETER_DESC input = {.Name = "uv", .SemanticName = "TEXCOORD", .Type = D3D_SVT_FLOAT, .Class = D3D_SVC_VECTOR, .Rows = 1, .Columns = 4};
    D3D11_PARAMETER_DESC output = input;
    output.SemanticName = "SV_Target";
    ID3D11FunctionLinkingGraph *graph;
    ID3D11LinkingNode *first, *call, *last;
    CHECK(EXPORT(D3DCreateFunctionLinkingGraph)(0, &graph) == 0 && CALL(graph, SetInputSignature, &input, 1, &first) == 0);
    CHECK(CALL(graph, CallFunction, "first", module, "shade", &call) == 0 && CALL(graph, SetOutputSignature, &output, 1, &last) == 0);
    CHECK(CALL(graph, PassValueWithSwizzle, first, 0, "zw", call, 0, "xy") == 0);
    CHECK(CALL(graph, PassValue, call, D3D_RETURN_PARAMETER_INDEX, last, 0) == 0);
    CHECK(CALL(graph, CreateModuleInstance, &entry, &messages) == 0 && !messages);
    CHECK(CALL(graph, PassValue, first, 0, last, 0) < 0 && CALL(graph, GetLastError, &messages) == 0 && messages);
    CHECK(CALL(graph, Release) == 0 && CALL(module, Release) == 0 && CALL(instance, Release) == 0);

    CHECK(CALL(linker, Link, entry, "main", "ps_4_0_level_9_1", 0, &linked, &messages) == 0 && !messages);
    hlslc_reflection *reflection = reflect(linked, (hlslc_guid)HLSLC_IID_D3D11_REFLECTION);
    D3D11_SHADER_INPUT_BIND_DESC image;
    D3D11_SHADER_VARIABLE_DESC gain;
    CHECK(CALL(reflection, GetResourceBindingDescByName, "first::image", &image) == 0 && image.BindPoint == 4);
    CHECK(CALL(CALL(reflection, GetVariableByName, "gain"), GetDesc, &gain) == 0 && gain.StartOffset == 32);
}

static void the_rest_are_exported_and_say_no(void)
{
    static const char *const names[] = {
        "D3DCompressShaders", "D3DDecompressShaders", "D3DDisassemble10Effect", "D3DDisassemble11Trace",
        "D3DGetTraceInstructionOffsets", "D3DReturnFailure1",
    };
    typedef hlslc_status (HLSLC_CALL *any_export)(size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t);
    for (size_t i = 0; i < sizeof names / sizeof *names; ++i) {
        any_export export = (any_export)find(names[i]);
        /* On 32-bit Windows a function pops its own arguments, so spare ones would upset the stack. */
        CHECK(sizeof(void *) == 4 || export(0, 0, 0, 0, 0, 0, 0, 0) == NOT_IMPLEMENTED);
    }
    find("DebugSetMute");
}

static void *compile_often(void *expected)
{
    for (int i = 0; i < 20; ++i) {
        ID3DBlob *code = compile(material, "ps_5_0", 0);
        CHECK(are_equal(code, expected) && CALL(code, Release) == 0);
    }
    return NULL;
}

static void threads_get_the_same_bytes(void)
{
    ID3DBlob *expected = compile(material, "ps_5_0", 0);
    pthread_t threads[8];
    for (size_t i = 0; i < 8; ++i)
        CHECK(pthread_create(&threads[i], NULL, compile_often, expected) == 0);
    for (size_t i = 0; i < 8; ++i)
        CHECK(pthread_join(threads[i], NULL) == 0);
}

int main(int count, char **arguments)
{
    CHECK(count == 2 && (library = LOAD(library_path = arguments[1])));
#ifdef _WIN32
    /* The first resource of type RT_VERSION. */
    CHECK(FindResourceA(library, "#1", "#16"));
#endif
    monogame_reads_defaults_then_strips();
    bgfx_needs_exact_usage();
    wgpu_dawn_and_shadercross_compile_for_direct3d_12();
    angle_retries_without_loop_attributes();
    sokol_splits_diagnostics_at_colons();
    a_listing_comes_in_regions();
    a_listing_heeds_its_flags();
    each_fault_has_its_status();
    damaged_bytecode_has_its_status();
    level_9_has_its_code_first();
    model_5_1_records_its_own_flags();
    classes_know_their_relatives();
    a_template_lends_its_uavs();
    the_standard_handler_looks_beside_the_source_first();
    an_effect_is_listed();
    parts_come_out_and_go_in();
    files_are_written_read_and_compiled();
    direct2d_reflects_and_links_an_effect();
    the_rest_are_exported_and_say_no();
    threads_get_the_same_bytes();
    reshade_lists_and_unloads_each_time();
    return 0;
}
