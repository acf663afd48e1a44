pub fn wraps(bytes: &[u8], count: usize) {
    let start = bytes.as_ptr();
    assert!(start.wrapping_add(count) >= start); //~ panics: wraps(&[1], usize::MAX)
}

pub fn without_size(units: &[()]) {
    if !units.is_empty() {
        assert!(units.as_ptr_range().start < units.as_ptr_range().end); //~ panics: without_size(&[()])
    }
}

pub fn lengths_differ(start: *const u8) {
    let [short, long] = [1, 2].map(|len| std::ptr::slice_from_raw_parts(start, len));
    assert!(std::ptr::eq(short, long)); //~ panics: lengths_differ(&0)
}

pub fn unsized_parameter<T: ?Sized>(a: *const T, b: *const T) {
    if std::ptr::addr_eq(a, b) {
        assert!(std::ptr::eq(a, b)); //~ panics: { let s = [1u8, 2]; unsized_parameter::<[u8]>(&s[..1], &s[..2]) }
    }
}

pub fn through_null(pointer: *const u8) {
    assert!(!(&raw const *pointer).is_null()); //~ panics: through_null(std::ptr::null())
}

pub fn stride(words: &[u32; 2]) {
    let start = words.as_ptr();
    assert!(unsafe { start.add(1) } as usize - start as usize == 1); //~ panics: stride(&[0, 0])
}

pub fn shortened(number: usize) {
    if number != 0 {
        assert!(number as *const u8 as u8 != 0); //~ panics: shortened(256)
    }
}

pub struct Even {
    value: u8,
}

impl Even {
    pub fn new() -> Even {
        Even { value: 2 }
    }

    pub fn halves(&self) -> u8 {
        8 / self.value //~ panics: { let mut all = [Even::new(), Even::new()]; clear_second(&mut all); all[1].halves() }
    }
}

pub fn clear_second(all: &mut [Even; 2]) {
    unsafe { (*all.as_mut_ptr().add(1)).value = 0 }
}

pub fn copied(bytes: &[u8]) {
    let (mut copy, array) = (bytes.to_vec(), <&[u8; 2]>::try_from(bytes).map_or([0; 2], |it| *it));
    copy.shrink_to_fit();
    assert!(bytes.len() != 1 || copy[..].as_ptr() == bytes.as_ptr()); //~ panics: copied(&[1])
    assert!(bytes.len() != 2 || array[..].as_ptr() == bytes.as_ptr()); //~ panics: copied(&[1, 2])
}

pub fn empty_text(bytes: &[u8]) {
    if let std::borrow::Cow::Borrowed(text) = String::from_utf8_lossy(bytes) {
        assert!(text.as_ptr() == bytes.as_ptr()); //~ panics: empty_text(&vec![1][..0])
    }
}

pub fn one_item() {
    let mut item = 0u64;
    let pointer = std::slice::from_mut(&mut item).as_mut_ptr();
    let before = item;
    unsafe { *pointer = 7 };
    assert!(before == item); //~ panics: one_item()
}
