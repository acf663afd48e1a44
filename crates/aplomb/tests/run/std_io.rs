#[macro_use]
#[path = "../support/sample.rs"]
mod sample;

use sample::{all, Random};
use std::io::{self, BufRead, BufReader, Cursor, Error, ErrorKind, Read, Seek, SeekFrom, Write};

/// Moves one byte at a time, and is interrupted before each.
struct Slow(Vec<u8>, bool);

impl Slow {
    fn wait(&mut self) -> io::Result<()> {
        self.1 = !self.1;
        if self.1 {
            Err(ErrorKind::Interrupted.into())
        } else {
            Ok(())
        }
    }
}

impl Read for Slow {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.wait()?;
        Ok(self.0.pop().map_or(0, |byte| std::mem::replace(&mut buffer[0], byte) as usize * 0 + 1))
    }
}

impl Write for Slow {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.wait()?;
        self.0.write(&bytes[..1])
    }

    fn flush(&mut self) -> io::Result<()> {
        Err(Error::new(ErrorKind::InvalidData, "no"))
    }
}

pub fn main() {
    let mut random = Random(7);
    for _ in 0..15 {
        let (bytes, n) = (random.text(&["a", "b", "\n", "\r\n", "é"]).into_bytes(), random.below(9));
        let (mut rest, mut buffer, mut text, mut gathered) = (&bytes[..], [0; 3], String::new(), Vec::new());
        show!(rest.read(&mut buffer[..1]), rest.read_exact(&mut buffer), rest.read_to_string(&mut text), buffer, text);
        let mut slow = Slow(bytes.clone(), false);
        show!(slow.read_exact(&mut buffer), Read::by_ref(&mut slow).take(2).read_to_end(&mut gathered), gathered);
        show!(write!(slow, "{n:3}"), slow.flush(), all(slow.bytes()), all(BufReader::new(&bytes[..]).lines()));
        let mut cursor = Cursor::new(bytes.clone());
        show!(
            cursor.seek(SeekFrom::End(2 - n as i64)),
            cursor.write(b"xyz"),
            cursor.rewind(),
            cursor.read(&mut buffer),
            cursor
        );
        show!(Cursor::new(&mut buffer[..]).write_all(&bytes), (&mut buffer[..]).write(&bytes), buffer);
        show!(io::copy(&mut bytes.as_slice().chain(&b"end"[..]), &mut io::sink()));
    }
    let error = Error::other("custom");
    writeln!(io::stdout().lock(), "{error} {} {:?}", Error::from(ErrorKind::NotFound), error.kind()).unwrap();
}
//@ since: 1.93
