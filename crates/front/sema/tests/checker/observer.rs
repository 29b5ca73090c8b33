//! What the checker gives for a source with errors, and what an observer sees of it.

use expect_test::expect;
use hlslc_base::source::{Location, Span};
use hlslc_diagnostics::Diagnostics;
use hlslc_sema::Analysis;
use hlslc_sema::names::{Definition, Observer, Scope};
use hlslc_sema::types::TypeId;
use hlslc_syntax::ast::{self, Ast};
use hlslc_syntax::{Sources, TranslationUnit};

use crate::print::Printer;

#[derive(Default)]
struct Recorder {
    definitions: Vec<Definition>,
    uses: Vec<(Location, Definition)>,
    scopes: Vec<(Span, Scope)>,
    types: Vec<(ast::ExpressionId, TypeId)>,
}

impl Observer for Recorder {
    fn define(&mut self, definition: Definition) {
        self.definitions.push(definition);
    }

    fn refer(&mut self, location: Location, definition: Definition) {
        self.uses.push((location, definition));
    }

    fn scope(&mut self, span: Span, scope: Scope) {
        self.scopes.push((span, scope));
    }

    fn expression(&mut self, id: ast::ExpressionId, ty: TypeId) {
        self.types.push((id, ty));
    }
}

struct Observed {
    sources: Sources,
    ast: Ast,
    analysis: Analysis,
    seen: Recorder,
    diagnostics: Diagnostics,
}

impl Observed {
    fn of(source: &str) -> Self {
        let (mut sources, mut diagnostics, mut seen) = <(Sources, Diagnostics, Recorder)>::default();
        let unit = TranslationUnit {
            name: "a",
            contents: source.as_bytes(),
            defines: &[],
            includes: None,
            rules: Default::default(),
        };
        let options = crate::options("fx_5_0");
        let mut ast = hlslc_syntax::parse(unit, &options.language, &mut sources, &mut diagnostics);
        let analysis = hlslc_sema::check(&mut ast, &options, Some(&mut seen), &mut diagnostics);
        Self { sources, ast, analysis, seen, diagnostics }
    }

    fn at(&self, location: Location) -> String {
        let position = self.sources.map.position(location).unwrap();
        format!("{},{}", position.line, position.column)
    }

    fn name(&self, Definition { name, .. }: Definition) -> String {
        format!("{}@{}", &self.ast[name.symbol], self.at(name.location))
    }
}

const FAULTY: &str = "\
struct Light { float3 color; };
namespace n { float f(int x) { return x; } float f(float2 v) { return v.x; } }
Missing broken;
float main(Light light) {
    float a = ) 1;
    float b = n::f(unknown + light.color.x) + n::f(1) + broken;
    if (unknown) { int b = 2; return b; }
    return b;
}";

