//! The caller chooses a type of std, and the package brings it to the point of failing.

use std::borrow::BorrowMut;
use std::cell::RefCell;
use std::io::{Cursor, Result, Seek, SeekFrom, Write};
use std::ops::DerefMut;

pub fn copy_while_counting<T: Clone>(count: &RefCell<u8>, value: &T) -> Option<T> {
    let _guard = count.try_borrow_mut().ok()?;
    Some(value.clone()) //~ panics: { let cell = std::cell::RefCell::new(0); copy_while_counting(&cell, &cell) }
}

pub fn write_at<W: Write + DerefMut<Target: Seek>>(mut out: W, at: u64) -> Result<usize> {
    out.deref_mut().seek(SeekFrom::Start(at))?;
    out.write(b"a") //~ panics: write_at(&mut std::io::Cursor::new(Vec::new()), 1 << 63)
}

pub fn write_in_cursor<W: Write + BorrowMut<Cursor<Vec<u8>>>>(mut out: W, at: u64) -> Result<usize> {
    out.borrow_mut().set_position(at);
    out.write(b"a") //~ panics: write_in_cursor(std::io::Cursor::new(Vec::new()), 1 << 63)
}

pub fn gather<T: From<[(); N]>, const N: usize>() -> T {
    T::from([(); N]) //~ panics: gather::<std::collections::HashSet<()>, { usize::MAX }>()
}
