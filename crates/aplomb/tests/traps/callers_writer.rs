use std::cell::Cell;
use std::fmt;
use std::io::{self, Write};

pub struct Clearing<'a>(pub &'a Cell<u8>);

impl Write for Clearing<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.set(0);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Share<'a>(&'a Cell<u8>);

impl fmt::Display for Share<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.set(1);
        f.write_str("share")?;
        let _ = 8 / self.0.get(); //~ panics: { let parts = std::cell::Cell::new(1); save(Clearing(&parts), &parts) }
        Ok(())
    }
}

pub fn save<W: Write>(mut out: W, parts: &Cell<u8>) {
    let _ = write!(out, "{}", Share(parts));
}

pub fn must_save<W: Write>(mut out: W, number: u8) {
    write!(out, "{:?}", Some(Refusing(number))).ok(); //~ panics: must_save(std::io::Cursor::new([0; 9]), 0)
}

struct Refusing(u8);

impl fmt::Debug for Refusing {
    fn fmt(&self, _: &mut fmt::Formatter) -> fmt::Result {
        if self.0 == 0 { Err(fmt::Error) } else { Ok(()) }
    }
}
