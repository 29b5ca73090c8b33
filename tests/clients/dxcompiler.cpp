// Prints what an application can see of a dxcompiler library. The text must be the same for hlslc's and Microsoft's.
//
//   dxcompiler LIBRARY
//
// It runs in a folder of its own, as it writes files.
#include "dxcompiler/interfaces.h"
#include "dxcompiler/reflection.h"

static Status(METHOD *create)(const Id &, const Id &, void *);
static Utils *utils;
static Library *library;
static Compiler3 *compiler;
static const char SHADER[] = "float4 main() : SV_Target { return 1; }";

static bool is(Counted *object, const Id &interface_id) {
    Counted *other = nullptr;
    return !object->query(interface_id, &other) && other->release();
}

// The wording of messages and the words of a module are each compiler's own, so only the form of those is shown.
static void show(const char *label, Status status, Blob *blob, bool shows_size = true) {
    printf("%s: %x", label, status);
    if (!status && blob) {
        int32_t is_known = 0;
        uint32_t code_page = 0;
        bool is_utf8 = is(blob, BLOB_UTF8), is_wide = is(blob, BLOB_WIDE);
        size_t unit = 1, size = blob->size();
        if (is(blob, BLOB_ENCODING))
            blob->encoding(&is_known, &code_page);
        if (is_known && code_page == WIDE)
            unit = sizeof(wchar_t);
        printf(" %s", !is_known ? "unknown" : code_page == UTF8 ? "utf8" : code_page == WIDE ? "wide" : "other");
        if (is_utf8 || is_wide)
            printf(" string (%s)", blob->length() + 1 == size / unit ? "and a NUL" : "bare");
        shows_size ? printf(" size %u", unsigned(size / unit)) : printf(size > unit ? " filled" : " empty");
        blob->release();
    }
    puts(blob || status ? "" : " null");
}

#define SHOW(call) do { Blob *out = nullptr; Status status = call; show(#call, status, out); } while (0)

static bool holds(Blob *blob, const char *text) {
    for (size_t at = 0; blob && at + strlen(text) <= blob->size(); ++at)
        if (!memcmp(blob->data() + at, text, strlen(text)))
            return true;
    return false;
}

// `expected` is looked for in the result and in the messages.
static void show(const char *label, Status status, Result *result, const char *expected = "\x03\x02\x23\x07") {
    Blob *blob = nullptr, *name = nullptr;
    printf("-- %s: %x\n", label, status);
    if (status)
        return;
    result->status(&status);
    printf("status %x, primary %u, outputs", status, result->primary());
    for (uint32_t kind = 0; kind < KINDS; ++kind)
        if (result->has(kind))
            printf(" %u", kind);
    status = result->result(&blob);
    printf("\nin the result: %d\n", holds(blob, expected));
    show("result", status, blob, false);
    status = result->errors(&blob);
    printf("in the messages: %d\n", holds(blob, expected));
    show("messages", status, blob, false);
    blob = nullptr, status = result->output(ERRORS, BLOB_UTF8, &blob, nullptr);
    show("messages as a string", status, blob, false);
    blob = nullptr, status = result->output(OBJECT, BLOB, &blob, &name);
    show("object", status, blob, false);
    show("its name", 0, name);
    printf("references left: %u\n", result->release());
}

static void compile(const char *label, Buffer source, Words words, const char *expected, Includes *includes = nullptr) {
    Result *result = nullptr;
    Status status = compiler->compile(&source, words.begin(), words.size(), includes, RESULT, &result);
    show(label, status, result, expected);
}

static Buffer text(const char *source) {
    return {source, strlen(source), 0};
}

// It has one file, and prints each name that it is asked for.
struct OneFile : Includes {
    Status METHOD query(const Id &, void *) override { return 0x80004002; }
    uint32_t METHOD add_reference() override { return 1; }
    uint32_t METHOD release() override { return 1; }
    Status METHOD load(Text name, Blob **blob) override {
        printf("asked for ");
        for (Text at = name; *at; ++at)
            putchar(*at == L'\\' ? '/' : *at);
        puts("");
        *blob = nullptr;
        return wcsstr(name, L"lib") ? utils->copy(L"#define ONE 1\n", 14 * sizeof(wchar_t), WIDE, blob) : 0x80070002;
    }
};

