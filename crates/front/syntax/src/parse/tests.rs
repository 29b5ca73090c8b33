//! The parser: the shapes of expressions, what parses, and what is said of the rest.

use expect_test::{Expect, expect};
use hlslc_base::{List, Location, SourceMap, Span};
use hlslc_diagnostics::{Diagnostic, Diagnostics};
use hlslc_target::{Language, Model, Profile, Stage};

use crate::ast::*;
use crate::{Sources, TranslationUnit};

/// The tree, and a line for each diagnostic.
fn parse_in(sources: &mut Sources, text: &str) -> (Ast, String) {
    let mut diagnostics = Diagnostics::default();
    let unit = TranslationUnit {
        name: "a",
        contents: text.as_bytes(),
        defines: &[],
        includes: None,
        rules: Default::default(),
    };
    let ast = crate::parse(unit, &Language::of(Profile::new(Stage::Pixel, Model::V5_0)), sources, &mut diagnostics);
    let line = |it: &Diagnostic| format!("{}: X{} {}", at(sources, it.location), it.code.0, it.message);
    (ast, diagnostics.iter().map(line).collect::<Vec<_>>().join("\n"))
}

fn at(sources: &Sources, location: Location) -> String {
    let position = sources.map.position(location).unwrap();
    format!("{},{}", position.line, position.column)
}

fn parse(text: &str) -> Result<Ast, String> {
    let (ast, errors) = parse_in(&mut Sources::default(), text);
    if errors.is_empty() { Ok(ast) } else { Err(errors) }
}

/// The variables of the last declaration.
fn variables(ast: &Ast) -> &[Variable] {
    let Declaration::Variables { variables, .. } = ast[*ast[ast.top_level].last().unwrap()] else { panic!() };
    &ast[variables]
}

fn show(ast: &Ast, id: ExpressionId) -> String {
    let one = |id| show(ast, id);
    let all = |list: List<ExpressionId>| ast[list].iter().map(|&id| one(id)).collect::<Vec<_>>().join(", ");
    match ast[id].kind {
        ExpressionKind::Integer(value, _) => value.to_string(),
        ExpressionKind::Name(name) => ast[name].into(),
        ExpressionKind::String(text) => format!("{:?}", &ast[text]),
        ExpressionKind::Assembly(lines) => {
            format!("{:?}", ast[lines].iter().map(|line| &ast[line.symbol]).collect::<Vec<_>>().join("\n"))
        }
        ExpressionKind::Path(path) => {
            ast[path].iter().map(|segment| &ast[segment.name.symbol]).collect::<Vec<_>>().join("::")
        }
        ExpressionKind::Unary(operator, operand) => format!("{operator:?}({})", one(operand)),
        ExpressionKind::Chain { first, rest } => {
            let rest = ast[rest].iter().map(|step| format!(" {} {}", step.operator.spelling(), one(step.operand)));
            format!("({}{})", one(first), rest.collect::<String>())
        }
        ExpressionKind::Assign { target, value, .. } => format!("({} = {})", one(target), one(value)),
        ExpressionKind::Conditional { condition, then, otherwise } => {
            format!("({} ? {} : {})", one(condition), one(then), one(otherwise))
        }
        ExpressionKind::Cast { operand, .. } => format!("cast({})", one(operand)),
        ExpressionKind::Construct { arguments, .. } => format!("construct({})", all(arguments)),
        ExpressionKind::Call { callee, arguments } => format!("{}({})", one(callee), all(arguments)),
        ExpressionKind::Member { base, member } => format!("{}.{}", one(base), &ast[member.symbol]),
        ExpressionKind::Braces(items) | ExpressionKind::Comma(items) => format!("{{{}}}", all(items)),
        ExpressionKind::States(states) => format!("{} states", states.len()),
        ExpressionKind::Compile { profile, call } => format!("compile {} {}", &ast[profile.symbol], one(call)),
        other => format!("{other:?}"),
    }
}

/// Compares the initializer of the last variable, or else the errors.
fn check(text: &str, expected: Expect) {
    expected.assert_eq(
        &parse(text).map_or_else(|errors| errors, |ast| show(&ast, variables(&ast)[0].initializer.unwrap())),
    );
}

