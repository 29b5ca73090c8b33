// Prints what an application can see of a dxcompiler library. The text must be the same for hlslc's and Microsoft's.
//
//   dxcompiler LIBRARY
//
// It runs in a folder of its own, as it writes files.
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <cwchar>
#include <initializer_list>

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#define METHOD __stdcall
#define OPEN LoadLibraryA
#define FIND (void *)GetProcAddress
#else
#include <dlfcn.h>
#define METHOD
#define OPEN(name) dlopen(name, RTLD_NOW)
#define FIND dlsym
#endif

using Status = uint32_t;
using Text = const wchar_t *;
using Words = std::initializer_list<Text>;
struct Id { uint32_t a; uint16_t b, c; uint8_t d[8]; };
struct Buffer { const void *data; size_t size; uint32_t encoding; };
struct Define { Text name, value; };
enum : uint32_t { UTF8 = 65001, WIDE = sizeof(wchar_t) == 2 ? 1200 : 12000, OBJECT = 1, ERRORS = 2, KINDS = 8 };

const Id COMPILER_CLASS = {0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
const Id UTILS_CLASS = {0x6245d6af, 0x66e0, 0x48fd, {0x80, 0xb4, 0x4d, 0x27, 0x17, 0x96, 0x74, 0x8c}};
const Id ARGUMENTS_CLASS = {0x3e56ae82, 0x224d, 0x470f, {0xa1, 0xa1, 0xfe, 0x30, 0x16, 0xee, 0x9f, 0x9d}};
const Id BLOB = {0x8ba5fb08, 0x5195, 0x40e2, {0xac, 0x58, 0x0d, 0x98, 0x9c, 0x3a, 0x01, 0x02}};
const Id BLOB_ENCODING = {0x7241d424, 0x2646, 0x4191, {0x97, 0xc0, 0x98, 0xe9, 0x6e, 0x42, 0xfc, 0x68}};
const Id BLOB_UTF8 = {0x3da636c9, 0xba71, 0x4024, {0xa3, 0x01, 0x30, 0xcb, 0xf1, 0x25, 0x30, 0x5b}};
const Id BLOB_WIDE = {0xa3f84eab, 0x0faa, 0x497e, {0xa3, 0x9c, 0xee, 0x6e, 0xd6, 0x0b, 0x2d, 0x84}};
const Id COMPILER2 = {0xa005a9d9, 0xb8bb, 0x4594, {0xb5, 0xc9, 0x0e, 0x63, 0x3b, 0xec, 0x4d, 0x37}};
const Id COMPILER3 = {0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}};
const Id VERSION = {0xb04f5b50, 0x2059, 0x4f12, {0xa8, 0xff, 0xa1, 0xe0, 0xcd, 0xe1, 0xcc, 0x7e}};
const Id VERSION2 = {0xfb6904c4, 0x42f0, 0x4b62, {0x9c, 0x46, 0x98, 0x3a, 0xf7, 0xda, 0x7c, 0x83}};
const Id UTILS = {0x4605c4cb, 0x2019, 0x492a, {0xad, 0xa4, 0x65, 0xf2, 0x0b, 0xb7, 0xd6, 0x7f}};
const Id LIBRARY = {0xe5204dc7, 0xd18c, 0x4c3c, {0xbd, 0xfb, 0x85, 0x16, 0x73, 0x98, 0x0f, 0xe7}};
const Id RESULT = {0x58346cda, 0xdde7, 0x4497, {0x94, 0x61, 0x6f, 0x87, 0xaf, 0x5e, 0x06, 0x59}};
const Id ARGUMENTS = {0x73effe2a, 0x70dc, 0x45f8, {0x96, 0x90, 0xef, 0xf6, 0x4c, 0x02, 0x42, 0x9d}};