static void blobs() {
    Blob *plain, *bare, *wide;
    const uint32_t utf8 = UTF8;
    SHOW(utils->copy("abc", 3, 0, &out));
    SHOW(utils->copy("abc", 3, UTF8, &out));
    SHOW(utils->copy("abc", 4, UTF8, &out));
    SHOW(utils->copy("", 0, UTF8, &out));
    SHOW(utils->copy(L"abc", 3 * sizeof(wchar_t), WIDE, &out));
    SHOW(utils->pin("abc", 3, UTF8, &out));
    SHOW(utils->pin("abc", 4, UTF8, &out));
    SHOW(library->copy("abc", 3, UTF8, &out));
    SHOW(library->pin("abc", 3, 0, &out));
    utils->pin("\xef\xbb\xbf" "abc", 6, 0, &plain);
    utils->pin("a\xc3\xa9", 3, UTF8, &bare);
    utils->pin(L"a\xe9", 2 * sizeof(wchar_t), WIDE, &wide);
    SHOW(utils->as_utf8(plain, &out));
    SHOW(utils->as_utf8(bare, &out));
    SHOW(utils->as_utf8(wide, &out));
    SHOW(utils->as_wide(bare, &out));
    SHOW(library->as_utf8(bare, &out));
    SHOW(library->as_utf8(wide, &out));
    SHOW(library->as_wide(bare, &out));
    SHOW(utils->part(bare, 1, 2, &out));
    SHOW(library->part(bare, 2, 2, &out));
    SHOW(utils->load(L"a.h", nullptr, &out));
    SHOW(library->load(L"a.h", &utf8, &out));
    SHOW(utils->load(L"missing.h", nullptr, &out));
    printf("references left: %u %u %u\n", plain->release(), bare->release(), wide->release());
}

static void arguments() {
    const Define defines[] = {{L"A", L"1"}, {L"B", nullptr}, {L"C", L""}};
    const Text words[] = {L"-spirv", L"-E", L"other", L"-Tvs_6_0"};
    const char *narrow = "-Zpr";
    Arguments *all;
    printf("arguments: %x", utils->arguments(L"a.hlsl", L"main", L"ps_6_0", words, 4, defines, 3, &all));
    all->add(words, 1), all->add_utf8(&narrow, 1), all->add_defines(defines, 1);
    for (uint32_t index = 0; index < all->count(); ++index)
        printf(" %ls", all->words()[index]);
    all->release();
    Status status = create(ARGUMENTS_CLASS, ARGUMENTS, &all);
    printf("\nnew arguments: %x %u\n", status, all->count());
    all->release();
}

static void compilations() {
    const char *magic = "\x03\x02\x23\x07", *including = "#include \"a.h\"\nfloat4 main() : SV_Target { return ONE; }";
    const char *truncating = "float2 main(float4 a : A) : SV_Target { return a; }";
    const wchar_t wide[] = L"float4 main() : SV_Target { return 1; }";
    Includes *files;
    OneFile one_file;
    utils->includes(&files);
    compile("plain", text(SHADER), {L"-T", L"ps_6_0", L"-spirv"}, magic);
    compile("named, with a NUL", {SHADER, sizeof SHADER, UTF8}, {L"-Tps_5_0", L"-spirv", L"-Fo", L"a.spv"}, magic);
    compile("wide", {wide, sizeof wide, WIDE}, {L"-Tps_6_0", L"-spirv"}, magic);
    compile("an error", text("\nint a = b;"), {L"a.hlsl", L"-Tps_6_0", L"-spirv"}, "a.hlsl:2:9: error: ");
    compile("no name", text("\nint a = b;"), {L"-Tps_6_0", L"-spirv"}, "hlsl.hlsl:2:9: error: ");
    compile("a warning", text(truncating), {L"-Tps_6_0", L"-spirv"}, " [-Wconversion]");
    compile("as an error", text(truncating), {L"-Tps_6_0", L"-spirv", L"-WX"}, " [-Werror,-Wconversion]");
    compile("an unknown option", text(SHADER), {L"-Tps_6_0", L"-odd"}, "'-odd'");
    compile("no handler", text(including), {L"-Tps_6_0", L"-spirv"}, "a.h");
    compile("the default handler", text(including), {L"-Tps_6_0", L"-spirv"}, magic, files);
    compile("a handler", text(including), {L"src/b.hlsl", L"-Tps_6_0", L"-spirv", L"-Ino", L"-Ilib"}, magic, &one_file);
    compile("beside the source", text(including), {L"b.hlsl", L"-Tps_6_0", L"-spirv", L"-Ilib/"}, magic, &one_file);
    compile("preprocessing", text("A"), {L"-P", L"-DA=found"}, "found");
    compile("dependencies", text(including), {L"b.hlsl", L"-Tps_6_0", L"-M"}, "a.h", files);
    SHOW(files->load(L"a.h", &out));
    SHOW(files->load(L"missing.h", &out));
    files->release();
}

