//! Keeps a grammar's scanner inside tree-sitter's buffer.
//!
//! After each token, a scanner saves its state to a buffer of one kilobyte. Several, among them
//! Python's, Ruby's and YAML's, write a few bytes too many when nesting is deep enough, and the
//! process aborts. No test of the text can foresee every way there, so each grammar is given a
//! function that saves to a larger buffer first and passes on only what fits.
#![expect(unsafe_code, reason = "a scanner is C, reached through a table of functions")]

use std::cell::Cell;
use std::ffi::{c_char, c_uint, c_void};
use std::mem::{MaybeUninit, offset_of};

use crate::LanguageFn;

const BUFFER_BYTES: usize = 1024;

type Save = unsafe extern "C" fn(scanner: *mut c_void, buffer: *mut c_char) -> c_uint;

/// `TSLanguage` in version 15 of the grammar ABI. Earlier versions are prefixes of it.
#[repr(C)]
struct Table {
    counts: [u32; 9],
    max_alias_sequence_length: u16,
    tables_and_lexers: [*const c_void; 15],
    keyword_capture_token: u16,
    scanner_before_save: [*const c_void; 5],
    save: Option<Save>,
    restore: *const c_void,
    since_14: *const c_void,
    since_15: [*const c_void; 2],
    max_reserved_word_set_size: u16,
    supertype_count: u32,
    supertypes: [*const c_void; 3],
    metadata: [u8; 3],
}

thread_local! {
    /// The real function of the scanner at work on this thread. An overrun takes it away.
    static SAVE: Cell<Option<Save>> = const { Cell::new(None) };
}

/// A grammar whose scanner cannot overrun.
pub(crate) struct Guarded {
    pub(crate) grammar: tree_sitter::Language,
    save: Option<Save>,
}

impl Guarded {
    /// It leaks a small table, so make one for each grammar and keep it.
    pub(crate) fn new(grammar: LanguageFn) -> Self {
        let grammar = tree_sitter::Language::from(grammar);
        let length = match grammar.abi_version() {
            13 => offset_of!(Table, since_14),
            14 => offset_of!(Table, since_15),
            15 => size_of::<Table>(),
            _ => return Self { grammar, save: None },
        };
        let (original, mut table) = (grammar.clone().into_raw(), MaybeUninit::<Table>::zeroed());
        // SAFETY: a grammar is a static table of `length` bytes, laid out as its ABI version says,
        // and zero is a value of every field that is not copied.
        let mut table = unsafe {
            original.cast::<u8>().copy_to_nonoverlapping(table.as_mut_ptr().cast(), length);
            table.assume_init()
        };
        let Some(save) = table.save.replace(save_if_it_fits) else {
            return Self { grammar, save: None };
        };
        let table: *const Table = Box::leak(Box::new(table));
        // SAFETY: it is the grammar's own table but for one function of the same type, and it is
        // never freed.
        Self { grammar: unsafe { tree_sitter::Language::from_raw(table.cast()) }, save: Some(save) }
    }

    /// The result of `parse`, unless the scanner overran. Parse with this grammar nowhere else.
    pub(crate) fn run<T>(&self, parse: impl FnOnce() -> Option<T>) -> Option<T> {
        SAVE.set(self.save);
        let parsed = parse().filter(|_| !self.has_overrun());
        SAVE.set(None);
        parsed
    }

    /// Within [`Self::run`], whether the parse may as well stop.
    pub(crate) fn has_overrun(&self) -> bool {
        self.save.is_some() && SAVE.get().is_none()
    }
}

/// Saving nothing is how the careful scanners give up, and every scanner takes it for a fresh start.
unsafe extern "C" fn save_if_it_fits(scanner: *mut c_void, buffer: *mut c_char) -> c_uint {
    let Some(save) = SAVE.get() else { return 0 };
    // Scanners store whole integers in it, so it is aligned for them.
    let mut roomy = MaybeUninit::<[u64; BUFFER_BYTES / 2]>::uninit();
    // SAFETY: `run` set the function of the grammar that made `scanner`, and `roomy` is four times
    // the size that it expects.
    let length = unsafe { save(scanner, roomy.as_mut_ptr().cast()) };
    if length as usize > BUFFER_BYTES {
        SAVE.set(None);
        return 0;
    }
    // SAFETY: tree-sitter's buffer has `BUFFER_BYTES` bytes, and is not `roomy`.
    unsafe { buffer.copy_from_nonoverlapping(roomy.as_ptr().cast(), length as usize) };
    length
}
