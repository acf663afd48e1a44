// rustc numbers the constant of `[u8; same!(1)]` before the one that `array!` makes.

macro_rules! same {
    ($value:expr) => {
        $value
    };
}

macro_rules! array {
    ($length:expr) => {
        [u8; $length]
    };
}

trait Value {
    const VALUE: u8;
}

impl Value for (array!(0), [u8; same!(1)]) {
    const VALUE: u8 = 0;
}

impl Value for (array!(1), [u8; same!(0)]) {
    const VALUE: u8 = 1;
}

pub fn share(x: u8) -> u8 {
    x / std::convert::identity(<([u8; 0], [u8; 1])>::VALUE) //~ panics: share(1)
}