static void older_compilations() {
    const char source[] = "float4 go() : SV_Target { return A; }";
    const Define define = {L"A", L"123"};
    const Text spirv = L"-spirv";
    Compiler2 *older;
    Result *result;
    Blob *blob;
    compiler->query(COMPILER2, &older);
    library->pin(source, sizeof source - 1, UTF8, &blob);
    Status status = older->compile(blob, L"a.hlsl", L"go", L"ps_6_0", &spirv, 1, &define, 1, nullptr, &result);
    show("IDxcCompiler", status, result);
    status = older->preprocess(blob, L"a.hlsl", nullptr, 0, &define, 1, nullptr, &result);
    show("its preprocessor", status, result, "123");
    blob->release(), older->release();
}

static uint32_t tag(const char *letters) {
    return letters[0] | letters[1] << 8 | letters[2] << 16 | letters[3] << 24;
}

static Buffer bytes(Blob *blob) {
    return {blob->data(), blob->size(), 0};
}

// An output of a compilation that succeeds.
static Blob *make(const char *source, Words words, uint32_t kind = OBJECT) {
    Buffer buffer = text(source);
    Result *result;
    Blob *blob = nullptr;
    compiler->compile(&buffer, words.begin(), words.size(), nullptr, RESULT, &result);
    result->output(kind, BLOB, &blob, nullptr), result->release();
    return blob;
}

static void show_parts(const char *label, Blob *shader) {
    Parts *parts;
    uint32_t count = 0, letters;
    create(PARTS_CLASS, PARTS, &parts), parts->load(shader), parts->count(&count);
    printf("%s:", label);
    for (uint32_t index = 0; index < count && !parts->tag(index, &letters); ++index)
        printf(" %.4s", (const char *)&letters);
    puts(""), parts->release(), shader->release();
}

static const char ROOTED[] = R"hlsl(
    #define NARROW "CBV(b0)"
    #define WIDE NARROW ", SRV(t0), RootFlags(CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED)"
    float4 tint;
    ByteAddressBuffer words;
    [RootSignature(WIDE)] float4 main(float a : A) : SV_Target { return tint * a * words.Load(0); })hlsl";

static void outputs() {
    compile("DXIL", text(ROOTED), {L"-Tps_6_0", L"-Fo", L"a.dxil"}, "DXIL");
    compile("stripped", text(ROOTED), {L"-Tps_6_0", L"-Qstrip_reflect", L"-Qstrip_rootsignature"}, "RTS0");
    compile("a root signature alone", text(ROOTED), {L"-Trootsig_1_1", L"-EWIDE"}, "RTS0");
    show_parts("whole", make(ROOTED, {L"-Tps_6_0"}));
    show_parts("stripped", make(ROOTED, {L"-Tps_6_0", L"-Qstrip_reflect", L"-Qstrip_rootsignature"}));
    show_parts("for an early validator", make(SHADER, {L"-Tps_6_0", L"-validator-version", L"1.4"}));
    show_parts("its root signature", make(ROOTED, {L"-Tps_6_0"}, ROOT_SIGNATURE));
    show("its hash", 0, make(ROOTED, {L"-Tps_6_0", L"-validator-version", L"1.4"}, HASH));

    Blob *shader = make(ROOTED, {L"-Tps_6_0"}), *signature = make(ROOTED, {L"-Tps_6_0"}, ROOT_SIGNATURE), *listing;
    Buffer whole = bytes(shader), alone = bytes(signature), source = text(ROOTED);
    Compiler2 *older;
    Result *result;
    printf("no listing: %x", compiler->disassemble(&source, RESULT, &result));
    printf(" %x\n", compiler->disassemble(&alone, RESULT, &result));
    compiler->disassemble(&whole, RESULT, &result), result->result(&listing);
    printf("a listing of kind %u: %d\n", result->primary(), holds(listing, "define void @main()"));
    show("it", 0, listing, false), result->release();
    compiler->query(COMPILER2, &older);
    Status status = older->disassemble(shader, &listing);
    show("the older way", status, listing, false), older->release();
    for (const Buffer *buffer : {&whole, &alone, &source}) {
        const char *start = nullptr;
        uint32_t size = 0;
        status = utils->container_part(buffer, tag("HASH"), &start, &size);
        printf("a part: %x %u %d\n", status, size, start && !memcmp(start - 8, "HASH", 4));
    }
    shader->release(), signature->release();
}

