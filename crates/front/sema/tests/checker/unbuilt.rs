//! What DXC has and hlslc does not is an error only where the entry point reaches it.

use hlslc_target::Switches;

use crate::{accepted, run, switched};

/// Declarations, and a statement that needs them.
const CASES: [(&str, &str); 9] = [
    ("bool f() { EmptyNodeOutput q; while (q.IsValid()) {} return q.IsValid(); }", "f();"),
    ("struct Q { EmptyNodeOutput q; int a; }; Q make() { Q q; return q; }", "make().a;"),
    (
        "template<class T> struct Q { ThreadNodeOutputRecords<T> q; }; int first() { Q<int> q; return 1; }",
        "Q<int> again;",
    ),
    ("[[vk::ext_instruction(4)]] int f([[vk::ext_literal]] float a); int f(int a) { return a; }", "f(1.0f);"),
    ("template<class T> [[vk::ext_instruction(1)]] T f(); HOLDS(sizeof(f<int2>()) == 8);", "f<int>();"),
    ("[[vk::ext_builtin_input(24)]] static const uint3 groups;", "groups.x;"),
    ("template<class T> vk::BufferPointer<T> at(uint64_t a); int f() { return at<int>(0).Get(); }", "f();"),
    ("using Byte = vk::SpirvType<21, 1, 1, vk::Literal<vk::integral_constant<uint, 8> > >;", "Byte b;"),
    ("struct Lights { float4 all[0]; };", "sizeof(Lights);"),
];

fn messages(declarations: &str, body: &str) -> String {
    let source =
        format!("#define HOLDS(a) _Static_assert(a)\n{declarations} [numthreads(1, 1, 1)] void main() {{ {body} }}");
    run(&source, switched("cs_6_5", Switches { vulkan: true, ..Switches::default() }), |_, _| String::new())
}

#[test]
fn code_that_is_not_reached_compiles() {
    for (declarations, _) in CASES {
        assert_eq!(messages(declarations, "if (false) { EmptyNodeOutput q; }"), "", "{declarations}");
    }
}

#[test]
fn code_that_is_reached_has_one_error() {
    for (declarations, statement) in CASES {
        let messages = messages(declarations, statement);
        assert!(messages.contains("X9998") && messages.lines().count() == 1, "{declarations}: {messages}");
    }
}

#[test]
fn a_uniform_that_would_move_others_is_never_left_out() {
    assert!(messages("cbuffer C { vk::BufferPointer<int> p; int after; }", "").contains("X9998"));
    assert_eq!(messages("struct S { vk::BufferPointer<int> p; }; [[vk::push_constant]] S s;", ""), "");
}

#[test]
fn the_plain_types_and_constants_of_rays_exist() {
    accepted("HOLDS(sizeof(RayDesc) == 32 && sizeof(BuiltInTriangleIntersectionAttributes) == 8);");
    accepted("static const RAY_FLAG both = RAY_FLAG_CULL_OPAQUE | RAY_FLAG_SKIP_TRIANGLES; HOLDS(both == 0x140);");
}

#[test]
fn an_entry_point_that_is_not_built_says_so() {
    let options = switched("ps_6_0", Switches { vulkan: true, ..Switches::default() });
    assert!(run("[[vk::spvexecutionmode(15)]] void main() {}", options, |_, _| String::new()).contains("X9998"));
}

#[test]
fn the_type_of_a_function_never_rules_out_a_specialisation() {
    let declarations = "template<class T> struct Void { using type = void; };
        template<class T, class U = void> struct Has { static const int value = 0; };
        template<class T> struct Has<T, typename Void<__decltype(T::f)>::type> { static const int value = 1; };
        struct With { static int f() { return 0; } }; struct Without {};";
    assert_eq!(messages(declarations, "int x[Has<Without>::value + 1];"), "");
    assert!(messages(declarations, "int x = Has<With>::value;").contains("X9998"));
}
