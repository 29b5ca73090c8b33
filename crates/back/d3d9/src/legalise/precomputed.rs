//! Replaces values that an effect's runtime computes by reads of the registers that it leaves them in.

use hlslc_interface::ResourceId;
use hlslc_ir::{Function, Type, Value};
use hlslc_opt::{Rebuilder, Rewrite, Subject};
use rustc_hash::FxHashMap;

struct Reads {
    buffer: ResourceId,
    words: FxHashMap<Value, u32>,
}

impl Rewrite for Reads {
    fn instruction(&mut self, rebuilder: &mut Rebuilder<'_>, value: Value) {
        let Some(&word) = self.words.get(&value) else {
            rebuilder.copy(value);
            return;
        };
        let first = rebuilder.builder.int(0);
        let buffer = rebuilder.builder.object(self.buffer, first);
        let read = rebuilder.builder.uniform(Type::Float, buffer, word, first);
        rebuilder.set(value, read);
    }
}

/// Each of the floats in `words` comes with its place in `buffer`.
pub fn read_precomputed(subject: Subject<'_>, buffer: ResourceId, words: &[(Value, u32)]) -> Function {
    Rebuilder::new(subject).run(&mut Reads { buffer, words: words.iter().copied().collect() })
}
