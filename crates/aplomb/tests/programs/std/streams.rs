//! The caller's readers, writers and formatters.

/// std's own `Debug` for a path does not make the formatter suspect.
#[derive(Debug)]
pub struct Located(pub std::path::PathBuf, pub u8);

pub fn first_byte(mut reader: impl std::io::Read) -> Option<u8> {
    let mut buffer = [0; 4];
    let count = reader.read(&mut buffer).ok()?;
    buffer[..count].first().copied() //~ refuted range
}

pub fn exactly(reader: &mut (impl std::io::Read + ?Sized)) -> bool {
    reader.read_exact(&mut [0]).is_ok() //~ refuted range
}

pub trait WriteFlag: std::io::Write {
    fn write_flag(&mut self) -> bool {
        self.write_all(&[1]).is_ok() //~ refuted range
    }
}

impl<W: std::io::Write + ?Sized> WriteFlag for W {}

pub fn advanced(bytes: &[u8], count: usize) {
    std::io::IoSlice::new(bytes).advance(count) //~ refuted range
}

pub fn advanced_to_the_end(bytes: &[u8]) {
    let mut slice = std::io::IoSlice::new(bytes);
    slice.advance(slice.len()) //~ proved range
}
