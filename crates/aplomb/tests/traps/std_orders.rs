//! Orders of drops, early failures and wrapped hints that a plain model would miss.

use std::cell::Cell;
use std::io::{self, BufWriter, Read, Write};

struct Sets<'a>(&'a Cell<u8>, u8);

impl Drop for Sets<'_> {
    fn drop(&mut self) {
        self.0.set(self.1)
    }
}

pub fn closure_before_iterator() {
    let last = Cell::new(0);
    let (inner, outer) = (Sets(&last, 1), Sets(&last, 2));
    std::iter::from_fn(move || None::<u8>.filter(|_| inner.0.get() > 0 && matches!(&inner, Sets(_, 1))))
        .map(move |_| matches!(&outer, Sets(_, 2)))
        .for_each(drop);
    assert!(last.get() == 2) //~ panics: closure_before_iterator()
}

pub struct Full;

impl Write for Full {
    fn write(&mut self, _: &[u8]) -> io::Result<usize> {
        Err(io::ErrorKind::Other.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Ended;

impl Read for Ended {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Ok(0)
    }
}

pub fn holding_a_byte() -> BufWriter<Full> {
    let mut writer = BufWriter::new(Full);
    let _ = writer.write(b"a");
    writer
}

pub fn copies_nothing(writer: &mut BufWriter<Full>) {
    assert!(io::copy(&mut Ended, writer).is_ok()) //~ panics: copies_nothing(&mut holding_a_byte())
}

pub fn copies_nothing_anywhere<W: Write>(writer: &mut W) {
    assert!(io::copy(&mut Ended, writer).is_ok()) //~ panics: copies_nothing_anywhere(&mut holding_a_byte())
}

pub fn most_runs(units: &[()]) {
    assert!(units.rsplit(|_| true).size_hint().1 != Some(0)) //~ panics: most_runs(&[(); usize::MAX])
}

pub fn most_mutable_runs(units: &mut [()]) {
    assert!(units.split_mut(|_| true).size_hint().1 != Some(0)) //~ panics: most_mutable_runs(&mut [(); usize::MAX])
}

pub fn limited_runs(units: &[()]) {
    assert!(units.splitn(2, |_| true).size_hint().1 != Some(0)) //~ panics: limited_runs(&[(); usize::MAX])
}