#[test]
fn a_chain_folds_from_the_left() {
    check(
        "int x = a * b + c * -d - e << 1 < f && g | h;",
        expect!["(a * b + (c * Negate(d)) - e << 1 < f && (g | h))"],
    );
}

#[test]
fn assignments_and_conditionals_group_to_the_right() {
    check("int x = a = b ? c, d : e ? f : g += h;", expect!["(a = (b ? {c, d} : (e ? f : (g = h))))"]);
}

#[test]
fn a_type_in_parentheses_is_a_cast() {
    check(
        "typedef int T; struct S {}; namespace n { struct U {}; }
         int x = { (T)-a, (v)-a, (S[2])a.b, (n::U)a, (unsigned int)a, (vector<T, 2>)a, (const float)a };",
        expect!["{cast(Negate(a)), (v - a), cast(a.b), cast(a), cast(a), cast(a), cast(a)}"],
    );
}

#[test]
fn a_constructor_in_parentheses_is_no_cast() {
    check(
        "typedef int T; int x = { (T(a)), (vector<int, 1>(a)), (unsigned int(a)), n::f(a), ::g };",
        expect!["{construct(a), construct(a), construct(a), n::f(a), ::g}"],
    );
}

#[test]
fn a_variable_hides_a_type_until_its_scope_ends() {
    check(
        "typedef int T; void f(int T) {} float4x4 Matrix; int x = { (T)-a, (Matrix)-a, Texture.b };",
        expect!["{cast(Negate(a)), (Matrix - a), Texture.b}"],
    );
}

#[test]
fn a_hidden_type_still_casts_a_number() {
    check("struct L {}; L L; int x = { (L)0, (n::L)1, (L)-1 };", expect!["{cast(0), cast(1), (L - 1)}"]);
}

