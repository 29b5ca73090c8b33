//! The table of macros. A body is not split into tokens until it is used: most in a header never are.

use std::ops::Range;

use hlslc_base::define_id;
use hlslc_base::id::{IdVec, List, Pool};
use hlslc_base::intern::{Interner, Symbol};

use crate::lexer::Lexer;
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
}

pub struct Macro {
    pub form: Form,
    /// Whether its expansion is being read.
    pub is_active: bool,
    text: Range<usize>,
    body: Option<List<Token>>,
}

pub struct Macros {
    by_name: IdVec<Symbol, Option<MacroId>>,
    pub all: IdVec<MacroId, Macro>,
    pub parameters: Pool<Symbol>,
    pub bodies: Pool<Token>,
}

impl Macros {
    pub fn new() -> Self {
        let (parameters, bodies) = Default::default();
        let mut macros = Self { by_name: IdVec::new(), all: IdVec::new(), parameters, bodies };
        for (name, form) in [(Special::Line, Form::Line), (Special::File, Form::File)] {
            let id = macros.add(form, 0..0);
            macros.bind(name.symbol(), Some(id));
        }
        macros
    }

    #[inline]
    pub fn find(&self, name: Symbol) -> Option<MacroId> {
        self.by_name.get(name).copied().flatten()
    }

    pub fn add(&mut self, form: Form, text: Range<usize>) -> MacroId {
        self.all.push(Macro { form, is_active: false, text, body: None })
    }

    /// Defines or undefines a name, and returns what it was.
    pub fn bind(&mut self, name: Symbol, id: Option<MacroId>) -> Option<MacroId> {
        if self.by_name.len() <= name.index() {
            self.by_name.raw_mut().resize(name.index() + 1, None);
        }
        std::mem::replace(&mut self.by_name[name], id)
    }

    /// A macro's tokens, with each use of a parameter as a `Parameter`.
    pub fn body(&mut self, id: MacroId, source: &[u8], names: &mut Interner) -> List<Token> {
        let definition = &mut self.all[id];
        *definition.body.get_or_insert_with(|| {
            let parameters = match definition.form {
                Form::Function(parameters) => &self.parameters[parameters],
                _ => &[],
            };
            let mut lexer = Lexer::new(definition.text.clone());
            self.bodies.add(std::iter::from_fn(|| {
                let mut token = lexer.next_in_line(source, names);
                token.flags.remove(Flags::STARTS_LINE);
                if token.is_name()
                    && let Some(index) = parameters.iter().position(|&parameter| parameter == token.symbol())
                {
                    (token.kind, token.payload) = (TokenKind::Parameter, index as u32);
                }
                (!matches!(token.kind, TokenKind::End | TokenKind::UnclosedComment)).then_some(token)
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
