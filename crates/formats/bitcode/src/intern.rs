//! Tables that give equal items one id.

use std::hash::{BuildHasher, Hash};
use std::ops::Index;

use hashbrown::HashTable;
use hlslc_base::id::Id;
use hlslc_base::{IdVec, List, Pool};
use rustc_hash::FxBuildHasher;

#[derive(Clone, Debug)]
pub(crate) struct Interned<I, T> {
    pub items: IdVec<I, T>,
    table: HashTable<I>,
}

impl<I: Id, T: Copy + Eq + Hash> Interned<I, T> {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { items: IdVec::with_capacity(capacity), table: HashTable::with_capacity(capacity) }
    }

    pub fn intern(&mut self, item: T) -> I {
        let items = &mut self.items;
        let hash = FxBuildHasher.hash_one(item);
        let entry = self.table.entry(hash, |&id| items[id] == item, |&id| FxBuildHasher.hash_one(items[id]));
        *entry.or_insert_with(|| items.push(item)).get()
    }
}

/// Interned slices. What holds their ids can be compared and hashed by those alone.
#[derive(Clone, Debug)]
pub(crate) struct Lists<I, T> {
    pool: Pool<T>,
    lists: IdVec<I, List<T>>,
    table: HashTable<I>,
}

impl<I: Id, T: Copy + Eq + Hash> Lists<I, T> {
    pub fn with_capacity(capacity: usize) -> Self {
        let (pool, lists) = (Pool::with_capacity(4 * capacity), IdVec::with_capacity(capacity));
        Self { pool, lists, table: HashTable::with_capacity(capacity) }
    }

    pub fn intern(&mut self, items: &[T]) -> I {
        let (pool, lists) = (&mut self.pool, &mut self.lists);
        let hash = FxBuildHasher.hash_one(items);
        let entry =
            self.table.entry(hash, |&id| pool[lists[id]] == *items, |&id| FxBuildHasher.hash_one(&pool[lists[id]]));
        *entry.or_insert_with(|| lists.push(pool.add(items.iter().copied()))).get()
    }
}

impl<I: Id, T> Index<I> for Lists<I, T> {
    type Output = [T];

    fn index(&self, id: I) -> &[T] {
        &self.pool[self.lists[id]]
    }
}
