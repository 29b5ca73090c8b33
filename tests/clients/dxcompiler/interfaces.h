// The interfaces of a dxcompiler library.
#pragma once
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
enum : uint32_t { UTF8 = 65001, WIDE = sizeof(wchar_t) == 2 ? 1200 : 12000 };
enum : uint32_t { OBJECT = 1, ERRORS = 2, HASH = 4, REFLECTION = 8, ROOT_SIGNATURE = 9, KINDS = 10 };

const Id COMPILER_CLASS = {0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
const Id UTILS_CLASS = {0x6245d6af, 0x66e0, 0x48fd, {0x80, 0xb4, 0x4d, 0x27, 0x17, 0x96, 0x74, 0x8c}};
const Id ARGUMENTS_CLASS = {0x3e56ae82, 0x224d, 0x470f, {0xa1, 0xa1, 0xfe, 0x30, 0x16, 0xee, 0x9f, 0x9d}};
const Id PARTS_CLASS = {0xb9f54489, 0x55b8, 0x400c, {0xba, 0x3a, 0x16, 0x75, 0xe4, 0x72, 0x8b, 0x91}};
const Id BUILDER_CLASS = {0x94134294, 0x411f, 0x4574, {0xb4, 0xd0, 0x87, 0x41, 0xe2, 0x52, 0x40, 0xd2}};
const Id PARTS = {0xd2c21b26, 0x8350, 0x4bdc, {0x97, 0x6a, 0x33, 0x1c, 0xe6, 0xf4, 0xc5, 0x4c}};
const Id BUILDER = {0x334b1f50, 0x2292, 0x4b35, {0x99, 0xa1, 0x25, 0x58, 0x8d, 0x8c, 0x17, 0xfe}};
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
    virtual Status METHOD container_part(const Buffer *, uint32_t tag, const char **, uint32_t *size) = 0;
    virtual Status METHOD reflection(const Buffer *, const Id &, void *) = 0;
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
    virtual Status METHOD disassemble(Blob *, Blob **) = 0;
};
struct Compiler3 : Counted {
    virtual Status METHOD compile(const Buffer *, const Text *, uint32_t, Includes *, const Id &, Result **) = 0;
    virtual Status METHOD disassemble(const Buffer *, const Id &, Result **) = 0;
};
struct Parts : Counted {
    virtual Status METHOD load(Blob *) = 0;
    virtual Status METHOD count(uint32_t *) = 0;
    virtual Status METHOD tag(uint32_t index, uint32_t *) = 0;
    virtual Status METHOD contents(uint32_t index, Blob **) = 0;
    virtual Status METHOD find(uint32_t tag, uint32_t *index) = 0;
    virtual Status METHOD reflection(uint32_t index, const Id &, void *) = 0;
};
struct Builder : Counted {
    virtual Status METHOD load(Blob *) = 0;
    virtual Status METHOD add(uint32_t tag, Blob *) = 0;
    virtual Status METHOD remove(uint32_t tag) = 0;
    virtual Status METHOD finish(Result **) = 0;
};
struct Version : Counted {
    virtual Status METHOD version(uint32_t *major, uint32_t *minor) = 0;
};
