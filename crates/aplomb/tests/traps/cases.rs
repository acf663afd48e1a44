//! Invariants with cases, and character boundaries, that hold on every way in but one.

macro_rules! lexers {
    ($($name:ident)*) => {$(
        pub struct $name {
            text: String,
            at: usize,
        }

        impl $name {
            pub fn new(text: &str) -> Self {
                $name { text: text.to_owned(), at: 0 }
            }

            pub fn bump(&mut self) {
                if let Some(c) = self.text.get(self.at..).and_then(|rest| rest.chars().next()) {
                    self.at += c.len_utf8();
                }
            }
        }
    )*};
}
lexers!(Skipping Replaced Lent Prefixed);

impl Skipping {
    pub fn skip_byte(&mut self) {
        self.at = self.text.len().min(self.at + 1);
    }

    pub fn rest(&self) -> &str {
        &self.text[self.at..] //~ panics: let mut l = Skipping::new("é"); l.skip_byte(); l.rest()
    }
}

impl Replaced {
    pub fn replace(&mut self, text: String) {
        if text.len() == self.text.len() {
            self.text = text;
        }
    }

    pub fn rest(&self) -> &str {
        &self.text[self.at..] //~ panics: let mut l = Replaced::new("ab"); l.bump(); l.replace("é".into()); l.rest()
    }
}

impl Lent {
    pub fn edit(&mut self, edit: impl FnOnce(&mut String)) {
        let length = self.text.len();
        edit(&mut self.text);
        if self.text.len() != length {
            self.at = 0;
        }
    }

    pub fn rest(&self) -> &str {
        &self.text[self.at..] //~ panics: let mut l = Lent::new("ab"); l.bump(); l.edit(|t| *t = "é".into()); l.rest()
    }
}

impl Prefixed {
    pub fn prefix(&mut self, c: char) {
        self.text.insert(0, c);
    }

    pub fn rest(&self) -> &str {
        &self.text[self.at..] //~ panics: let mut l = Prefixed::new("a"); l.bump(); l.prefix('é'); l.rest()
    }
}

pub struct Window<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Window<'a> {
    pub fn new(text: &'a str, at: usize) -> Self {
        Window { text, at: if text.is_char_boundary(at) { at } else { 0 } }
    }

    pub fn slide(&mut self) {
        if let Some(rest) = self.text.get(1..).filter(|rest| rest.len() >= self.at) {
            self.text = rest;
        }
    }

    pub fn head(&self) -> &str {
        &self.text[..self.at] //~ panics: let mut w = Window::new("aé", 1); w.slide(); w.head()
    }
}

pub fn same_position<'a>(first: &str, second: &'a str) -> &'a str {
    let mut last = 0;
    for (at, _) in first.char_indices() {
        last = at;
    }
    if last <= second.len() { &second[last..] } else { "" } //~ panics: same_position("ab", "é")
}

pub fn changing_text(texts: &[&str]) -> usize {
    let (mut at, mut total) = (0, 0);
    for text in texts {
        if at <= text.len() {
            total |= text[at..].len(); //~ panics: changing_text(&["a", "é"])
        }
        at = text.chars().next().map_or(0, char::len_utf8);
    }
    total
}

pub struct Slot<T> {
    is_full: bool,
    item: Option<T>,
}

impl<T> Slot<T> {
    pub fn new(item: T) -> Self {
        Slot { is_full: true, item: Some(item) }
    }

    pub fn lend(&mut self) -> &mut Option<T> {
        &mut self.item
    }

    pub fn get(&self) -> Option<&T> {
        self.is_full.then(|| self.item.as_ref().unwrap()) //~ panics: let mut s = Slot::new(1); s.lend().take(); s.get()
    }
}

pub struct Guarded {
    is_full: bool,
    item: Option<u8>,
}

pub struct Refill<'a>(&'a mut Guarded);

impl Drop for Refill<'_> {
    fn drop(&mut self) {
        self.0.item = Some(0);
    }
}

impl Guarded {
    pub fn new(is_full: bool) -> Self {
        Guarded { is_full, item: is_full.then_some(1) }
    }

    pub fn empty(&mut self) -> Refill<'_> {
        self.item = None;
        Refill(self)
    }

    pub fn get(&self) -> u8 {
        if self.is_full { self.item.unwrap() } else { 0 } //~ panics: let mut g = Guarded::new(true); std::mem::forget(g.empty()); g.get()
    }
}

pub fn late_round(count: u16) -> u8 {
    let (mut has_item, mut item) = (false, None);
    for round in 0..count {
        (has_item, item) = (true, (round != 999).then_some(1));
    }
    if has_item { item.unwrap() } else { 0 } //~ panics: late_round(1000)
}
