//! Replaces values that an effect's runtime computes by reads of the registers that it leaves them in.

use hlslc_interface::ResourceId;
use hlslc_ir::{Function, Type, Value};
use hlslc_opt::{Rebuilder, Subject};
use rustc_hash::FxHashMap;

/// Each of the floats in `words` comes with its place in `buffer`.
pub fn read_precomputed(subject: Subject<'_>, buffer: ResourceId, words: &[(Value, u32)]) -> Function {
    let words: FxHashMap<Value, u32> = words.iter().copied().collect();
    Rebuilder::new(subject).run(&mut |rebuilder: &mut Rebuilder<'_>, value: Value| {
        let Some(&word) = words.get(&value) else {
            rebuilder.copy(value);
            return;
        };
        let first = rebuilder.builder.zero();
        let buffer = rebuilder.builder.object(buffer, first);
        let read = rebuilder.builder.uniform(Type::Float, buffer, 4 * word, first);
        rebuilder.set(value, read);
    })
}
