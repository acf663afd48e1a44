//! What the search and the runtime say to each other. Both compile this file.
//!
//! A message is its length and then records. A record is a tag of one byte, a length, and that many bytes. Numbers are
//! little-endian, and lengths have four bytes.

pub const MAX_REQUEST: usize = 1 << 20;
/// The exit status of a run that the runtime has given up on.
pub const STUCK_STATUS: i32 = 213;

macro_rules! tags {
    ($(#[$doc:meta])* $name:ident { $($(#[$each:meta])* $tag:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $($(#[$each])* $tag,)*
        }

        impl $name {
            #[allow(dead_code, reason = "each side reads only one kind of tag")]
            pub const ALL: &[$name] = &[$($name::$tag),*];
        }
    };
}

tags! {
    /// The records of a request.
    Order {
        Argument,
        /// Of the variable or file that comes next.
        Name,
        Variable,
        File,
        Stdin,
        NoteComparisons,
        /// Another order of threads, and other random numbers.
        OtherChances,
    }
}

tags! {
    /// The records of a reply.
    Note {
        /// As `waitpid` gives it.
        Status,
        /// The count of steps, in eight bytes. Then for each edge taken its number, and in one byte how often.
        Hits,
        /// Two integers of one width.
        ComparedNumbers,
        /// Two texts of one length.
        ComparedBytes,
        Output,
        ReadStdin,
        ReadVariable,
        /// A digest of the stack, in eight bytes, and the path.
        ReadFile,
        ListedFolder,
        /// A digest of the stack, in eight bytes, and the place that the panic names.
        Panicked,
        /// The run has ended, as it was about to do this.
        Refused,
        /// The run has ended, as its inputs could not be set up, or it took too long.
        Unfit,
    }
}

pub fn records(mut message: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    std::iter::from_fn(move || {
        let (&tag, rest) = message.split_first()?;
        let (&length, rest) = rest.split_first_chunk()?;
        let (bytes, rest) = rest.split_at_checked(u32::from_le_bytes(length) as usize)?;
        message = rest;
        Some((tag, bytes))
    })
}
