// A `&mut` still writes after it has been taken out of its holder.

pub fn taken() -> u8 {
    let mut divisor = 1;
    if let Some(borrow) = Some(&mut divisor).take() {
        *borrow = 0;
    }
    100 / divisor //~ panics: taken()
}

pub fn swapped() -> u8 {
    let (mut divisor, mut other) = (1, 1);
    let (mut first, mut second) = (&mut other, &mut divisor);
    std::mem::swap(&mut first, &mut second);
    *first = 0;
    100 / divisor //~ panics: swapped()
}
