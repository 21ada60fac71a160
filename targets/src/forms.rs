//! A target's table of instruction forms, which tests and coverage reports walk.

use isel::machine::Form;

/// What one row of a table declares.
pub trait Group<E>: Sync {
    fn forms(&self) -> Vec<&Form<E>>;
}

impl<E: Sync> Group<E> for Form<E> {
    fn forms(&self) -> Vec<&Form<E>> {
        vec![self]
    }
}

impl<E, G: Group<E>, const K: usize> Group<E> for [G; K] {
    fn forms(&self) -> Vec<&Form<E>> {
        self.iter().flat_map(G::forms).collect()
    }
}

/// Declares forms, and a function that lists them.
macro_rules! forms {
    ($(#[$list_attr:meta])* fn $list:ident; $($(#[$doc:meta])* $name:ident: $ty:ty = $value:expr;)*) => {
        $($(#[$doc])* pub static $name: $ty = $value;)*

        $(#[$list_attr])*
        pub fn $list() -> impl Iterator<Item = &'static Form> {
            [$(&$name as &'static dyn crate::forms::Group<_>),*].into_iter().flat_map(|group| group.forms())
        }
    };
}