static void parts() {
    Blob *shader = make(ROOTED, {L"-Tps_6_0"}), *other;
    Reflection *reflection;
    Parts *parts;
    uint32_t index = 0;
    create(PARTS_CLASS, PARTS, &parts), utils->copy(ROOTED, sizeof ROOTED, 0, &other);
    printf("nothing loaded: %x", parts->count(&index));
    printf(", no container: %x\n", parts->load(other));
    parts->load(shader), shader->release(), other->release();
    printf("lacking: %x %x", parts->tag(99, &index), parts->find(tag("PRIV"), &index));
    parts->find(tag("RTS0"), &index);
    printf(" %x\n", parts->reflection(index, SHADER_REFLECTION, &reflection));
    SHOW(parts->contents(index, &out));
    parts->find(tag("DXIL"), &index), parts->reflection(index, SHADER_REFLECTION, &reflection), parts->release();
    show_reflection(reflection, false), show_misuse(reflection);
    printf("references left: %u\n", reflection->release());
}

// Gives the shader private data, and the root signature of a macro.
static void build(Text macro) {
    Blob *shader = make(ROOTED, {L"-Tps_6_0"}), *alone = make(ROOTED, {L"-Trootsig_1_1", L"-E", macro}), *part, *made;
    Buffer container = bytes(alone);
    Builder *builder;
    Result *result;
    Status status;
    const char *start;
    uint32_t size;
    utils->container_part(&container, tag("RTS0"), &start, &size), utils->copy(start, size, 0, &part);
    create(BUILDER_CLASS, BUILDER, &builder), builder->load(shader);
    printf("refused: %x %x %x %x\n", builder->add(tag("RTS0"), part), builder->add(tag("PSV0"), part),
           builder->remove(tag("DXIL")), builder->remove(tag("PRIV")));
    builder->remove(tag("RTS0")), builder->remove(tag("STAT"));
    builder->add(tag("PRIV"), part), builder->add(tag("RTS0"), part);
    builder->finish(&result), result->status(&status), result->result(&made);
    printf("built: %x\n", status);
    if (!status)
        show_parts("with", made);
    result->release(), builder->release(), part->release(), alone->release(), shader->release();
}

static void reflect(const char *label, const char *source, Words words, uint32_t kind = OBJECT) {
    Blob *blob = make(source, words, kind);
    Buffer buffer = bytes(blob);
    Reflection *reflection = nullptr;
    printf("-- %s: %x\n", label, utils->reflection(&buffer, SHADER_REFLECTION, &reflection));
    blob->release();
    if (reflection)
        show_reflection(reflection, false), reflection->release();
}

static void reflect_library(uint32_t kind) {
    Blob *blob = make(R"hlsl(
        RaytracingAccelerationStructure scene : register(t2, space1);
        StructuredBuffer<float2> points; RWStructuredBuffer<int> counts; Texture2D maps[2]; SamplerState plain;
        cbuffer View { float near, unused; }
        struct Payload { double depth; };
        [shader("raygeneration")] void trace() {
            Payload payload = { points[0].x };
            TraceRay(scene, 0, 255, 0, 1, 0, (RayDesc)near, payload);
            counts[0] = payload.depth;
        }
        [shader("pixel")] [earlydepthstencil] float4 draw(float2 at : AT) : SV_Target { return maps[1].Sample(plain, at); }
        export float half_way() { return near / 2; })hlsl", {L"-Tlib_6_3"}, kind);
    Buffer buffer = bytes(blob);
    LibraryReflection *reflection = nullptr;
    Reflection *shader = nullptr;
    printf("-- a library: %x, as a shader %x\n", utils->reflection(&buffer, LIBRARY_REFLECTION, &reflection),
           utils->reflection(&buffer, SHADER_REFLECTION, &shader));
    blob->release();
    if (reflection)
        show_library(reflection), reflection->release();
}

