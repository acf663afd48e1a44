//! The pieces of a path. Between separators, an empty piece and a `.` do not count. So `./a//./b/` has a *head*, the
//! leading `.` or `/`, and then the names `a` and `b`.

use super::{parsing, Path};
use crate::common::*;
use crate::ffi::OsStr;
use crate::fmt;

// The real type has the real traits, which the derives need.
type Text<'a> = &'a std::ffi::OsStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Component<'a> {
    Prefix(PrefixComponent<'a>),
    RootDir,
    CurDir,
    ParentDir,
    Normal(Text<'a>),
}

impl<'a> Component<'a> {
    fn between_separators(piece: &'a [u8]) -> Option<Component<'a>> {
        match piece {
            [] | [b'.'] => None,
            [b'.', b'.'] => Some(Component::ParentDir),
            name => Some(Component::Normal(same(OsStr::around(name)))),
        }
    }

    pub fn as_os_str(self) -> &'a OsStr {
        match self {
            Component::Prefix(prefix) => prefix.as_os_str(),
            Component::RootDir if cfg!(not_unix) => any(),
            Component::RootDir => OsStr::new("/"),
            Component::CurDir => OsStr::new("."),
            Component::ParentDir => OsStr::new(".."),
            Component::Normal(name) => same(name),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Prefix<'a> {
    Verbatim(Text<'a>),
    VerbatimUNC(Text<'a>, Text<'a>),
    VerbatimDisk(u8),
    DeviceNS(Text<'a>),
    UNC(Text<'a>, Text<'a>),
    Disk(u8),
}

impl Prefix<'_> {
    pub fn is_verbatim(&self) -> bool {
        matches!(self, Prefix::Verbatim(_) | Prefix::VerbatimUNC(..) | Prefix::VerbatimDisk(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PrefixComponent<'a>(Prefix<'a>);

impl<'a> PrefixComponent<'a> {
    pub fn kind(&self) -> Prefix<'a> {
        self.0
    }

    pub fn as_os_str(&self) -> &'a OsStr {
        any()
    }
}

#[derive(Clone)]
pub struct Components<'a> {
    rest: &'a [u8],
    /// Nothing was taken from the front.
    is_at_start: bool,
}

impl<'a> Components<'a> {
    pub(super) fn new(path: &'a [u8]) -> Self {
        Components { rest: path, is_at_start: true }
    }

    fn head(&self) -> Option<Component<'a>> {
        match self.rest {
            _ if !self.is_at_start => None,
            [b'/', ..] => Some(Component::RootDir),
            [b'.'] | [b'.', b'/', ..] => Some(Component::CurDir),
            _ => None,
        }
    }

    /// Splits off the first piece and the separator after it.
    fn split_first(&self) -> (Option<Component<'a>>, &'a [u8]) {
        let (piece, rest) = match self.rest.iter().position(|&byte| byte == b'/') {
            Some(separator) => (subslice(self.rest, 0, separator), split_at(self.rest, separator + 1).1),
            None => split_at(self.rest, len(self.rest)),
        };
        (Component::between_separators(piece), rest)
    }

    /// Splits off the last piece and the separator before it, unless only the head is left.
    fn split_last(&self) -> Option<(&'a [u8], Option<Component<'a>>)> {
        let start = self.head().is_some() as usize;
        let body = split_at(self.rest, start).1;
        let (kept, piece) = match body.iter().rposition(|&byte| byte == b'/') {
            Some(separator) => (start + separator, split_at(body, separator + 1).1),
            None if len(body) == 0 => return None,
            None => (start, body),
        };
        Some((subslice(self.rest, 0, kept), Component::between_separators(piece)))
    }

    pub fn as_path(&self) -> &'a Path {
        if !parsing() {
            return any();
        }
        let mut trimmed = self.clone();
        while !trimmed.is_at_start && len(trimmed.rest) > 0 {
            let (None, rest) = trimmed.split_first() else { break };
            trimmed.rest = rest;
        }
        while let Some((rest, None)) = trimmed.split_last() {
            trimmed.rest = rest;
        }
        Path::around(trimmed.rest)
    }

    pub(super) fn order(&self, other: &Self) -> Ordering {
        if parsing() {
            self.clone().cmp(other.clone())
        } else {
            any()
        }
    }
}

impl<'a> Iterator for Components<'a> {
    type Item = Component<'a>;
    const model_nature: Nature = Nature::COMPUTED;

    fn next(&mut self) -> Option<Component<'a>> {
        if !parsing() {
            return any();
        }
        let head = self.head();
        self.is_at_start = false;
        if head.is_some() {
            self.rest = split_at(self.rest, 1).1;
            return head;
        }
        while len(self.rest) > 0 {
            let (component, rest) = self.split_first();
            self.rest = rest;
            if component.is_some() {
                return component;
            }
        }
        None
    }

    fn model_extent(&self) -> Extent {
        Extent::Stored
    }
}

impl<'a> DoubleEndedIterator for Components<'a> {
    fn next_back(&mut self) -> Option<Component<'a>> {
        if !parsing() {
            return any();
        }
        while let Some((rest, component)) = self.split_last() {
            self.rest = rest;
            if component.is_some() {
                return component;
            }
        }
        let head = self.head();
        self.rest = &[];
        head
    }
}

impl PartialEq for Components<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.order(other).is_eq()
    }
}

#[derive(Clone)]
pub struct Iter<'a>(pub(super) Components<'a>);

impl<'a> Iter<'a> {
    pub fn as_path(&self) -> &'a Path {
        self.0.as_path()
    }
}

impl<'a> Iterator for Iter<'a> {
    type Item = &'a OsStr;
    const model_nature: Nature = Nature::COMPUTED;

    fn next(&mut self) -> Option<&'a OsStr> {
        Some(self.0.next()?.as_os_str())
    }

    fn model_extent(&self) -> Extent {
        Extent::Stored
    }
}

impl<'a> DoubleEndedIterator for Iter<'a> {
    fn next_back(&mut self) -> Option<&'a OsStr> {
        Some(self.0.next_back()?.as_os_str())
    }
}

#[derive(Clone, Copy)]
pub struct Ancestors<'a>(pub(super) Option<&'a Path>);

impl<'a> Iterator for Ancestors<'a> {
    type Item = &'a Path;
    const model_nature: Nature = Nature::COMPUTED;

    fn next(&mut self) -> Option<&'a Path> {
        let path = self.0?;
        self.0 = path.parent();
        Some(path)
    }

    fn model_extent(&self) -> Extent {
        Extent::Stored
    }
}

fmt::builtin! {
    [] Debug for Components<'_>, |this, f| f.debug_tuple("Components").field(&this.as_path()).finish();
    [] Debug for Iter<'_>, |this, f| f.debug_tuple("Iter").field(&this.as_path()).finish();
    [] Debug for Ancestors<'_>, |_, f| f.write_str("Ancestors { .. }");
}