#[test]
fn uses_lead_to_their_definitions_past_errors() {
    let it = Observed::of(FAULTY);
    let definitions: Vec<_> = it.seen.definitions.iter().map(|&definition| it.name(definition)).collect();
    expect!["Light@1,8 color@1,23 n@2,11 f@2,21 x@2,27 f@2,50 v@2,59 broken@3,9 main@4,7 light@4,18 b@6,11 b@7,24"]
        .assert_eq(&definitions.join(" "));
    let uses = it.seen.uses.iter().map(|&(location, found)| format!("{} is {}\n", it.at(location), it.name(found)));
    expect![[r#"
        2,39 is x@2,27
        2,71 is v@2,59
        4,12 is Light@1,8
        6,15 is n@2,11
        6,30 is light@4,18
        6,36 is color@1,23
        6,47 is n@2,11
        6,47 is f@2,21
        6,57 is broken@3,9
        7,38 is b@7,24
        8,12 is b@6,11
    "#]]
    .assert_eq(&uses.collect::<String>());
}

#[test]
fn a_scope_keeps_its_names_once_it_is_closed() {
    let it = Observed::of(FAULTY);
    let line = |&(Span { first, last }, scope)| {
        let mut names: Vec<_> = it.analysis.scopes.visible(scope).map(|found| it.name(found)).collect();
        names.sort();
        format!("{} to {}: {}\n", it.at(first), it.at(last), names.join(" "))
    };
    expect![[r#"
        2,30 to 2,42: Light@1,8 f@2,50 n@2,11 x@2,27
        2,62 to 2,76: Light@1,8 f@2,50 n@2,11 v@2,59
        2,1 to 2,78: Light@1,8 f@2,50 n@2,11
        7,18 to 7,41: Light@1,8 b@6,11 b@7,24 broken@3,9 light@4,18 main@4,7 n@2,11
        7,18 to 7,41: Light@1,8 b@6,11 broken@3,9 light@4,18 main@4,7 n@2,11
        4,25 to 9,1: Light@1,8 b@6,11 broken@3,9 light@4,18 main@4,7 n@2,11
    "#]]
    .assert_eq(&it.seen.scopes.iter().map(line).collect::<String>());
}

#[test]
fn a_full_expression_gives_one_error_and_an_error_node() {
    let it = Observed::of(FAULTY);
    let (program, mut text) = (&it.analysis.program, String::new());
    let body = program.functions.iter().last().unwrap().body.unwrap();
    Printer { program, names: &it.ast.names }.block(body, 0, &mut text);
    text.extend(it.diagnostics.iter().map(|error| format!("{}: {}\n", it.at(error.location), error.message)));
    expect![[r#"
        <error>
        if None <error>
          int b = int(2)
          return (float)b
        return b
        5,15: syntax error: unexpected token ')', expected an expression
        3,1: unrecognized identifier 'Missing'
        6,20: undeclared identifier 'unknown'
        7,9: undeclared identifier 'unknown'
    "#]]
    .assert_eq(&text);
}

#[test]
fn the_error_type_converts_to_any_parameter() {
    let it = Observed::of("struct S { int i; }; float2 f(S s, int i); void main() { f(unknown, 1).y; }");
    let spell = |&(_, ty): &(_, TypeId)| ty.spelling(&it.analysis.program.types, &it.ast.names);
    assert_eq!(it.seen.types.iter().map(spell).collect::<Vec<_>>(), ["<error>", "int", "float2", "float"]);
    assert_eq!(it.diagnostics.iter().len(), 1);
}

/// As an editor sees a file while it is typed.
#[test]
fn a_source_with_any_word_missing_or_wrong_is_checked() {
    let source = "interface I { float g ( ) ; } ; class C : I { float k ; float g ( ) { return k ; } } ; \
        Texture2D t ; SamplerState s { Filter = 1 ; } ; RWByteAddressBuffer r ; static const int n [ ] = { 1 , 2 } ; \
        cbuffer b : register ( b0 ) { float2x2 m ; C c ; } void o ( out float x , I i ) { x = i . g ( ) ; } \
        float4 main ( float2 p : P , uniform int u = 1 ) : T { float a [ 2 ] = { p } ; uint w ; o ( p . x , c ) ; \
        [ unroll ( 2 ) ] for ( int i = 0 ; i < n [ 1 ] ; i ++ ) switch ( i ) { case 0 : p += mul ( m , p ) ; break ; } \
        r . InterlockedMin ( 0 , u , w ) ; return u ? t . Sample ( s , p ) : ( float4 ) float2 ( - a [ 0 ] , w ) . x ; } \
        technique11 e { pass { SetPixelShader ( CompileShader ( ps_5_0 , main ( 2 ) ) ) ; } }";
    let words: Vec<_> = source.split_whitespace().collect();
    assert!(Observed::of(source).diagnostics.check().is_ok());
    for position in 1..words.len() {
        for replacement in ["", "unknown", "t", "1"] {
            let edited = [&words[..position], &[replacement], &words[position + 1..]].concat().join(" ");
            let it = Observed::of(&edited);
            let has_error_node = it.analysis.program.expressions.iter().any(|node| node.ty == TypeId::ERROR);
            assert!(!has_error_node || it.diagnostics.check().is_err(), "{edited}");
        }
        let cut = words[..position].join(" ");
        assert!(position < 3 || !Observed::of(&cut).seen.definitions.is_empty(), "{cut}");
    }
}