static void reflections() {
    reflect("buffers", R"hlsl(
        struct Base { half h; uint flags : 3; uint rest : 9; };
        struct Light : Base { float3 colour; row_major float2x3 turn[2]; uint64_t key; };
        cbuffer Scene : register(b2, space1) { Light sun; bool2 unused[3]; float4x4 view; }
        tbuffer Bones { int4 bones[2]; }
        ConstantBuffer<Base> bases[3];
        StructuredBuffer<Light> lights[2];
        AppendStructuredBuffer<uint> found;
        RWTexture2D<unorm float2> image;
        RWByteAddressBuffer raw;
        Texture2DMS<int3, 4> layers[] : register(t0, space2);
        TextureCube<float> shadow;
        SamplerComparisonState nearer;
        [numthreads(8, 4, 2)] void main(uint i : SV_GroupIndex) {
            found.Append(sun.flags + bones[i].x + bases[i].rest + lights[1][i].key / i + layers[i].Load(0, 0).x);
            image[i.xx] = shadow.SampleCmpLevelZero(nearer, 1, view[0][0]), raw.Store(0, WaveGetLaneCount());
        })hlsl", {L"-Tcs_6_2", L"-enable-16bit-types"});
    reflect("a pixel", R"hlsl(
        [earlydepthstencil]
        float2 main(float2 a : a1, float3 b[2] : B, min16float c : C, float4 p : SV_Position, out uint m : SV_Coverage)
            : SV_Target1 { m = 1; return a.y + b[1].z + c + p.x; })hlsl", {L"-Tps_6_0"});
    reflect("geometry", R"hlsl(
        struct V { float4 p : SV_Position; };
        [maxvertexcount(5)] [instance(2)]
        void main(line V v[2], inout TriangleStream<V> all) { all.Append(v[1]); })hlsl", {L"-Tgs_6_0"});
    const char *patches = R"hlsl(
        struct V { float3 p : P; };
        struct F { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; };
        F factors() { return (F)1; }
        [domain("tri")] [partitioning("pow2")] [outputtopology("triangle_ccw")] [outputcontrolpoints(4)]
        [patchconstantfunc("factors")] V hull(InputPatch<V, 6> v, uint i : SV_OutputControlPointID) { return v[i]; }
        [domain("tri")] float4 domain(F f, OutputPatch<V, 4> v) : SV_Position { return f.inside * v[0].p.x; })hlsl";
    reflect("a hull", patches, {L"-Ths_6_0", L"-Ehull"});
    reflect("a domain", patches, {L"-Tds_6_0", L"-Edomain"});
    reflect("stripped", ROOTED, {L"-Tps_6_0", L"-Qstrip_reflect"});
    reflect("apart", ROOTED, {L"-Tps_6_0", L"-Qstrip_reflect"}, REFLECTION);
    reflect("no shader", ROOTED, {L"-Tps_6_0"}, ROOT_SIGNATURE);
    reflect("no container", ROOTED, {L"-Tps_6_0"}, HASH);
    reflect_library(OBJECT), reflect_library(REFLECTION);
}

int main(int count, char **words) {
    auto module = count == 2 ? OPEN(words[1]) : nullptr;
    FILE *file = fopen("a.h", "wb");
    if (!module || !file || fputs("#define ONE 1\n", file) < 0 || fclose(file))
        return 2;
    create = (decltype(create))FIND(module, "DxcCreateInstance");
    Counted *nothing;
    printf("an unknown class: %x\n", create(BLOB, BLOB, &nothing));
    printf("an unknown interface: %x\n", create(COMPILER_CLASS, BLOB, &nothing));
    Version *version;
    uint32_t major, minor;
    if (create(COMPILER_CLASS, COMPILER3, &compiler) || create(UTILS_CLASS, UTILS, &utils) || utils->query(LIBRARY, &library)
        || compiler->query(VERSION, &version) || version->version(&major, &minor))
        return 1;
    printf("version %u.%u, with its commit: %d\n", major, minor, is(compiler, VERSION2));
    blobs(), arguments(), compilations(), older_compilations();
    outputs(), parts(), build(L"WIDE"), build(L"NARROW"), reflections();
    version->release(), library->release();
    printf("references left: %u %u\n", compiler->release(), utils->release());
}
