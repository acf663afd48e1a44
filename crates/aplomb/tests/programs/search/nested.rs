//! Types whose values grow exponentially with their source.

pub struct Pair<T> {
    pub left: T,
    pub right: T,
}

pub type Four<T> = Pair<Pair<T>>;

pub fn small(x: &Four<Four<u8>>) -> u8 {
    x.left.right.left.right + 1 //~ refuted overflow
}

macro_rules! doubling {
    ($half:ident) => {};
    ($half:ident $whole:ident $($rest:ident)*) => {
        pub struct $whole(pub $half, pub $half);
        doubling!($whole $($rest)*);
    };
}

doubling!(u8 A B C D E F G H I J K L M N O P Q R S T U V W X Y Z);

// No program that search could print builds one.
pub fn huge(_: &Z, x: u8) -> u8 {
    x + 1 //~ unknown overflow
}

pub fn cube(x: &[[[u8; 40]; 40]; 40]) -> u8 {
    x[1][2][3] / x[3][2][1] //~ refuted divide
}
