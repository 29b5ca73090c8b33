//! The table of macros. A body is not split into tokens until it is used: most in a header never are.

use std::ops::Range;

use hlslc_base::{IdVec, Interner, List, Location, Pool, Symbol, define_id};
use smallvec::SmallVec;

use crate::lexer::Lexer;
use crate::sources::MacroRules;
use crate::token::{Flags, Token, TokenKind};
use crate::words::Special;

define_id! {
    pub struct MacroId;
}

#[derive(Clone, Copy)]
pub enum Form {
    Object,
    Function(List<Symbol>),
    /// `__LINE__`
    Line,
    /// `__FILE__`
    File,
    /// A predefined macro, with its text.
    Fixed(&'static str),
    /// `__COUNTER__`
    Counter,
    /// `__INCLUDE_LEVEL__`
    IncludeLevel,
    /// `__has_include(file)`
    HasInclude,
    /// `__has_feature(name)` and its like, with the answer for every name.
    Query(&'static str),
    /// `_Pragma("text")`
    Pragma,
}

pub struct Macro {
    pub form: Form,
    /// Whether its last parameter takes all the remaining arguments.
    pub is_variadic: bool,
    /// For C: its expansion is being read.
    pub is_open: bool,
    /// Of its name, in its definition.
    pub location: Location,
    /// Whether its body leads to a macro that names itself. One that is still being searched counts as doing so.
    is_circular: bool,
    /// The [`Macros::era`] in which that was found.
    searched_in: u32,
    pub text: Range<usize>,
    body: Option<List<Token>>,
}

#[derive(Clone, Copy, Default)]
struct Meaning {
    id: Option<MacroId>,
    /// A search has met the name in a body.
    is_mentioned: bool,
}

pub struct Macros {
    rules: MacroRules,
    /// The next value of `__COUNTER__`.
    pub counter: u32,
    by_name: IdVec<Symbol, Meaning>,
    /// Counts the changes that can make a macro circular, or end that.
    era: u32,
    pub all: IdVec<MacroId, Macro>,
    pub parameters: Pool<Symbol>,
    pub bodies: Pool<Token>,
}

/// These are the first macros. They hold wherever the source has not defined their names.
const BUILT_IN: [(Special, Form); 2] = [(Special::Line, Form::Line), (Special::File, Form::File)];

const PREDEFINED: [(Special, &str); 4] =
    [(Special::D3dx, ""), (Special::Direct3d, ""), (Special::D3dxVersion, "0xa2f"), (Special::HlslVersion, "0x2")];

/// What DXC defines whatever the options. The date is fixed, as the same input must give the same bytes.
const PREDEFINED_IN_C: &[(&str, Form)] = &[
    ("_Pragma", Form::Pragma),
    ("__COUNTER__", Form::Counter),
    ("__INCLUDE_LEVEL__", Form::IncludeLevel),
    ("__DATE__", Form::Fixed("\"Jan  1 1970\"")),
    ("__TIME__", Form::Fixed("\"00:00:00\"")),
    ("__has_include", Form::HasInclude),
    ("__has_attribute", Form::Query("0")),
    ("__has_builtin", Form::Query("0")),
    ("__has_cpp_attribute", Form::Query("0")),
    ("__has_declspec_attribute", Form::Query("0")),
    ("__has_extension", Form::Query("0")),
    ("__has_feature", Form::Query("0")),
    ("__has_warning", Form::Query("0")),
    ("__is_identifier", Form::Query("1")),
    ("__hlsl_dx_compiler", Form::Fixed("1")),
    ("__DXC_VERSION_MAJOR", Form::Fixed("1")),
    ("__DXC_VERSION_MINOR", Form::Fixed("9")),
    ("__DXC_VERSION_RELEASE", Form::Fixed("2602")),
    ("__DXC_VERSION_COMMITS", Form::Fixed("17")),
    ("__llvm__", Form::Fixed("1")),
    ("__clang__", Form::Fixed("1")),
    ("__clang_major__", Form::Fixed("3")),
    ("__clang_minor__", Form::Fixed("7")),
    ("__clang_patchlevel__", Form::Fixed("0")),
    ("__GNUC__", Form::Fixed("4")),
    ("__FLT_MAX__", Form::Fixed("3.40282347e+38F")),
    ("__FLT_MIN__", Form::Fixed("1.17549435e-38F")),
    ("__FLT_EPSILON__", Form::Fixed("1.19209290e-7F")),
];

impl Macros {
    pub fn new(rules: MacroRules, names: &mut Interner) -> Self {
        let (parameters, bodies) = Default::default();
        let by_name = IdVec::filled(Special::ALL.len(), Meaning::default());
        let mut macros = Self { rules, counter: 0, by_name, era: 1, all: IdVec::with_capacity(16), parameters, bodies };
        for (name, form) in BUILT_IN {
            macros.by_name[name.symbol()].id = Some(macros.add(form, Location::NONE, 0..0));
        }
        if rules.is_c() {
            for &(name, form) in PREDEFINED_IN_C {
                macros.meaning(names.intern(name)).id = Some(macros.add(form, Location::NONE, 0..0));
            }
            return macros;
        }
        for (name, text) in PREDEFINED {
            macros.by_name[name.symbol()].id = Some(macros.add(Form::Fixed(text), Location::NONE, 0..0));
        }
        macros
    }

    #[inline]
    pub fn find(&self, name: Symbol) -> Option<MacroId> {
        self.by_name.get(name)?.id
    }

    /// What `#ifdef` says, once [`is_circular`](Self::is_circular) has been asked.
    pub fn is_defined(&self, name: Symbol) -> bool {
        self.find(name).is_some_and(|id| self.rules.is_c() || id.index() >= BUILT_IN.len() && !self.all[id].is_circular)
    }

    pub fn add(&mut self, form: Form, location: Location, text: Range<usize>) -> MacroId {
        self.all.push(Macro {
            form,
            is_variadic: false,
            is_open: false,
            location,
            is_circular: false,
            searched_in: 0,
            text,
            body: None,
        })
    }

    /// Defines or undefines a name, and returns what it was.
    pub fn bind(&mut self, name: Symbol, id: Option<MacroId>) -> Option<MacroId> {
        let built_in = BUILT_IN.iter().position(|(special, _)| special.symbol() == name).map(MacroId::new);
        let meaning = self.meaning(name);
        let earlier = std::mem::replace(&mut meaning.id, id.or(built_in));
        self.era += u32::from(std::mem::take(&mut meaning.is_mentioned));
        if earlier == built_in { None } else { earlier }
    }

    fn meaning(&mut self, name: Symbol) -> &mut Meaning {
        if self.by_name.len() <= name.index() {
            self.by_name.raw_mut().resize(name.index() + 1, Meaning::default());
        }
        &mut self.by_name[name]
    }

    /// Whether the names in a macro's body lead to one that names itself, and how many tokens were read to tell. Only
    /// fxc asks.
    #[inline]
    pub fn is_circular(&mut self, id: MacroId, source: &[u8], names: &mut Interner) -> (bool, usize) {
        let tokens_read =
            if self.all[id].searched_in == self.era || self.rules.is_c() { 0 } else { self.search(id, source, names) };
        (self.all[id].is_circular, tokens_read)
    }

    fn search(&mut self, first: MacroId, source: &[u8], names: &mut Interner) -> usize {
        let (mut path, mut tokens_read) = (SmallVec::<[(MacroId, usize); 8]>::from_slice(&[(first, 0)]), 0);
        while let Some((id, position)) = path.pop() {
            let body = self.body(id, source, names);
            let token = self.bodies[body].get(position).copied();
            (self.all[id].searched_in, self.all[id].is_circular) = (self.era, token.is_some());
            let Some(token) = token else { continue };
            path.push((id, position + 1));
            tokens_read += 1;
            if !token.is_name() {
                continue;
            }
            self.meaning(token.symbol()).is_mentioned = true;
            match self.find(token.symbol()) {
                Some(named) if self.all[named].searched_in != self.era => path.push((named, 0)),
                Some(named) if self.all[named].is_circular => break,
                _ => {}
            }
        }
        tokens_read
    }

    /// A macro's tokens, with each use of a parameter as a `Parameter`.
    pub fn body(&mut self, id: MacroId, source: &[u8], names: &mut Interner) -> List<Token> {
        let definition = &mut self.all[id];
        *definition.body.get_or_insert_with(|| {
            let parameters = match definition.form {
                Form::Function(parameters) => &self.parameters[parameters],
                _ => &[],
            };
            let mut lexer = Lexer::new(definition.text.clone(), self.rules);
            self.bodies.add(std::iter::from_fn(|| {
                let mut token = lexer.next_in_line(source, names);
                token.flags.remove(Flags::STARTS_LINE);
                if token.is_name()
                    && let Some(index) = parameters.iter().position(|&parameter| parameter == token.symbol())
                {
                    (token.kind, token.payload) = (TokenKind::Parameter, index as u32);
                }
                if matches!(token.kind, TokenKind::End | TokenKind::UnclosedComment) { None } else { Some(token) }
            }))
        })
    }

    /// Whether two macros always expand alike.
    #[cold]
    pub fn are_alike(&mut self, ids: [MacroId; 2], source: &[u8], names: &mut Interner) -> bool {
        let [first, second] = ids.map(|id| self.body(id, source, names)).map(|body| {
            self.bodies[body].iter().map(|token| match token.kind {
                TokenKind::Parameter => (Some(token.payload), &[][..]),
                _ => (None, token.spelling(source, names)),
            })
        });
        first.eq(second)
    }
}
