//! Which names are types at this point of the source. That tells `(T)-x` from `(v)-x`, and `T(x)` from `f(x)`.

use hlslc_base::{IdVec, Interner, Symbol};
use hlslc_target::Language;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ast::object::OBJECTS_OF_DXC;
use crate::ast::{Dialect, ObjectType};
use crate::words::{self, BuiltinType, Cxx, Word};

#[derive(Default)]
pub struct Scopes {
    words: IdVec<Symbol, Word>,
    /// Each meaning that a declaration replaced.
    replaced: Vec<(Symbol, Word)>,
    /// For DXC, the meanings before any declaration.
    first: IdVec<Symbol, Word>,
    /// For DXC, the types of namespaces that hide built-in ones, each with its namespace.
    hiding: FxHashMap<Symbol, Vec<(Symbol, Word)>>,
    /// For DXC, the types and values of the file, and of each namespace and record by its last name.
    members: FxHashMap<(Option<Symbol>, Symbol), Word>,
    /// The open namespaces and records, innermost last.
    spaces: Vec<Symbol>,
    /// For DXC, the types whose namespace or record has been closed.
    strays: FxHashSet<Symbol>,
    /// The names that a field or a global has had.
    pub values: FxHashSet<Symbol>,
    /// The names that a template of functions has had, in any scope.
    pub function_templates: FxHashSet<Symbol>,
    /// The same for variables.
    pub variable_templates: FxHashSet<Symbol>,
}

/// An open scope.
#[must_use]
pub struct Scope(usize);

