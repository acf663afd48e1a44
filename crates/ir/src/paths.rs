//! Paths of functions, such as `ring::Ring::push::{closure#0}`.

/// Whether `end` is the whole path or its last segments.
pub fn path_ends_with(path: &str, end: &str) -> bool {
    path.strip_suffix(end).is_some_and(|rest| rest.is_empty() || rest.ends_with("::"))
}

/// The function that holds a closure, or the path itself if it is no closure's.
pub fn enclosing_function(path: &str) -> &str {
    path.split_once("::{closure").map_or(path, |(function, _)| function)
}
