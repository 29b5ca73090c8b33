//! Which names are types at this point of the source. That tells `(T)-x` from `(v)-x`, and `T(x)` from `f(x)`.

use hlslc_base::{IdVec, Interner, Symbol};
use hlslc_target::Language;

use crate::ast::{Dialect, ObjectType};
use crate::words::{self, BuiltinType, Word};

pub struct Scopes {
    words: IdVec<Symbol, Word>,
    /// Each meaning that a declaration replaced.
    replaced: Vec<(Symbol, Word)>,
}

/// An open scope.
#[must_use]
pub struct Scope(usize);

impl Scopes {
    pub fn new(names: &Interner, language: &Language) -> Self {
        let mut words = Vec::with_capacity(names.count());
        words.extend_from_slice(&words::WORDS);
        words.extend((words.len()..names.count()).map(|index| words::first_meaning(Symbol::new(index), names)));
        if language.reserves_buffer_templates {
            for word in &mut words[..words::WORDS.len()] {
                if let Word::SoftType(ty @ BuiltinType::Object(ObjectType { dialect: Dialect::Model5_1, .. })) = *word {
                    *word = Word::Type(ty);
                }
            }
        }
        if language.has_64_bit_integers {
            for (index, word) in words.iter_mut().enumerate().skip(words::WORDS.len()) {
                *word = words::sized_type(names.bytes(Symbol::new(index)), language).map_or(*word, Word::SoftType);
            }
        }
        Self { words: words.into(), replaced: Vec::new() }
    }

    pub fn word(&self, symbol: Symbol) -> Word {
        self.words[symbol]
    }

    pub fn declare_type(&mut self, symbol: Symbol, word: Word) {
        self.replaced.push((symbol, std::mem::replace(&mut self.words[symbol], word)));
    }

    /// Declares a variable or a function, which hides a type of its name.
    #[inline]
    pub fn declare_value(&mut self, symbol: Symbol) {
        if self.words[symbol].is_type() {
            self.declare_type(symbol, Word::Name);
        }
    }

    pub fn open(&self) -> Scope {
        Scope(self.replaced.len())
    }

    #[inline]
    pub fn close(&mut self, scope: Scope) {
        while self.replaced.len() > scope.0
            && let Some((symbol, word)) = self.replaced.pop()
        {
            self.words[symbol] = word;
        }
    }

    /// Closes a namespace or a record. Its types stay known, for `a::T` and for when it is opened again.
    pub fn close_keeping_types(&mut self, scope: Scope) {
        for (symbol, word) in self.replaced.split_off(scope.0).into_iter().rev() {
            if word.is_type() {
                self.words[symbol] = word;
            } else {
                self.replaced.push((symbol, word));
            }
        }
    }
}
