use std::mem::{align_of, size_of};

pub enum Token {
    End,
    Number(u32, u8),
}

pub fn measured(buffer: [u8; 9]) -> u8 {
    assert!(align_of::<Token>() == 4); //~ proved assert
    buffer[size_of::<Token>()] //~ proved index
}

pub fn too_small(buffer: [u8; 8]) -> u8 {
    buffer[size_of::<Token>()] //~ refuted index
}
