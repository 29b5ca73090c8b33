// ID3D12ShaderReflection, and a walk that prints all of it.
#pragma once
#include "interfaces.h"

const Id SHADER_REFLECTION = {0x5a58797d, 0xa72c, 0x478d, {0x8b, 0xa2, 0xef, 0xc6, 0xb0, 0xef, 0xe8, 0x8e}};

struct ShaderDescription {
    uint32_t version;
    const char *creator;
    uint32_t flags, buffers, bindings, inputs, outputs, counts[19], geometry[3], patch_constants, stage[5], more_counts[3];
};
struct BufferDescription { const char *name; uint32_t kind, variables, size, flags; };
struct VariableDescription { const char *name; uint32_t offset, size, flags; void *value; uint32_t objects[4]; };
struct TypeDescription { uint32_t kind, scalar, rows, columns, elements, members, offset; const char *name; };
struct BindingDescription { const char *name; uint32_t words[9]; };
struct ParameterDescription { const char *name; uint32_t words[4]; uint8_t mask, usage; uint32_t stream, precision; };

struct Type {
    virtual Status METHOD describe(TypeDescription *) = 0;
    virtual Type *METHOD member(uint32_t) = 0;
    virtual Type *METHOD member_named(const char *) = 0;
    virtual const char *METHOD member_name(uint32_t) = 0;
    virtual Status METHOD equals(Type *) = 0;
    virtual Type *METHOD pointee() = 0;
    virtual Type *METHOD base() = 0;
    virtual uint32_t METHOD interfaces() = 0;
    virtual Type *METHOD interface_at(uint32_t) = 0;
    virtual Status METHOD is_of_type(Type *) = 0;
    virtual Status METHOD implements(Type *) = 0;
};
struct ConstantBuffer;
struct Variable {
    virtual Status METHOD describe(VariableDescription *) = 0;
    virtual Type *METHOD type() = 0;
    virtual ConstantBuffer *METHOD buffer() = 0;
    virtual uint32_t METHOD interface_slot(uint32_t) = 0;
};
struct ConstantBuffer {
    virtual Status METHOD describe(BufferDescription *) = 0;
    virtual Variable *METHOD variable(uint32_t) = 0;
    virtual Variable *METHOD variable_named(const char *) = 0;
};
struct Reflection : Counted {
    virtual Status METHOD describe(ShaderDescription *) = 0;
    virtual ConstantBuffer *METHOD buffer(uint32_t) = 0;
    virtual ConstantBuffer *METHOD buffer_named(const char *) = 0;
    virtual Status METHOD binding(uint32_t, BindingDescription *) = 0;
    virtual Status METHOD input(uint32_t, ParameterDescription *) = 0;
    virtual Status METHOD output(uint32_t, ParameterDescription *) = 0;
    virtual Status METHOD patch_constant(uint32_t, ParameterDescription *) = 0;
    virtual Variable *METHOD variable_named(const char *) = 0;
    virtual Status METHOD binding_named(const char *, BindingDescription *) = 0;
    virtual uint32_t METHOD moves() = 0;
    virtual uint32_t METHOD conditional_moves() = 0;
    virtual uint32_t METHOD conversions() = 0;
    virtual uint32_t METHOD bitwise() = 0;
    virtual uint32_t METHOD input_primitive() = 0;
    virtual int32_t METHOD runs_per_sample() = 0;
    virtual uint32_t METHOD interface_slots() = 0;
    virtual Status METHOD feature_level(uint32_t *) = 0;
    virtual uint32_t METHOD thread_group(uint32_t *, uint32_t *, uint32_t *) = 0;
    virtual uint64_t METHOD features() = 0;
};

const Id LIBRARY_REFLECTION = {0x8e349d19, 0x54db, 0x4a56, {0x9d, 0xc9, 0x11, 0x9d, 0x87, 0xbd, 0xb8, 0x04}};

struct LibraryDescription { const char *creator; uint32_t flags, functions; };
struct FunctionDescription {
    uint32_t version;
    const char *creator;
    uint32_t flags, buffers, bindings, counts[22];
    uint64_t features;
    const char *name;
    uint32_t rest[4];
};
struct Function {
    virtual Status METHOD describe(FunctionDescription *) = 0;
    virtual ConstantBuffer *METHOD buffer(uint32_t) = 0;
    virtual ConstantBuffer *METHOD buffer_named(const char *) = 0;
    virtual Status METHOD binding(uint32_t, BindingDescription *) = 0;
    virtual Variable *METHOD variable_named(const char *) = 0;
    virtual Status METHOD binding_named(const char *, BindingDescription *) = 0;
    virtual ConstantBuffer *METHOD parameter(int32_t) = 0;
};
struct LibraryReflection : Counted {
    virtual Status METHOD describe(LibraryDescription *) = 0;
    virtual Function *METHOD function(int32_t) = 0;
};

template <size_t N> void show_words(const uint32_t (&words)[N]) {
    for (uint32_t word : words)
        printf(" %d", int(word));
}

inline void show_type(Type *type, int depth) {
    TypeDescription it = {};
    Status status = type->describe(&it);
    printf(" type %x '%s' %u %u %ux%u [%u] at %u\n", status, it.name ? it.name : "none", it.kind, it.scalar, it.rows,
           it.columns, it.elements, it.offset);
    for (uint32_t index = 0; index < it.members; ++index) {
        const char *name = type->member_name(index);
        printf("%*s.%s%s", 2 * depth, "", name, type->member_named(name) == type->member(index) ? "" : " (hidden)");
        show_type(type->member(index), depth + 1);
    }
}

