//! The readers, writers and files that a counterexample can pass.

use super::{ApiBuilder, template};
use aplomb_ir::*;

/// The source of the models' `witness::Claiming`.
pub(super) const CLAIMING: &str = "struct Claiming(usize);

impl std::io::Read for Claiming {
    fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> { Ok(self.0) }
}

impl std::io::Write for Claiming {
    fn write(&mut self, _: &[u8]) -> std::io::Result<usize> { Ok(self.0) }
    fn flush(&mut self) -> std::io::Result<()> { Ok(()) }
}";

/// The source of the models' `witness::Trickle`.
pub(super) const TRICKLE: &str = "/// A stream that moves at most this many bytes at a time, and at least one.
struct Trickle(usize, std::io::Cursor<Vec<u8>>);

impl std::io::Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let count = buffer.len().min(self.0.max(1));
        std::io::Read::read(&mut self.1, &mut buffer[..count])
    }
}

impl std::io::Write for Trickle {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        std::io::Write::write(&mut self.1, &bytes[..bytes.len().min(self.0.max(1))])
    }
    fn flush(&mut self) -> std::io::Result<()> { Ok(()) }
}

impl std::io::Seek for Trickle {
    fn seek(&mut self, position: std::io::SeekFrom) -> std::io::Result<u64> {
        std::io::Seek::seek(&mut self.1, position)
    }
}";

/// The witnesses that first write a file, each with the expression that then gives its result.
const FILES: [(&str, &str); 4] = [
    ("file_name", r#""input""#),
    ("file_path", r#"std::path::Path::new("input")"#),
    ("file_path_buffer", r#"std::path::PathBuf::from("input")"#),
    ("open_file", r#"std::fs::File::options().read(true).write(true).open("input").unwrap()"#),
];

impl ApiBuilder<'_, '_> {
    /// The streams worth trying for a type that must implement these traits. The honest ones come first, since a failure
    /// is more telling with them.
    pub(super) fn streams_for(&mut self, traits: &[StdItem], is_static: bool) -> Vec<Ty> {
        let [reads, writes, seeks, buffers] =
            [StdItem::Read, StdItem::IoWrite, StdItem::Seek, StdItem::BufRead].map(|it| traits.contains(&it));
        if !(reads || writes || seeks) {
            return Vec::new();
        }
        let vector = self.std_type(StdItem::Vec, vec![Ty::U8]);
        let plain = if seeks || reads && (writes || is_static) {
            vector.and_then(|vector| self.std_type(StdItem::Cursor, vec![vector]))
        } else if reads {
            let bytes = self.mono.intern(TyKind::Slice(Ty::U8));
            Some(self.mono.intern(TyKind::Ref(Mutability::Shared, bytes)))
        } else {
            vector
        };
        let in_pieces = match plain {
            Some(plain) if buffers => self.std_type(StdItem::BufReader, vec![plain]),
            _ => self.witness_type("Trickle", Vec::new()),
        };
        [plain, in_pieces, self.std_type(StdItem::Claiming, Vec::new())].into_iter().flatten().collect()
    }

    /// A `BufReader` that is soon empty.
    pub(super) fn small_buffer(&mut self, inner: Ty) -> Option<Callable> {
        let start = format!("std::io::BufReader{}::with_capacity(", self.turbofish(&[inner])?);
        self.witness("buffered", vec![inner], template(&[&start, " as usize, ", ")"]))
    }

    /// What writes a file and gives a `ty` that leads to it.
    pub(super) fn file_as(&mut self, ty: Ty) -> Option<Callable> {
        if !self.uses_files {
            return None;
        }
        for (witness, result) in FILES {
            let item = *self.witnesses.get(witness)?;
            if self.mono.item_signature(item, &[]).output == ty {
                let spelling = template(&[r#"{ std::fs::write("input", "#, &format!(").unwrap(); {result} }}")]);
                return Some(Callable { holds: vec![Hold::Call], ..self.witness(witness, Vec::new(), spelling)? });
            }
        }
        None
    }
}

/// Whether the program names anything of `std::fs`, as a function or as a type.
pub(super) fn uses_files(program: &Program) -> bool {
    let locals = program.functions.iter().filter(|it| it.origin != Origin::Std).flat_map(|it| &it.body.locals);
    let is_of_files = |kind: &TyKind| matches!(kind, TyKind::Adt(id, _) if program.adts[*id].name == "std::fs::File");
    program.externals.iter().any(|external| external.name.starts_with("std::fs::"))
        || locals.into_iter().any(|local| program.types.mentions(local.ty, &is_of_files))
}
