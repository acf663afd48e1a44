use crate::common::*;
use std::fmt;

type Payload = Box<dyn std::error::Error>;

macro_rules! kinds {
    ($($name:ident $text:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum ErrorKind {
            $($name,)*
        }

        impl fmt::Display for ErrorKind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(if executing() { [$($text),*][*self as usize] } else { "" })
            }
        }
    };
}
kinds! {
    NotFound "entity not found",
    PermissionDenied "permission denied",
    ConnectionRefused "connection refused",
    ConnectionReset "connection reset",
    HostUnreachable "host unreachable",
    NetworkUnreachable "network unreachable",
    ConnectionAborted "connection aborted",
    NotConnected "not connected",
    AddrInUse "address in use",
    AddrNotAvailable "address not available",
    NetworkDown "network down",
    BrokenPipe "broken pipe",
    AlreadyExists "entity already exists",
    WouldBlock "operation would block",
    NotADirectory "not a directory",
    IsADirectory "is a directory",
    DirectoryNotEmpty "directory not empty",
    ReadOnlyFilesystem "read-only filesystem or storage medium",
    FilesystemLoop "filesystem loop or indirection limit (e.g. symlink loop)",
    StaleNetworkFileHandle "stale network file handle",
    InvalidInput "invalid input parameter",
    InvalidData "invalid data",
    TimedOut "timed out",
    WriteZero "write zero",
    StorageFull "no storage space",
    NotSeekable "seek on unseekable file",
    QuotaExceeded "quota exceeded",
    FileTooLarge "file too large",
    ResourceBusy "resource busy",
    ExecutableFileBusy "executable file busy",
    Deadlock "deadlock",
    CrossesDevices "cross-device link or rename",
    TooManyLinks "too many links",
    InvalidFilename "invalid filename",
    ArgumentListTooLong "argument list too long",
    Interrupted "operation interrupted",
    Unsupported "unsupported",
    UnexpectedEof "unexpected end of file",
    OutOfMemory "out of memory",
    InProgress "in progress",
    Other "other error",
    Uncategorized "uncategorized error",
}

pub struct Error {
    kind: ErrorKind,
    detail: Detail,
}

enum Detail {
    Nothing,
    Code(i32),
    Message(&'static str),
    Custom(Payload),
}

impl Error {
    pub(super) fn fixed(kind: ErrorKind, message: &'static str) -> Error {
        Error { kind, detail: Detail::Message(message) }
    }

    pub(super) fn is_interrupted(&self) -> bool {
        matches!(self.kind, ErrorKind::Interrupted)
    }

    pub fn new<E: Into<Payload>>(kind: ErrorKind, error: E) -> Error {
        Error { kind, detail: Detail::Custom(error.into()) }
    }

    pub fn other<E: Into<Payload>>(error: E) -> Error {
        Error::new(ErrorKind::Other, error)
    }

    pub fn from_raw_os_error(code: i32) -> Error {
        Error { kind: any(), detail: Detail::Code(code) }
    }

    pub fn last_os_error() -> Error {
        Error::from_raw_os_error(any())
    }

    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub fn raw_os_error(&self) -> Option<i32> {
        if let Detail::Code(code) = self.detail {
            Some(code)
        } else {
            None
        }
    }

    pub fn into_inner(self) -> Option<Payload> {
        if let Detail::Custom(error) = self.detail {
            Some(error)
        } else {
            None
        }
    }

    pub fn get_ref(&self) -> Option<&(dyn std::error::Error + 'static)> {
        if let Detail::Custom(error) = &self.detail {
            Some(&**error)
        } else {
            None
        }
    }

    pub fn get_mut(&mut self) -> Option<&mut (dyn std::error::Error + 'static)> {
        if let Detail::Custom(error) = &mut self.detail {
            Some(&mut **error)
        } else {
            None
        }
    }

    pub fn downcast<E>(self) -> Result<E, Error> {
        let Error { kind, detail: Detail::Custom(error) } = self else { return Err(self) };
        match crate::any::downcast_box(error) {
            Ok(error) => Ok(*error),
            Err(error) => Err(Error { kind, detail: Detail::Custom(error) }),
        }
    }
}

crate::convert::conversions! {
    [] crate::ffi::NulError => Error, |_| Error::fixed(ErrorKind::InvalidInput, "data provided contains a nul byte");
    [] crate::collections::TryReserveError => Error, |_| ErrorKind::OutOfMemory.into();
}

impl From<ErrorKind> for Error {
    fn from(kind: ErrorKind) -> Error {
        Error { kind, detail: Detail::Nothing }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.detail {
            Detail::Nothing | Detail::Code(_) => fmt::Display::fmt(&self.kind, f),
            Detail::Message(message) => f.pad(message),
            Detail::Custom(error) => fmt::Display::fmt(&**error, f),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.detail {
            Detail::Nothing => f.debug_tuple("Kind").field(&self.kind).finish(),
            Detail::Code(code) => f.debug_struct("Os").field("code", code).field("kind", &self.kind).finish(),
            Detail::Message(message) => {
                f.debug_struct("Error").field("kind", &self.kind).field("message", message).finish()
            }
            Detail::Custom(error) => f.debug_struct("Custom").field("kind", &self.kind).field("error", error).finish(),
        }
    }
}

#[allow(deprecated, reason = "the deprecated methods are forwarded too")]
impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.get_ref()?.source()
    }

    fn cause(&self) -> Option<&dyn std::error::Error> {
        self.get_ref()?.cause()
    }
}