struct Counted {
    virtual Status METHOD query(const Id &, void *) = 0;
    virtual uint32_t METHOD add_reference() = 0;
    virtual uint32_t METHOD release() = 0;
};
struct Blob : Counted {
    virtual const char *METHOD data() = 0;
    virtual size_t METHOD size() = 0;
    virtual Status METHOD encoding(int32_t *is_known, uint32_t *code_page) = 0;
    virtual const void *METHOD string() = 0;
    virtual size_t METHOD length() = 0;
};
struct Includes : Counted {
    virtual Status METHOD load(Text, Blob **) = 0;
};
struct Result : Counted {
    virtual Status METHOD status(Status *) = 0;
    virtual Status METHOD result(Blob **) = 0;
    virtual Status METHOD errors(Blob **) = 0;
    virtual int32_t METHOD has(uint32_t kind) = 0;
    virtual Status METHOD output(uint32_t kind, const Id &, Blob **, Blob **name) = 0;
    virtual uint32_t METHOD count() = 0;
    virtual uint32_t METHOD kind(uint32_t index) = 0;
    virtual uint32_t METHOD primary() = 0;
};
struct Arguments : Counted {
    virtual const Text *METHOD words() = 0;
    virtual uint32_t METHOD count() = 0;
    virtual Status METHOD add(const Text *, uint32_t) = 0;
    virtual Status METHOD add_utf8(const char *const *, uint32_t) = 0;
    virtual Status METHOD add_defines(const Define *, uint32_t) = 0;
};
struct Utils : Counted {
    virtual Status METHOD part(Blob *, uint32_t offset, uint32_t length, Blob **) = 0;
    virtual Status METHOD pin(const void *, uint32_t size, uint32_t code_page, Blob **) = 0;
    virtual Status METHOD take() = 0;
    virtual Status METHOD copy(const void *, uint32_t size, uint32_t code_page, Blob **) = 0;
    virtual Status METHOD load(Text, const uint32_t *code_page, Blob **) = 0;
    virtual Status METHOD stream() = 0;
    virtual Status METHOD includes(Includes **) = 0;
    virtual Status METHOD as_utf8(Blob *, Blob **) = 0;
    virtual Status METHOD as_wide(Blob *, Blob **) = 0;
    virtual Status METHOD container_part() = 0;
    virtual Status METHOD reflection() = 0;
    virtual Status METHOD arguments(Text name, Text entry, Text profile, const Text *, uint32_t, const Define *, uint32_t,
                                    Arguments **) = 0;
};
struct Library : Counted {
    virtual Status METHOD set_allocator(void *) = 0;
    virtual Status METHOD part(Blob *, uint32_t offset, uint32_t length, Blob **) = 0;
    virtual Status METHOD load(Text, const uint32_t *code_page, Blob **) = 0;
    virtual Status METHOD pin(const void *, uint32_t size, uint32_t code_page, Blob **) = 0;
    virtual Status METHOD copy(const void *, uint32_t size, uint32_t code_page, Blob **) = 0;
    virtual Status METHOD take() = 0;
    virtual Status METHOD includes(Includes **) = 0;
    virtual Status METHOD stream() = 0;
    virtual Status METHOD as_utf8(Blob *, Blob **) = 0;
    virtual Status METHOD as_wide(Blob *, Blob **) = 0;
};
struct Compiler2 : Counted {
    virtual Status METHOD compile(Blob *, Text name, Text entry, Text profile, const Text *, uint32_t, const Define *,
                                  uint32_t, Includes *, Result **) = 0;
    virtual Status METHOD preprocess(Blob *, Text name, const Text *, uint32_t, const Define *, uint32_t, Includes *,
                                     Result **) = 0;
};
struct Compiler3 : Counted {
    virtual Status METHOD compile(const Buffer *, const Text *, uint32_t, Includes *, const Id &, Result **) = 0;
};
struct Version : Counted {
    virtual Status METHOD version(uint32_t *major, uint32_t *minor) = 0;
};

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
    version->release(), library->release();
    printf("references left: %u %u\n", compiler->release(), utils->release());
}
