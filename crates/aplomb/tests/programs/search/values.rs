//@ flags: --engines search
//! Arguments that are literals. Each check counts as refuted only once its program has compiled and panicked.

pub fn magic_number(key: u64) {
    assert!(key != 0x1234_5678_9abc_def0); //~ refuted assert
}

pub fn masked_number(key: u32, other: i128) {
    assert!(key ^ 0x0bad_cafe != 0x7777_0001 || other.wrapping_add(0x10_0000_0000_0000_0000_0001) != -5); //~ refuted assert
}

pub fn big_endian_header(bytes: &[u8]) {
    if let [b'R', b'I', high, low, ..] = *bytes {
        assert!(u16::from_be_bytes([high, low]) != 0xbeef); //~ refuted assert
    }
}

pub fn keyword_and_number(line: &str) {
    if let Some(rest) = line.strip_prefix("port=") {
        assert!(rest.parse() != Ok(48_213u16)); //~ refuted assert
    }
}

pub fn wide_character(text: &str) -> &str {
    if text.len() > 3 { &text[3..] } else { text } //~ refuted range
}

pub fn escapes(text: String, character: char, owned: Box<str>, changeable: &mut str) {
    assert!(text != "\"\\\n" || character != '\'' || owned.is_empty() || changeable.is_empty()); //~ refuted assert
}

pub fn floats(narrow: f32, wide: f64) {
    assert!(!narrow.is_nan() || wide != f64::NEG_INFINITY); //~ refuted assert
}

pub fn long_slice(bytes: &[u8]) -> u16 {
    bytes.len().try_into().unwrap() //~ refuted unwrap
}

pub struct Marker;

pub fn endless(first: &[Marker], second: &[()]) -> usize {
    first.len() + second.len() //~ refuted overflow
}

pub enum Shape<'a> {
    Empty,
    Pair(i8, Box<Shape<'a>>),
    Named { r#type: &'a str, sizes: Option<&'a [u16]> },
}

pub fn nested(shapes: Vec<Shape>) {
    if let [Shape::Empty, Shape::Pair(-7, inner)] = &shapes[..] {
        assert!(!matches!(**inner, Shape::Named { sizes: Some([_]), .. })); //~ refuted assert
    }
}

pub fn inner_references(reader: &mut &[u8], rows: &[&[u8]], pair: (&mut [u8], [bool; 2])) {
    assert!(reader.is_empty() || rows.len() < 2 || pair.0.is_empty() || pair.1 != [false, true]); //~ refuted assert
}

pub fn for_ever(name: &'static str, table: &'static [u8]) {
    assert!(name.len() < 30 || table.is_empty()); //~ refuted assert
}

pub fn from_std(span: std::ops::Range<u8>, wait: std::time::Duration, address: std::net::Ipv4Addr) {
    assert!(span.start <= span.end || wait.as_secs() == 0 || !address.is_loopback()); //~ refuted assert
}

pub struct Table(pub &'static [u8]);

pub fn in_a_field(table: &Table) {
    assert!(table.0.len() < 600); //~ refuted assert
}

pub fn scaled_number(text: &str) {
    if let Some(Ok(hours)) = text.strip_suffix('h').map(str::parse::<u32>) {
        assert!(hours.wrapping_mul(3600) != 259_200_000); //~ refuted assert
    }
}

pub struct Rows<'a>(&'a [&'a [u8]], u8);

impl<'a> Rows<'a> {
    pub fn new(rows: &'a [&'a [u8]]) -> Self {
        Rows(rows, 0)
    }

    pub fn advance(&mut self) {
        self.1 = 1;
    }

    pub fn peek(&self) {
        assert!(self.1 == 0 || self.0.is_empty()); //~ refuted assert
    }
}
