pub fn next_statement(a: u8, b: u8, items: &[u8]) -> u8 {
    // aplomb: accept(overflow) both are counted
    // in another place.
    let sum = a
        + b;
    let item = items[usize::from(sum)]; // aplomb: accept(index, divide): é
    item * 2 //~ fails
}

// aplomb: accept(index, unwrap) the whole item
/// Docs may stand between.
#[inline]
pub fn whole_item(items: &[Option<u8>]) -> u8 {
    items[0].unwrap() + 1 - 1 //~ fails
}

pub fn in_chain(text: &str) -> usize {
    text.find('a')
        // aplomb: accept(unwrap) only the next line
        .unwrap()
        .checked_sub(1)
        .unwrap() //~ fails
}

pub fn in_arms(x: u8) -> u8 {
    match x {
        // aplomb: accept(panic) zero is reserved
        0 => panic!(),
        1 => panic!(), //~ fails
        _ => x,
    }
}

pub fn no_comments(text: &str) -> &str {
    let _ = "
    // aplomb: accept(range) in a string";
    /*
    // aplomb: accept(range) commented out
    */
    &text[1..] //~ fails
}

pub fn malformed(x: u8) -> u8 {
    // aplomb: accept(overflow)
    // aplomb: accept(overflows) a kind that there is not
    // aplomb: accept(index) another kind
    x + 1 //~ fails
}

pub fn public_guard(x: u8) {
    assert!(x < 8); // aplomb: accept(assert) callers know it
}

pub fn bad_caller() {
    public_guard(8) //~ fails
}

pub fn accepted_caller() {
    public_guard(9) // aplomb: accept(assert) shows the message
}

fn private_guard(x: u8) {
    assert!(x < 8); // aplomb: accept(assert) bad input is fatal
}

pub fn calls_private_guard(x: u8) {
    private_guard(x)
}
