//! What the models tell provers about their results.

pub fn enumerated(a: &[u8]) -> u8 {
    let mut mixed = 0;
    for (i, byte) in a.iter().enumerate() {
        mixed ^= a[i] ^ byte; //~ proved index
    }
    mixed
}

pub fn enumerated_mutably(a: &mut [u8; 8], b: &[u8; 8]) {
    for (i, byte) in a.iter_mut().enumerate() {
        *byte = b[i]; //~ proved index
    }
}

pub fn backwards(a: &[u8]) -> u8 {
    let mut mixed = 0;
    for i in (0..a.len()).rev() {
        mixed ^= a[i]; //~ proved index
    }
    mixed
}

pub fn stepped(a: &[u8]) -> u8 {
    let mut mixed = 0;
    for i in (0..a.len()).step_by(3) {
        mixed ^= a[i]; //~ proved index
    }
    mixed
}

pub fn runs(a: &[u8]) -> u8 {
    let mut mixed = 0;
    for run in a.chunks_exact(4) {
        mixed ^= run[3]; //~ proved index
    }
    for run in a.chunks(4) {
        mixed ^= run[0]; //~ proved index
    }
    for pair in a.windows(2) {
        mixed ^= pair[1]; //~ proved index
    }
    mixed
}

pub fn position(a: &[u8]) -> Option<u8> {
    Some(a[a.iter().position(|&byte| byte == 0)?]) //~ proved index
}

pub fn last_position(a: &[u8]) -> Option<u8> {
    Some(a[a.iter().rposition(|&byte| byte == 0)?]) //~ proved index
}

pub fn searched(a: &[u8]) -> &[u8] {
    let (Ok(i) | Err(i)) = a.binary_search(&7);
    &a[i..] //~ proved range
}

pub fn prefix(a: &[u8]) -> &[u8] {
    &a[a.iter().take_while(|&&byte| byte == 0).count()..] //~ proved range
}

pub fn collected(a: &[u8]) -> Option<u16> {
    let wide: Vec<u16> = a.iter().map(|&byte| byte.into()).collect();
    (a.len() > 2).then(|| wide[2]) //~ proved index
}

pub fn characters(s: &str) -> usize {
    s.len() - s.chars().count() //~ proved overflow
}

pub fn offsets(s: &str) -> usize {
    let mut left = 0;
    for (i, _) in s.char_indices() {
        left = s.len() - i - 1; //~ proved overflow
    }
    left
}

pub fn found(s: &str) -> Option<u8> {
    Some(s.as_bytes()[s.find('=')?]) //~ proved index
}

pub fn trimmed(s: &str) -> usize {
    s.len() - s.trim().len() //~ proved overflow
}

pub fn digit(c: char) -> Option<u8> {
    Some([0; 16][c.to_digit(16)? as usize]) //~ proved index
}

pub fn formatted(name: &str, count: u32) -> String {
    format!("{name}: {count:>4}") + &count.to_string() //~ proved call
}

pub fn sorted(a: &mut [(u8, String)]) {
    a.sort(); //~ proved call
}

pub fn after_a_sign(s: &str) -> &str {
    if s.starts_with('-') { &s[1..] } else { s } //~ proved range
}

pub fn after_a_prefix(s: &str) -> &str {
    if s.starts_with("0x") { &s[2..] } else { s } //~ proved range
}

pub fn before_a_suffix(s: &str) -> &str {
    if s.ends_with('s') { &s[..s.len() - 1] } else { s } //~ proved range
}

pub fn around_a_match(s: &str) -> Option<(&str, &str)> {
    let i = s.find('=')?;
    Some((&s[..i], &s[i + 1..])) //~ proved range
}

pub fn before_a_space(s: &str) -> Option<&str> {
    Some(&s[..s.find(char::is_whitespace)?]) //~ proved range
}

pub fn from_a_character(s: &str) -> Option<&str> {
    for (i, c) in s.char_indices() {
        if c != ' ' {
            return Some(&s[i..]); //~ proved range
        }
    }
    None
}

pub fn first_field(s: &str) -> &str {
    let fields: Vec<&str> = s.split(',').collect();
    fields[0] //~ proved index
}

pub fn shouted(s: &str) -> String {
    s.chars().flat_map(char::to_uppercase).collect() //~ proved call
}

pub fn joined(rows: &[Vec<u8>]) -> Vec<u8> {
    rows.iter().flatten().copied().collect() //~ proved call
}
