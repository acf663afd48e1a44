//! The items of the standard library, and of its models, that some rule is about.
//!
//! The table at the end is the one place that spells their paths. A path is the usual one, which starts with `std` even
//! for an item of `core`; a member's is that of its type or trait, and then its name. Items that every rule treats alike
//! share a variant. The test `std_items` confirms that each path names something.

use crate::generic::{ItemId, Library, Parent, Trait};
use crate::{Adt, ItemRef, Origin};
use std::borrow::Cow;

macro_rules! std_items {
    ($($(#[$doc:meta])* $name:ident = $($path:literal)|+;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum StdItem {
            $($(#[$doc])* $name,)*
        }

        impl StdItem {
            pub const ALL: &[StdItem] = &[$(StdItem::$name),*];

            /// The caller must know that the path is one of std's, since a crate may have a module called `std`.
            pub fn at(path: &str) -> Option<StdItem> {
                match path {
                    $($($path)|+ => Some(StdItem::$name),)*
                    _ => None,
                }
            }

            pub fn paths(self) -> &'static [&'static str] {
                match self {
                    $(StdItem::$name => &[$($path),+],)*
                }
            }
        }
    };
}

impl StdItem {
    /// For a module: the rest of `path`, if that leads into it.
    pub fn path_within(self, path: &str) -> Option<&str> {
        self.paths().iter().find_map(|module| path.strip_prefix(module)?.strip_prefix("::"))
    }

    /// For a module: whether `path` leads into it.
    pub fn holds(self, path: &str) -> bool {
        self.path_within(path).is_some()
    }

    pub fn is_fn_trait(self) -> bool {
        matches!(self, StdItem::Fn | StdItem::FnMut | StdItem::FnOnce)
    }

    /// Whether it is `Display` or one of its kin.
    pub fn is_format_trait(self) -> bool {
        use StdItem::*;
        matches!(self, Binary | Debug | Display | FmtPointer | LowerExp | LowerHex | Octal | UpperExp | UpperHex)
    }

    /// Whether it is a member of a trait that only the models have.
    pub fn is_added_member(self) -> bool {
        use StdItem::*;
        matches!(self, ModelAwait | ModelIsBuiltin | ModelMethod | ModelPassOver)
    }
}

impl Adt {
    pub fn std_item(&self) -> Option<StdItem> {
        if self.origin == Origin::Std { StdItem::at(&self.name) } else { None }
    }

    /// Whether it is a type of std in this module.
    pub fn is_in(&self, module: StdItem) -> bool {
        self.origin == Origin::Std && module.holds(&self.name)
    }
}

impl crate::Names {
    pub fn std_item(&self) -> Option<StdItem> {
        if self.origin == Origin::Std { StdItem::at(&self.name) } else { None }
    }
}

impl Trait {
    pub fn std_item(&self) -> Option<StdItem> {
        if self.origin == Origin::Std { StdItem::at(&self.name) } else { None }
    }

    /// Whether the compiler implements it, and a trait object may add it to its principal trait.
    pub fn is_auto(&self) -> bool {
        use StdItem::*;
        matches!(self.std_item(), Some(Send | Sync | Unpin | UnwindSafe | RefUnwindSafe))
    }

    /// Whether it is known to have no members.
    pub fn is_marker(&self) -> bool {
        self.is_auto() || (self.origin == Origin::Std && StdItem::MarkerModule.holds(&self.name))
    }
}

impl Library {
    /// The path by which the table would know an item. `None` unless it is std's.
    pub fn std_path(&self, id: ItemId) -> Option<Cow<'_, str>> {
        let item = Some(&self.items[id]).filter(|item| item.origin == Origin::Std)?;
        let Parent::Trait(holder) = item.parent else { return Some(Cow::Borrowed(&item.name)) };
        let holder = &self.traits[holder];
        let (name, _) = holder.items.iter().find(|&&(_, member)| member == id)?;
        Some(Cow::Owned(format!("{}::{name}", holder.name)))
    }

    /// The same for what a body names, whether or not we have read it. For a function of another crate that we have not
    /// read, this is a path that the table lacks.
    pub fn std_path_of<'a>(&'a self, item: &'a ItemRef) -> Option<Cow<'a, str>> {
        match item {
            ItemRef::Direct(id, _) => self.std_path(*id),
            ItemRef::Foreign { path, .. } => Some(Cow::Borrowed(path)),
            ItemRef::OfTrait { bound, name, .. } => {
                let holder = Some(&self.traits[bound.id]).filter(|holder| holder.origin == Origin::Std)?;
                Some(Cow::Owned(format!("{}::{name}", holder.name)))
            }
            ItemRef::Constructor { .. } => None,
        }
    }
}

std_items! {
    // Modules
    StdCrate = "std";
    /// The processor's instructions, and the tests for them.
    ArchModule = "std::arch" | "std::core_arch" | "std_detect";
    ArrayModule = "std::array";
    HashMapModule = "std::collections::hash_map";
    HashSetModule = "std::collections::hash_set";
    IntrinsicsModule = "std::intrinsics";
    LinkedListModule = "std::collections::linked_list";
    MarkerModule = "std::marker";
    ChannelModule = "std::sync::mpmc";
    OptionModule = "std::option";
    PanickingModule = "std::panicking" | "core::panicking";
    ResultModule = "std::result";
    SliceModule = "std::slice";
    ThreadModule = "std::thread";
    VecDequeModule = "std::collections::vec_deque";
    VecModule = "std::vec";

    // Traits
    Any = "std::any::Any";
    Borrow = "std::borrow::Borrow";
    ToOwned = "std::borrow::ToOwned";
    Clone = "std::clone::Clone";
    Eq = "std::cmp::Eq";
    Ord = "std::cmp::Ord";
    PartialEq = "std::cmp::PartialEq";
    PartialOrd = "std::cmp::PartialOrd";
    AsRef = "std::convert::AsRef";
    From = "std::convert::From";
    Into = "std::convert::Into";
    TryFrom = "std::convert::TryFrom";
    TryInto = "std::convert::TryInto";
    Default = "std::default::Default";
    Error = "std::error::Error";
    Binary = "std::fmt::Binary";
    Debug = "std::fmt::Debug";
    Display = "std::fmt::Display";
    LowerExp = "std::fmt::LowerExp";
    LowerHex = "std::fmt::LowerHex";
    Octal = "std::fmt::Octal";
    FmtPointer = "std::fmt::Pointer";
    UpperExp = "std::fmt::UpperExp";
    UpperHex = "std::fmt::UpperHex";
    FmtWrite = "std::fmt::Write";
    Future = "std::future::Future";
    IntoFuture = "std::future::IntoFuture";
    BuildHasher = "std::hash::BuildHasher";
    Hash = "std::hash::Hash";
    Hasher = "std::hash::Hasher";
    BufRead = "std::io::BufRead";
    Read = "std::io::Read";
    Seek = "std::io::Seek";
    IoWrite = "std::io::Write";
    DoubleEndedIterator = "std::iter::DoubleEndedIterator";
    ExactSizeIterator = "std::iter::ExactSizeIterator";
    Extend = "std::iter::Extend";
    FromIterator = "std::iter::FromIterator";
    FusedIterator = "std::iter::FusedIterator";
    IntoIterator = "std::iter::IntoIterator";
    Iterator = "std::iter::Iterator";
    Product = "std::iter::Product";
    Step = "std::iter::Step";
    Sum = "std::iter::Sum";
    Copy = "std::marker::Copy";
    Send = "std::marker::Send";
    Sized = "std::marker::Sized";
    StructuralPartialEq = "std::marker::StructuralPartialEq";
    Sync = "std::marker::Sync";
    Unpin = "std::marker::Unpin";
    AsyncFn = "std::ops::AsyncFn" | "std::ops::AsyncFnMut" | "std::ops::AsyncFnOnce";
    Deref = "std::ops::Deref";
    Drop = "std::ops::Drop";
    Fn = "std::ops::Fn";
    FnMut = "std::ops::FnMut";
    FnOnce = "std::ops::FnOnce";
    RangeBounds = "std::ops::RangeBounds";
    DividingOperator = "std::ops::Div" | "std::ops::DivAssign" | "std::ops::Rem" | "std::ops::RemAssign";
    IndexOperator = "std::ops::Index" | "std::ops::IndexMut";
    OverflowingOperator = "std::ops::Add" | "std::ops::AddAssign" | "std::ops::Mul" | "std::ops::MulAssign"
        | "std::ops::Neg" | "std::ops::Shl" | "std::ops::ShlAssign" | "std::ops::Shr" | "std::ops::ShrAssign"
        | "std::ops::Sub" | "std::ops::SubAssign";
    RefUnwindSafe = "std::panic::RefUnwindSafe";
    UnwindSafe = "std::panic::UnwindSafe";
    SliceIndex = "std::slice::SliceIndex";
    FromStr = "std::str::FromStr";
    ToString = "std::string::ToString";

    // Types
    Cell = "std::cell::Cell";
    LazyCell = "std::cell::LazyCell";
    OnceCell = "std::cell::OnceCell";
    RefCell = "std::cell::RefCell";
    RefMut = "std::cell::RefMut";
    UnsafeCell = "std::cell::UnsafeCell";
    Ordering = "std::cmp::Ordering";
    Reverse = "std::cmp::Reverse";
    BTreeMap = "std::collections::BTreeMap";
    BTreeSet = "std::collections::BTreeSet";
    HashMap = "std::collections::HashMap";
    HashSet = "std::collections::HashSet";
    LinkedList = "std::collections::LinkedList";
    VecDeque = "std::collections::VecDeque";
    BTreeIter = "std::collections::btree_map::IntoKeys" | "std::collections::btree_map::IntoValues"
        | "std::collections::btree_map::Iter" | "std::collections::btree_map::IterMut"
        | "std::collections::btree_map::Keys" | "std::collections::btree_map::Values"
        | "std::collections::btree_map::ValuesMut" | "std::collections::btree_set::Intersection"
        | "std::collections::btree_set::Iter";
    BTreeIntoIter = "std::collections::btree_map::IntoIter" | "std::collections::btree_set::IntoIter";
    ArrayIntoIter = "std::array::IntoIter";
    OtherIntoIter = "std::collections::binary_heap::IntoIter"
        | "std::collections::hash_map::IntoIter" | "std::collections::hash_set::IntoIter"
        | "std::collections::vec_deque::IntoIter" | "std::option::IntoIter" | "std::result::IntoIter";
    OsStr = "std::ffi::OsStr";
    Formatter = "std::fmt::Formatter";
    Ready = "std::future::Ready";
    DefaultHasher = "std::hash::DefaultHasher";
    BufReader = "std::io::BufReader";
    Cursor = "std::io::Cursor";
    IoError = "std::io::Error";
    Sink = "std::io::Sink";
    StandardStream = "std::io::Stderr" | "std::io::StderrLock" | "std::io::Stdout" | "std::io::StdoutLock";
    Chain = "std::iter::Chain";
    Cloned = "std::iter::Cloned";
    Copied = "std::iter::Copied";
    Cycle = "std::iter::Cycle";
    Empty = "std::iter::Empty";
    Enumerate = "std::iter::Enumerate";
    Filter = "std::iter::Filter";
    FilterMap = "std::iter::FilterMap";
    FlatMap = "std::iter::FlatMap";
    Flatten = "std::iter::Flatten";
    Fuse = "std::iter::Fuse";
    Inspect = "std::iter::Inspect";
    Map = "std::iter::Map";
    Once = "std::iter::Once";
    OnceWith = "std::iter::OnceWith";
    Peekable = "std::iter::Peekable";
    Repeat = "std::iter::Repeat";
    RepeatN = "std::iter::RepeatN";
    RepeatWith = "std::iter::RepeatWith";
    Rev = "std::iter::Rev";
    Skip = "std::iter::Skip";
    SkipWhile = "std::iter::SkipWhile";
    StepBy = "std::iter::StepBy";
    Successors = "std::iter::Successors";
    Take = "std::iter::Take";
    TakeWhile = "std::iter::TakeWhile";
    Zip = "std::iter::Zip";
    PhantomData = "std::marker::PhantomData";
    ManuallyDrop = "std::mem::ManuallyDrop";
    MaybeUninit = "std::mem::MaybeUninit";
    NonZero = "std::num::NonZero";
    Wrapping = "std::num::Wrapping";
    Bound = "std::ops::Bound";
    Range = "std::ops::Range";
    RangeFrom = "std::ops::RangeFrom";
    RangeInclusive = "std::ops::RangeInclusive";
    RangeToInclusive = "std::ops::RangeToInclusive";
    Option = "std::option::Option";
    AssertUnwindSafe = "std::panic::AssertUnwindSafe";
    Path = "std::path::Path";
    Pin = "std::pin::Pin";
    NonNull = "std::ptr::NonNull";
    Rc = "std::rc::Rc";
    Result = "std::result::Result";
    Chunks = "std::slice::Chunks";
    ChunksExact = "std::slice::ChunksExact";
    Windows = "std::slice::Windows";
    SliceIter = "std::slice::Iter";
    SliceIterMut = "std::slice::IterMut";
    Bytes = "std::str::Bytes";
    CharIndices = "std::str::CharIndices";
    Chars = "std::str::Chars";
    String = "std::string::String";
    Arc = "std::sync::Arc";
    LazyLock = "std::sync::LazyLock";
    Mutex = "std::sync::Mutex";
    RwLock = "std::sync::RwLock";
    SystemTime = "std::time::SystemTime";
    Vec = "std::vec::Vec";
    VecIntoIter = "std::vec::IntoIter";
    Weak = "std::rc::Weak" | "std::sync::Weak";
    /// The other types of paths and of the system's strings.
    PathLike = "std::ffi::CStr" | "std::ffi::CString" | "std::ffi::NulError" | "std::ffi::OsString"
        | "std::path::Ancestors" | "std::path::Component" | "std::path::Components" | "std::path::Display"
        | "std::path::Iter" | "std::path::PathBuf" | "std::path::StripPrefixError";
    /// Its methods ask the operating system, and do not panic on Unix.
    SystemType = "std::env::ArgsOs" | "std::env::VarError" | "std::env::VarsOs" | "std::fs::DirEntry" | "std::fs::File"
        | "std::fs::FileType" | "std::fs::Metadata" | "std::fs::OpenOptions" | "std::fs::Permissions"
        | "std::fs::ReadDir";

    // Functions
    /// What `assert_eq!` and its kin call.
    AssertFailed = "std::panicking::assert_failed" | "std::panicking::assert_matches_failed";
    /// What the panicking macros call outside the module `panicking`.
    Panic = "std::rt::begin_panic" | "std::rt::panic_display" | "std::rt::panic_fmt";
    DiscriminantValue = "std::intrinsics::discriminant_value";
    /// Older compilers call it in `vec![..]`.
    ExchangeMalloc = "std::alloc::exchange_malloc";
    Exit = "std::process::abort" | "std::process::exit";
    Transmute = "std::intrinsics::transmute" | "std::mem::transmute";
    /// The modules whose functions `is_x86_feature_detected!` and its kin call.
    FeatureTests = "std_detect::detect::arch::aarch64::__is_feature_detected"
        | "std_detect::detect::arch::arm::__is_feature_detected"
        | "std_detect::detect::arch::loongarch::__is_feature_detected"
        | "std_detect::detect::arch::mips::__is_feature_detected"
        | "std_detect::detect::arch::mips64::__is_feature_detected"
        | "std_detect::detect::arch::powerpc::__is_feature_detected"
        | "std_detect::detect::arch::powerpc64::__is_feature_detected"
        | "std_detect::detect::arch::riscv::__is_feature_detected"
        | "std_detect::detect::arch::s390x::__is_feature_detected"
        | "std_detect::detect::arch::x86::__is_feature_detected";
    SliceSort = "<[T]>::sort";
    SliceWindows = "<[T]>::windows";
    /// It calls its last argument as often as std likes, and on what it likes.
    Comparing = "<[T]>::binary_search_by" | "<[T]>::binary_search_by_key" | "<[T]>::partition_point" | "<[T]>::sort_by"
        | "<[T]>::sort_by_key" | "<[T]>::sort_unstable_by" | "<[T]>::sort_unstable_by_key"
        | "<[T]>::select_nth_unstable_by" | "<[T]>::select_nth_unstable_by_key"
        | "std::collections::VecDeque::binary_search_by" | "std::collections::VecDeque::binary_search_by_key"
        | "std::collections::VecDeque::partition_point";
    /// std runs it through `try_fold`, and the models by steps of `next`.
    Folding = "std::iter::Iterator::all" | "std::iter::Iterator::any" | "std::iter::Iterator::find"
        | "std::iter::Iterator::find_map" | "std::iter::Iterator::nth" | "std::iter::Iterator::position"
        | "std::iter::Iterator::try_fold";
    /// It depends on Unicode's tables, of which the models have only a part.
    Tabulated = "<char>::is_alphabetic" | "<char>::is_alphanumeric" | "<char>::is_lowercase" | "<char>::is_numeric"
        | "<char>::is_uppercase" | "<char>::to_lowercase" | "<char>::to_uppercase" | "<str>::to_lowercase"
        | "<str>::to_uppercase";

    // Functions that cannot panic by themselves, and the exceptions among the methods of `PathLike` and `SystemType`
    /// Unsafe ones count, since a broken precondition is undefined behaviour and no panic.
    LowLevelFunction = "std::alloc::handle_alloc_error" | "std::alloc::Layout::for_value" | "std::any::type_name"
        | "std::any::type_name_of_val" | "std::mem::align_of_val" | "std::mem::size_of_val"
        | "std::string::String::from_raw_parts" | "*const T::expose_provenance" | "*const T::is_aligned"
        | "*const T::is_empty" | "*const T::len" | "*const T::with_addr" | "*const T::wrapping_byte_add"
        | "*const T::wrapping_byte_sub" | "*mut T::expose_provenance" | "*mut T::is_aligned" | "*mut T::is_empty"
        | "*mut T::len" | "*mut T::with_addr" | "*mut T::wrapping_byte_add" | "*mut T::wrapping_byte_sub";
    /// It asks the operating system, and does not panic on Unix.
    SystemFunction = "std::backtrace::Backtrace::capture" | "std::backtrace::Backtrace::disabled"
        | "std::backtrace::Backtrace::force_capture" | "std::backtrace::Backtrace::status" | "std::env::args_os"
        | "std::env::current_dir" | "std::env::current_exe" | "std::env::home_dir" | "std::env::set_current_dir"
        | "std::env::temp_dir" | "std::env::var" | "std::env::var_os" | "std::env::vars_os" | "std::fs::canonicalize"
        | "std::fs::copy" | "std::fs::create_dir" | "std::fs::create_dir_all" | "std::fs::exists"
        | "std::fs::hard_link" | "std::fs::metadata" | "std::fs::read" | "std::fs::read_dir" | "std::fs::read_link"
        | "std::fs::read_to_string" | "std::fs::remove_dir" | "std::fs::remove_dir_all" | "std::fs::remove_file"
        | "std::fs::rename" | "std::fs::set_permissions" | "std::fs::symlink_metadata" | "std::fs::write"
        | "std::path::absolute" | "std::path::Path::canonicalize" | "std::path::Path::exists"
        | "std::path::Path::is_dir" | "std::path::Path::is_file" | "std::path::Path::is_symlink"
        | "std::path::Path::metadata" | "std::path::Path::read_dir" | "std::path::Path::read_link"
        | "std::path::Path::symlink_metadata" | "std::path::Path::try_exists" | "std::process::id"
        | "std::thread::available_parallelism";
    FallibleMethod = "std::ffi::OsStr::slice_encoded_bytes" | "std::ffi::OsString::reserve"
        | "std::ffi::OsString::reserve_exact" | "std::ffi::OsString::truncate" | "std::ffi::OsString::with_capacity"
        | "std::fs::File::set_modified" | "std::fs::File::set_times" | "std::path::Path::with_added_extension"
        | "std::path::Path::with_extension" | "std::path::PathBuf::add_extension" | "std::path::PathBuf::reserve"
        | "std::path::PathBuf::reserve_exact" | "std::path::PathBuf::set_extension"
        | "std::path::PathBuf::with_capacity";
    /// std implements it without a panic, for all its types but `RefCell` and the lazy cells.
    InfallibleMethod = "std::clone::Clone::clone" | "std::clone::Clone::clone_from" | "std::cmp::Ord::cmp"
        | "std::cmp::Ord::max" | "std::cmp::Ord::min" | "std::cmp::PartialEq::eq" | "std::cmp::PartialEq::ne"
        | "std::cmp::PartialOrd::ge" | "std::cmp::PartialOrd::gt" | "std::cmp::PartialOrd::le"
        | "std::cmp::PartialOrd::lt" | "std::cmp::PartialOrd::partial_cmp" | "std::convert::AsRef::as_ref"
        | "std::error::Error::cause" | "std::error::Error::description" | "std::error::Error::source"
        | "std::fmt::Debug::fmt" | "std::fmt::Display::fmt" | "std::fmt::Pointer::fmt" | "std::hash::Hash::hash"
        | "std::ops::Deref::deref";
    /// The same for paths and for `SystemType`s alone.
    InfallibleOnSystemTypes = "std::borrow::Borrow::borrow" | "std::borrow::ToOwned::to_owned"
        | "std::convert::From::from" | "std::default::Default::default" | "std::io::Read::read"
        | "std::io::Read::read_exact" | "std::io::Read::read_to_end" | "std::io::Read::read_to_string"
        | "std::io::Seek::rewind" | "std::io::Seek::seek" | "std::io::Seek::stream_position" | "std::io::Write::flush"
        | "std::io::Write::write" | "std::io::Write::write_all" | "std::iter::DoubleEndedIterator::next_back"
        | "std::iter::IntoIterator::into_iter" | "std::iter::Iterator::next" | "std::iter::Iterator::size_hint"
        | "std::string::ToString::to_string";

    // Members that the models add to std's traits and types
    ModelAwait = "std::future::Future::model_await" | "std::future::Future::model_await_pinned";
    ModelIsBuiltin = "std::fmt::Binary::model_is_builtin" | "std::fmt::Debug::model_is_builtin"
        | "std::fmt::Display::model_is_builtin" | "std::fmt::LowerExp::model_is_builtin"
        | "std::fmt::LowerHex::model_is_builtin" | "std::fmt::Octal::model_is_builtin"
        | "std::fmt::Pointer::model_is_builtin" | "std::fmt::UpperExp::model_is_builtin"
        | "std::fmt::UpperHex::model_is_builtin";
    ModelPassOver = "std::iter::Iterator::model_pass_over";
    /// Any other member of a trait.
    ModelMethod = "std::borrow::Borrow::model_is_steady" | "std::cmp::Ord::model_is_total"
        | "std::convert::AsRef::model_as_text"
        | "std::fmt::Display::model_as_text" | "std::future::Future::model_poll" | "std::io::Read::model_copy_to"
        | "std::iter::DoubleEndedIterator::model_forget_last" | "std::iter::IntoIterator::model_fixed_length"
        | "std::iter::Iterator::model_extent" | "std::iter::Iterator::model_has_next"
        | "std::iter::Iterator::model_nature";
    BufferAccess = "std::io::BufWriter::get_mut" | "std::io::BufWriter::get_ref";
    BufferPassOn = "std::io::BufWriter::pass_on";
    HashSearch = "std::collections::HashMap::search";
    WriteAnything = "std::fmt::Formatter::write_anything";

    // Private items of the models
    CoroutineModule = "future::coroutine";
    PathModules = "ffi::c_str" | "ffi::os_str" | "path" | "path::buffer" | "path::components";
    Counts = "rc::Counts";
    Coroutine = "future::coroutine::Coroutine";
    ContinueForeseen = "future::coroutine::continue_foreseen";
    IsResumed = "future::coroutine::is_resumed";
    Resume = "future::coroutine::resume";
    PollObject = "future::poll_object";
    YieldNow = "std::thread::yield_now";
    WriteApart = "fmt::apart::write_apart";
    WriteInPieces = "io::write::write_in_pieces";
    WriteToCaller = "io::write::write_to_caller";
    IsFeatureDetected = "arch::is_feature_detected";
    FromLeBytes = "num::generic::from_le_bytes";
    ToLeBytes = "num::generic::to_le_bytes";
    SliceEqual = "slice::compare::equal";
    SliceReverse = "slice::modify::reverse";
    SliceRotateLeft = "slice::modify::rotate_left";
    StrEqual = "str::equal";
    IsTotal = "slice::sort::is_total";
    CompareSequences = "slice::compare::compare";
    LeavesOutItems = "iter::nature::leaves_out_items";
    Shortcuts = "iter::nature::Shortcuts";
    ShortcutsOverrides = "iter::nature::Shortcuts::OVERRIDES";
    StepFused = "iter::lookahead::step_fused";
    TakesOtherRoute = "iter::nature::takes_other_route";
    TargetIsUnix = "TARGET_IS_UNIX";
    Downcast = "typed::downcast";
    MayDropLater = "typed::may_drop_later";
    OtherThreads = "typed::other_threads";
    SurelyNeedsDrop = "typed::surely_needs_drop";
    TypeNumber = "typed::type_number";
    WitnessModule = "witness";
    Claiming = "witness::Claiming";
    Later = "witness::Later";
    PrintError = "witness::debug";
    Task = "witness::Task";
}