template <class Owner> void show_buffer(Owner *shader, ConstantBuffer *buffer) {
    BufferDescription it = {};
    buffer->describe(&it);
    printf("buffer '%s' %u size %u flags %u, found %d\n", it.name, it.kind, it.size, it.flags,
           shader->buffer_named(it.name) == buffer);
    for (uint32_t index = 0; index < it.variables; ++index) {
        Variable *variable = buffer->variable(index);
        VariableDescription own = {};
        variable->describe(&own);
        printf("  '%s' at %u size %u flags %u default %d,", own.name, own.offset, own.size, own.flags, !!own.value);
        show_words(own.objects);
        printf(", found %d%d%d,", buffer->variable_named(own.name) == variable,
               shader->variable_named(own.name) == variable, variable->buffer() == buffer);
        show_type(variable->type(), 2);
    }
}

inline void show_library(LibraryReflection *library) {
    LibraryDescription whole = {};
    FunctionDescription it = {};
    BindingDescription binding = {};
    BufferDescription nothing = {};
    library->describe(&whole);
    printf("creator %d flags %x, past the end: %x\n", !!whole.creator, whole.flags,
           library->function(whole.functions)->describe(&it));
    for (uint32_t number = 0; number < whole.functions; ++number) {
        Function *function = library->function(number);
        function->describe(&it);
        printf("function '%s' %x creator %d flags %x, %u %u, features %x %x,", it.name + (*it.name == 1), it.version,
               !!it.creator, it.flags, it.buffers, it.bindings, unsigned(it.features >> 32), unsigned(it.features));
        show_words(it.counts), show_words(it.rest);
        printf(", parameter %x, past the end %x\n", function->parameter(0)->describe(&nothing), function->binding(99, &binding));
        for (uint32_t index = 0; index < it.bindings && !function->binding(index, &binding); ++index) {
            printf("binding '%s'", binding.name), show_words(binding.words);
            printf(", by name %x\n", function->binding_named(binding.name, &binding));
        }
        for (uint32_t index = 0; index < it.buffers; ++index)
            show_buffer(function, function->buffer(index));
    }
}

inline bool show_parameter(const char *label, Status status, const ParameterDescription &it) {
    if (status)
        return false;
    printf("%s '%s'", label, it.name), show_words(it.words);
    return printf(" masks %x %x stream %u precision %u\n", it.mask, it.usage, it.stream, it.precision);
}

// The counts of instructions are each compiler's own.
inline void show_reflection(Reflection *shader, bool shows_counts) {
    ShaderDescription it = {};
    BindingDescription binding = {};
    ParameterDescription row = {};
    uint32_t group[3] = {}, level = 0, threads = shader->thread_group(group, group + 1, group + 2);
    shader->describe(&it), shader->feature_level(&level);
    printf("version %x flags %x, %u %u %u %u %u,", it.version, it.flags, it.buffers, it.bindings, it.inputs, it.outputs,
           it.patch_constants);
    show_words(it.geometry), show_words(it.stage), printf(", threads %u:", threads), show_words(group);
    uint64_t features = shader->features();
    printf("\nlevel %x features %x %x primitive %u samples %d slots %u\n", level, unsigned(features >> 32), unsigned(features),
           shader->input_primitive(), shader->runs_per_sample(), shader->interface_slots());
    if (shows_counts) {
        printf("by '%s', counts", it.creator ? it.creator : "none"), show_words(it.counts), show_words(it.more_counts);
        printf(" %u %u %u %u\n", shader->moves(), shader->conditional_moves(), shader->conversions(), shader->bitwise());
    }
    for (uint32_t index = 0; !shader->binding(index, &binding); ++index) {
        printf("binding '%s'", binding.name), show_words(binding.words);
        printf(", by name %x\n", shader->binding_named(binding.name, &binding));
    }
    for (uint32_t index = 0; index < it.buffers; ++index)
        show_buffer(shader, shader->buffer(index));
    for (uint32_t index = 0; show_parameter("input", shader->input(index, &row), row);)
        ++index;
    for (uint32_t index = 0; show_parameter("output", shader->output(index, &row), row);)
        ++index;
    for (uint32_t index = 0; show_parameter("patch", shader->patch_constant(index, &row), row);)
        ++index;
}

// What comes of asking for things that a shader lacks. It has a buffer with a variable.
inline void show_misuse(Reflection *shader) {
    BindingDescription binding;
    ParameterDescription row;
    BufferDescription buffer;
    VariableDescription variable;
    TypeDescription description;
    printf("no room: %x %x %x %x %x\n", shader->describe(nullptr), shader->binding(0, nullptr), shader->input(0, nullptr),
           shader->buffer(0)->describe(nullptr), shader->buffer(0)->variable(0)->describe(nullptr));
    printf("lacking: %x %x %x %x %x %x\n", shader->binding(99, &binding), shader->binding_named("?", &binding),
           shader->output(99, &row), shader->buffer(99)->describe(&buffer), shader->buffer_named("?")->describe(&buffer),
           shader->variable_named("?")->describe(&variable));
    for (Variable *it : {shader->buffer(0)->variable(0), shader->buffer(99)->variable(0)}) {
        Type *type = it->type();
        const char *name = type->member_name(99);
        printf("a variable: %x %x, its type: %x %x '%s' %x %x %x %u", it->buffer()->describe(&buffer), it->interface_slot(0),
               type->describe(&description), type->member(99)->describe(&description), name ? name : "none",
               type->equals(type), type->is_of_type(type), type->implements(type), type->interfaces());
        for (Type *other : {type->member_named("?"), type->pointee(), type->base(), type->interface_at(0)})
            other ? printf(" %x", other->describe(&description)) : printf(" null");
        puts("");
    }
}
