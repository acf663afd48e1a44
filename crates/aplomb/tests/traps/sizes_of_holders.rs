use std::collections::BTreeMap;
use std::io::{BufReader, Read};

pub fn wide_pointer() {
    assert!(std::mem::size_of::<&BufReader<dyn Read>>() == std::mem::size_of::<usize>()); //~ panics: wide_pointer()
}

pub struct Tree(pub BTreeMap<u8, Tree>);

pub fn recursive() {
    assert!(std::mem::size_of::<Tree>() == 0); //~ panics: recursive()
}
