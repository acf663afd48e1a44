//! Invariants with cases, of structs and of loops.

enum Door {
    Open,
    Shut,
    Bolted,
}

macro_rules! gate {
    ($name:ident, $forgets_key:literal, $key:item) => {
        pub struct $name {
            door: Door,
            key: Option<u8>,
        }

        impl $name {
            pub fn new() -> Self {
                $name { door: Door::Open, key: None }
            }

            pub fn shut(&mut self, key: u8) {
                (self.door, self.key) = (Door::Shut, Some(key));
            }

            pub fn bolt(&mut self) {
                if let Door::Shut = self.door {
                    self.door = Door::Bolted;
                }
            }

            pub fn open(&mut self) {
                self.key = None;
                if !$forgets_key {
                    self.door = Door::Open;
                }
            }

            $key
        }
    };
}

gate!(
    Careful,
    false,
    pub fn key(&self) -> u8 {
        if let Door::Bolted = self.door { self.key.unwrap() } else { 0 } //~ proved unwrap
    }
);

gate!(
    Careless,
    true,
    pub fn key(&self) -> u8 {
        if let Door::Bolted = self.door { self.key.unwrap() } else { 0 } //~ refuted unwrap
    }
);

/// The cursor means something only while `is_reading`.
pub struct Tape {
    items: Vec<u8>,
    cursor: usize,
    is_reading: bool,
}

impl Tape {
    pub fn new(cursor: usize) -> Tape {
        Tape { items: Vec::new(), cursor, is_reading: false }
    }

    pub fn load(&mut self, items: Vec<u8>) {
        (self.items, self.is_reading) = (items, false);
    }

    pub fn seek(&mut self, cursor: usize) {
        (self.cursor, self.is_reading) = (cursor, cursor < self.items.len());
    }

    pub fn current(&self) -> Option<u8> {
        if self.is_reading { Some(self.items[self.cursor]) } else { None } //~ proved index
    }
}

pub fn capitalised_words(text: &str) -> Vec<&str> {
    let (mut found, mut start) = (Vec::new(), 0);
    for (at, c) in text.char_indices() {
        if c.is_ascii_uppercase() {
            found.push(&text[start..at]); //~ proved range
            start = at;
        }
    }
    found.push(&text[start..]); //~ proved range
    found
}

pub fn without_quotes(text: &str, out: &mut String) {
    let mut start = 0;
    for (at, byte) in text.bytes().enumerate() {
        if byte == b'"' {
            out.push_str(&text[start..at]); //~ proved range
            start = at + 1;
        }
    }
    out.push_str(&text[start..]); //~ proved range
}

pub fn after_last_mark(text: &str) -> &str {
    let mut start = 0;
    for (at, c) in text.char_indices() {
        if !c.is_ascii_digit() {
            start = at + 1;
        }
    }
    &text[start..] //~ refuted range
}

pub struct Lexer<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Lexer { text, at: 0 }
    }

    pub fn bump(&mut self) -> Option<char> {
        let c = self.rest().chars().next()?;
        self.at += c.len_utf8();
        Some(c)
    }

    pub fn number(&mut self) -> &'a str {
        let start = self.at;
        while self.rest().starts_with(|c: char| c.is_ascii_digit()) {
            self.bump();
        }
        &self.text[start..self.at] //~ proved range
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..] //~ proved range
    }
}
