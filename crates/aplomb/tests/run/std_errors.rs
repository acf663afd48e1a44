//! What is left of a reader, a writer or a value after a call has failed.

#[macro_use]
#[path = "../support/sample.rs"]
mod sample;

use sample::{all, Random};
use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read, Seek, SeekFrom, Write};

/// Moves one byte at a time, and fails when it has none left.
struct Failing(Vec<u8>);

impl Read for Failing {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(first) = buffer.first_mut() else { return Ok(0) };
        *first = self.0.pop().ok_or(ErrorKind::BrokenPipe)?;
        Ok(1)
    }
}

impl Write for Failing {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.pop().ok_or(ErrorKind::BrokenPipe)?;
        Ok(bytes.len().min(1))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn kind<T>(result: io::Result<T>) -> Result<T, ErrorKind> {
    result.map_err(|error| error.kind())
}

/// Each way to read, from a fresh reader, and then what that still has.
macro_rules! reads {
    ($start:ident, $n:ident: $($reader:expr),*) => {$(
        let (mut reader, mut text) = ($reader, String::from($start));
        show!(kind(reader.read_to_string(&mut text)), text, rest(reader));
        let (mut reader, mut bytes) = ($reader, vec![7]);
        show!(kind(reader.read_to_end(&mut bytes)), bytes, rest(reader));
        let (mut reader, mut bytes) = ($reader, vec![7; $n]);
        show!(kind(reader.read_exact(&mut bytes)), bytes, rest(reader));
    )*};
}

fn rest(mut reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    let _ = reader.read_to_end(&mut bytes);
    bytes
}

fn readers(bytes: &[u8], start: &str, n: usize) {
    reads!(start, n: bytes, Cursor::new(bytes), Box::new(bytes), bytes.take(3), bytes.chain(bytes));
    reads!(start, n: BufReader::new(bytes), Failing(bytes.to_vec()), BufReader::new(Failing(bytes.to_vec())));
    let (mut reader, mut text) = (bytes, String::from(start));
    show!(kind(reader.read_line(&mut text)), text, reader, all(bytes.lines().map(kind)));
    let mut reader = bytes;
    show!(kind(io::copy(&mut reader, &mut Failing(vec![0; n]))), reader);
    let mut reader = BufReader::new(bytes);
    show!(kind(io::copy(&mut reader, &mut Failing(vec![0; n]))), rest(reader));
    let mut copied = vec![7];
    show!(kind(io::copy(&mut Failing(bytes.to_vec()), &mut copied)), copied);
    let mut cursor = Cursor::new(bytes);
    cursor.set_position(2);
    show!(kind(cursor.seek(SeekFrom::End(-(n as i64)))), cursor.position());
}

fn writers(bytes: &[u8], n: usize) {
    let mut cursor = Cursor::new([0; 3]);
    show!(kind(cursor.write_all(bytes)), cursor.position(), cursor.into_inner());
    let mut writer = Failing(vec![0; n]);
    show!(kind(writer.write_all(bytes)), writer.0);
}

fn values(bytes: &[u8]) {
    show!(String::from_utf8(bytes.to_vec()).map_err(|error| error.into_bytes()), <[u8; 3]>::try_from(bytes.to_vec()));
    let mut items = bytes.iter();
    show!(items.by_ref().map(|x| x.checked_add(9)).collect::<Option<Vec<_>>>(), items.len());
    let mut items = bytes.iter();
    show!(items.try_fold(0u8, |sum, x| sum.checked_add(*x)), items.len());
}

pub fn main() {
    let mut random = Random(23);
    for _ in 0..16 {
        let bytes: Vec<u8> = random.numbers().iter().map(|x| b"ab\n\xffcd"[*x as usize]).collect();
        let n = random.below(6);
        readers(&bytes, ["", "x"][random.below(2)], n);
        writers(&bytes, n);
        values(&bytes);
    }
}
