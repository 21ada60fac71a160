//! A list for each entity, all in one allocation.

use std::marker::PhantomData;

use cranelift_entity::EntityRef;

pub(super) struct Lists<K, V> {
    starts: Vec<u32>,
    items: Vec<V>,
    keys: PhantomData<K>,
}

impl<K: EntityRef, V: Copy> Lists<K, V> {
    /// Groups `pairs` by their keys, which are below `count`. Each list keeps the order of its pairs.
    pub fn new(count: usize, pairs: &[(K, V)]) -> Self {
        let mut starts = vec![0_u32; count + 2];
        pairs.iter().for_each(|(key, _)| starts[key.index() + 2] += 1);
        (2..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let mut items: Vec<_> = pairs.iter().map(|&(_, item)| item).collect();
        for &(key, item) in pairs {
            let next = &mut starts[key.index() + 1];
            items[*next as usize] = item;
            *next += 1;
        }
        Self { starts, items, keys: PhantomData }
    }
}

impl<K: EntityRef, V> std::ops::Index<K> for Lists<K, V> {
    type Output = [V];

    fn index(&self, key: K) -> &[V] {
        &self.items[self.starts[key.index()] as usize..self.starts[key.index() + 1] as usize]
    }
}