#[test]
fn literals_take_swizzles_and_strings_join() {
    check(r#"int x = { 1 .xx, 'a', "b\n" "c" };"#, expect![[r#"{1.xx, 97, "b\nc"}"#]]);
}

#[test]
fn effect_values_stand_as_initializers() {
    check("sampler s[2] { { Filter = point; Texture = <t>; }, { } };", expect!["{2 states, 0 states}"]);
    check(
        "PixelShader p = { compile ps_2_0 f(1), CompileShader(ps_4_0, g()), asm { ps.1.1\n mov r0, v0 } };",
        expect![[r#"{compile ps_2_0 f(1), compile ps_4_0 g(), "ps.1.1\nmov r0, v0"}"#]],
    );
}

#[test]
fn registers_have_four_parts() {
    let ast = parse("Texture2D t : register(ps_5_0, T3[2], space4) : register(c) : COLOR : packoffset(c5.b);").unwrap();
    let bindings = variables(&ast)[0].bindings;
    let [full, bare] = ast[bindings.registers] else { panic!() };
    assert_eq!(
        (&ast[full.profile.unwrap()], full.class, full.index, full.space),
        ("ps_5_0", Some(b't'), Some(3), Some(4))
    );
    assert_eq!((show(&ast, full.offset.unwrap()).as_str(), bare.index), ("2", Some(0)));
    assert_eq!(bindings.pack_offset.map(|offset| (offset.register, offset.component)), Some((5, 2)));
}

#[test]
fn each_type_records_the_packing_in_force() {
    let text = "float a;\n#pragma pack_matrix(row_major)\nfloat b;\n#pragma pack_matrix (column_major)\nfloat c;";
    let packings: Vec<_> = parse(text).unwrap().types.iter().map(|specifier| specifier.pack_matrix).collect();
    assert_eq!(packings, [None, Some(Majority::Row), Some(Majority::Column)]);
}

#[test]
fn every_kind_of_declaration_parses() {
    let ast = parse(
        "interface I { float area(); };
         class C : Base, I { static const int count; float area() { return sample; } float sample; };
         float C::size(void) { unsigned int u; linear sample float3 s; Buffer<int> b; vector<int, 2> v; }
         Buffer<vector<unorm float, 4>> b < string name = \"b\"; int n = 1;>= NULL;
         single cbuffer K : register(b0) { FLOAT f; struct { DWORD d; } s; }
         [maxvertexcount(3)] void g(triangle C c[3], inout LineStream<C> out_, InputPatch<C, 1 + 2> p, int n = 1);
         fxgroup G { technique11 T < int a = 1; > { Pass { SetPixelShader(NULL); Lit[0] = TEXTURE | 1; } } }",
    );
    assert_eq!(ast.map(|ast| ast.top_level.len()), Ok(7));
}

#[test]
fn one_run_finds_several_errors() {
    check(
        "float a = ;\nvoid f() {\n  for (int i = 0; ) ; ) { x; }\n  if (a b) c; else d;\n  int n = { 1 2 };\n}\n\
         const const float line;\nfloat4 g() { return 4x4 + \"open; }",
        expect![[r#"
            1,11: X3000 syntax error: unexpected token ';', expected an expression
            3,19: X3000 syntax error: unexpected token ')', expected an expression
            4,9: X3000 syntax error: unexpected token 'b', expected ')'
            5,15: X3000 syntax error: unexpected token '2', expected '}'
            7,7: X3048 modifier 'const' is specified twice
            7,19: X3000 syntax error: unexpected token 'line', expected a name
            8,21: X3000 syntax error: unexpected token '4x4', expected a well-formed number of 32 bits
            8,35: X3000 syntax error: unexpected end of input, expected '}'"#]],
    );
}

#[test]
fn long_chains_are_flat() {
    let sum = parse(&format!("int x = a{};", " + b * c".repeat(20_000))).unwrap();
    assert!(
        matches!(sum[variables(&sum)[0].initializer.unwrap()].kind, ExpressionKind::Chain { rest, .. } if rest.len() == 20_000)
    );
    assert_eq!(
        parse(&format!("void f() {{ {};}}", "[branch] if (a) b; else ".repeat(2000))).unwrap().arms.total(),
        2000
    );
}

#[test]
fn deep_nesting_is_one_error_on_a_small_stack() {
    let shapes = [
        ("int x = ", "(a + "),
        ("int x = ", "f("),
        ("int x = ", "a["),
        ("int x = ", "-"),
        ("int x = ", "(int)"),
        ("int x = ", "a = "),
        ("int x = ", "a ? "),
        ("int x = ", "a || b && c + ("),
        ("int x = ", "{"),
        ("int x = a", ".b"),
        ("int x = ", "vector<int, "),
        ("int x = ", "(int["),
        ("int x = ", "compile a b("),
        ("int x = ", "sampler_state { a = "),
        ("int x", "[1]"),
        ("", "int x < "),
        ("", "Buffer<"),
        ("", "struct S { "),
        ("", "struct S { void f("),
        ("", "void f() { struct S { "),
        ("", "namespace n { "),
        ("void f() ", "{"),
        ("void f() { ", "if (a) "),
        ("void f() { ", "for (;;) "),
        ("void f() { ", "switch (a) { default: "),
    ];
    let work = move || {
        for (start, repeated) in shapes {
            let errors = parse(&format!("{start}{}", repeated.repeat(5000))).map(drop).unwrap_err();
            assert!(errors.ends_with("deeper than the limit of 200") && !errors.contains('\n'), "{repeated}: {errors}");
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn no_prefix_of_a_source_panics_or_hangs() {
    let text = "#define F(a) a ## 1\nstruct S : B { int a[2] : C; }; technique T { pass { A = <b>; } }\n\
                [x(\"y\")] n::S f(in S s = {F(1)}) { switch (s) { case 'a': do ++s; while ((S)::t); } } /* */";
    let parsed = (0..=text.len()).filter(|&length| parse(&text[..length]).is_ok()).count();
    assert!(parse(text).is_ok() && parsed < 30, "{parsed}");
}

/// Each declaration and each statement of a function, with its span.
fn outline(text: &str) -> String {
    let mut sources = Sources::default();
    let (ast, errors) = parse_in(&mut sources, text);
    let line = |node: String, Span { first, last }| {
        let kind = node.split(['(', ' ']).next().unwrap();
        format!("{kind} {} to {}\n", at(&sources, first), at(&sources, last))
    };
    let mut lines = String::new();
    for &id in &ast[ast.top_level] {
        lines += &line(format!("{:?}", ast[id]), ast.declaration_span(id));
        let Declaration::Function(function) = ast[id] else { continue };
        let StatementKind::Block(body) = ast[ast[function].body.unwrap()].kind else { panic!() };
        for &id in &ast[body] {
            lines += &format!("  {}", line(format!("{:?}", ast[id].kind), ast.statement_span(id)));
        }
    }
    lines + &errors
}

#[test]
fn a_tree_has_error_nodes_among_the_rest() {
    expect![[r#"
        Error 1,1 to 1,9
        Variables 2,1 to 2,6
        Function 3,1 to 6,1
          Error 4,3 to 4,10
          Return 5,3 to 5,9
        Function 7,1 to 8,6
          Expression 8,3 to 8,6
        1,9: X3000 syntax error: unexpected token ';', expected an expression
        4,7: X3000 syntax error: unexpected token ')', expected an expression
        8,7: X3000 syntax error: unexpected end of input, expected '}'"#]]
    .assert_eq(&outline("int a = ;\nint b;\nvoid f() {\n  b = ) 1;\n  return;\n}\nvoid unfinished() {\n  b++;"));
}

#[test]
fn the_tree_stops_where_the_preprocessor_does() {
    expect![[r#"
        Variables 1,1 to 1,6
        Function 2,1 to 2,15
          Expression 2,12 to 2,15
        3,1: X1520 #error enough"#]]
    .assert_eq(&outline("int a;\nvoid f() { a++;\n#error enough\n}\nint b;"));
}

#[test]
fn a_span_runs_from_a_first_token_to_a_last() {
    let mut sources = Sources::default();
    let (ast, _) = parse_in(&mut sources, "Buffer<vector<int, 2>> b = (x + 1) * f(y,\n z);");
    let shown = |Span { first, last }| format!("{} to {}", at(&sources, first), at(&sources, last));
    let expressions =
        ast.expressions.ids().map(|id| format!("{}: {}\n", show(&ast, id), shown(ast.expression_span(id))));
    let types = ast.types.ids().map(|id| format!("type: {}\n", shown(ast.type_span(id))));
    expect![[r#"
        2: 1,20 to 1,20
        x: 1,29 to 1,29
        1: 1,33 to 1,33
        (x + 1): 1,29 to 1,33
        f: 1,38 to 1,38
        y: 1,40 to 1,40
        z: 2,2 to 2,2
        f(y, z): 1,38 to 2,3
        ((x + 1) * f(y, z)): 1,28 to 2,3
        type: 1,15 to 1,15
        type: 1,8 to 1,21
        type: 1,1 to 1,21
    "#]]
    .assert_eq(&expressions.chain(types).collect::<String>());
}

#[test]
fn a_traced_token_leads_to_its_spelling_and_its_use() {
    let mut sources = Sources { map: SourceMap::tracing_macros(), ..Sources::default() };
    let text = "#define INNER deep\n#define OUTER(x) body + x + INNER\n\
                int a = plain + OUTER(given) + INNER + __LINE__;\nINNER;";
    let (ast, errors) = parse_in(&mut sources, text);
    let leaves = ast.expressions.enumerate().filter(|(_, it)| !matches!(it.kind, ExpressionKind::Chain { .. }));
    let lines = leaves.map(|(id, &Expression { location, .. })| {
        let [spelled, used] =
            [sources.map.spelling(location), sources.map.use_site(location)].map(|it| at(&sources, it));
        format!("{} is spelled at {spelled} and used at {used}\n", show(&ast, id))
    });
    expect![[r#"
        plain is spelled at 3,9 and used at 3,9
        body is spelled at 2,18 and used at 3,17
        given is spelled at 3,23 and used at 3,23
        deep is spelled at 1,15 and used at 3,17
        deep is spelled at 1,15 and used at 3,32
        3 is spelled at 3,40 and used at 3,40
    "#]]
    .assert_eq(&lines.collect::<String>());
    assert_eq!(parse(text).unwrap_err(), errors);
}