impl Scopes {
    pub fn new(names: &Interner, language: &Language) -> Self {
        let mut words = Vec::with_capacity(names.count());
        if language.has_cxx_grammar {
            add_cxx_words(&mut words, names, language);
        } else {
            words.extend_from_slice(&words::WORDS);
            words.extend((words.len()..names.count()).map(|index| words::first_meaning(Symbol::new(index), names)));
        }
        if language.reserves_buffer_templates && !language.has_cxx_grammar {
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
        let first = if language.has_cxx_grammar { words.clone() } else { Vec::new() };
        let mut scopes = Self { words: words.into(), first: first.into(), ..Self::default() };
        if language.has_templates
            && let space @ Some(_) = names.find("vk")
        {
            let templates = words::VULKAN_TEMPLATES.iter().filter_map(|name| names.find(name));
            scopes.members.extend(templates.map(|name| ((space, name), Word::Template)));
        }
        scopes
    }

    pub fn first_meaning(&self, symbol: Symbol, names: &Interner) -> Word {
        self.first.get(symbol).copied().unwrap_or_else(|| words::first_meaning(symbol, names))
    }

    pub fn word(&self, symbol: Symbol) -> Word {
        self.words[symbol]
    }

    /// The meaning of `space::symbol`.
    pub fn member(&self, space: Symbol, symbol: Symbol) -> Word {
        self.members.get(&(Some(space), symbol)).copied().unwrap_or(self.words[symbol])
    }

    /// As [`word`](Self::word), but a value that is in sight comes before a type that is not.
    #[inline]
    pub fn word_in_sight(&self, symbol: Symbol) -> Word {
        if !self.is_declared_type(symbol) || !self.strays.contains(&symbol) {
            return self.words[symbol];
        }
        let mut spaces = self.spaces.iter().rev().map(|&space| Some(space)).chain([None]);
        spaces.find_map(|space| self.members.get(&(space, symbol)).copied()).unwrap_or(self.words[symbol])
    }

    /// Notes what a name means in the innermost namespace or record. A template stays one, as spaces may share a name.
    pub fn note_member(&mut self, symbol: Symbol, word: Word) {
        if word == Word::Name {
            self.values.insert(symbol);
        }
        let noted = self.members.entry((self.spaces.last().copied(), symbol)).or_insert(word);
        if *noted != Word::Template {
            *noted = word;
        }
    }

    /// Whether the source has declared a type or a template of this name.
    pub fn is_declared_type(&self, symbol: Symbol) -> bool {
        matches!(
            self.words.get(symbol),
            Some(Word::Record | Word::Typedef(_) | Word::Template | Word::FunctionTemplate)
        )
    }

    /// A template stays one, as the table does not tell it from a type of its name in another namespace.
    pub fn declare_type(&mut self, symbol: Symbol, word: Word) {
        if self.words[symbol] != Word::Template {
            self.replace(symbol, word);
        }
        if !self.first.is_empty() {
            self.strays.remove(&symbol);
            self.note_member(symbol, self.words[symbol]);
        }
    }

    /// A name that is a type as well may take arguments without a call.
    pub fn declare_function_template(&mut self, symbol: Symbol) {
        if let Some(word) = self.words.get(symbol) {
            self.replace(symbol, if word.is_type() { Word::Template } else { Word::FunctionTemplate });
            self.note_member(symbol, self.words[symbol]);
            self.function_templates.insert(symbol);
        }
    }

    fn replace(&mut self, symbol: Symbol, word: Word) {
        self.replaced.push((symbol, std::mem::replace(&mut self.words[symbol], word)));
    }

    /// Declares a variable or a function, which hides a type of its name.
    #[inline]
    pub fn declare_value(&mut self, symbol: Symbol) {
        if self.words.get(symbol).is_some_and(|&word| word.is_type() || word == Word::FunctionTemplate) {
            self.replace(symbol, Word::Name);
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

    /// Opens a record, or a namespace.
    pub fn open_space(&mut self, name: Symbol) -> Scope {
        self.spaces.push(name);
        self.open()
    }

    pub fn open_namespace(&mut self, name: Symbol) -> Scope {
        let scope = self.open_space(name);
        self.hiding.remove(&name).into_iter().flatten().for_each(|(symbol, word)| self.replace(symbol, word));
        scope
    }

    pub fn close_namespace(&mut self, name: Symbol, scope: Scope) {
        let hides = |&&(symbol, earlier): &&(Symbol, Word)| {
            matches!(earlier, Word::SoftType(_)) && self.is_declared_type(symbol) && !self.first.is_empty()
        };
        let hiding: Vec<_> =
            self.replaced[scope.0..].iter().filter(hides).map(|&(symbol, _)| (symbol, self.words[symbol])).collect();
        self.close_keeping_types(scope);
        if !hiding.is_empty() {
            self.hiding.insert(name, hiding);
        }
    }

    /// The namespace's types take the place of the objects of effects, which DXC only passes over.
    pub fn use_namespace(&mut self, name: Symbol) {
        for (symbol, word) in self.hiding.get(&name).cloned().unwrap_or_default() {
            if self.words[symbol].is_of_effects() {
                self.replace(symbol, word);
            }
        }
    }

    /// Closes a namespace or a record. Its types stay known, for `a::T` and for when it is opened again.
    pub fn close_keeping_types(&mut self, scope: Scope) {
        self.spaces.pop();
        for (symbol, word) in self.replaced.split_off(scope.0).into_iter().rev() {
            if !self.first.is_empty() {
                self.strays.insert(symbol);
            }
            let is_new_template =
                self.words[symbol] == Word::Template && matches!(word, Word::Record | Word::Typedef(_));
            if word.is_type() && !is_new_template || word == Word::FunctionTemplate && self.words[symbol] == Word::Name
            {
                self.words[symbol] = word;
            } else {
                self.replaced.push((symbol, word));
            }
        }
    }

    /// Forgets a template's parameters, which were declared between two points, but not what follows them.
    pub fn close_between(&mut self, start: Scope, end: Scope) {
        for (symbol, word) in self.replaced.drain(start.0..end.0).rev() {
            self.words[symbol] = word;
        }
    }
}

fn add_cxx_words(all: &mut Vec<Word>, names: &Interner, language: &Language) {
    all.extend(words::WORDS.iter().map(|&word| words::in_cxx(word)));
    all.resize(names.count(), Word::Name);
    let exists = |keyword: &&Cxx| match keyword {
        Cxx::Enum => language.has_enums,
        Cxx::Operator => language.has_operator_methods,
        Cxx::Template | Cxx::Typename => language.has_templates,
        _ => true,
    };
    let keywords = Cxx::ALL.iter().filter(exists).map(|&keyword| (keyword.spelling(), Word::Cxx(keyword)));
    let objects = OBJECTS_OF_DXC.iter().map(|&(spelling, kind, template, dialect)| {
        (spelling, Word::SoftType(BuiltinType::Object(ObjectType { kind, template, dialect })))
    });
    for (spelling, word) in keywords.chain(objects).chain(words::CXX_CHANGES.iter().copied()) {
        if let Some(symbol) = names.find(spelling) {
            all[symbol.index()] = word;
        }
    }
}
