//@ flags: --engines dataflow

pub struct Cursor<'a> {
    data: &'a [u8],
    at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(data: &'a [u8]) -> Self {
        Cursor { data, at: 0 }
    }

    pub fn skip(&mut self, count: usize) {
        self.at += count.min(self.data.len() - self.at); //~ proved overflow
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.data[self.at..] //~ proved range
    }
}

macro_rules! divisor {
    ($name:ident { $($items:item)* }) => {
        pub struct $name(u8);

        impl $name {
            pub fn new() -> Self {
                $name(1)
            }
            $($items)*
        }
    };
}

divisor!(Sealed {
    pub fn bump(&mut self) {
        self.0 = 0;
        self.0 += 2;
    }
    pub fn share(&self) -> u8 {
        9 / self.0 //~ proved divide
    }
});

divisor!(Leaked {
    pub fn raw(&mut self) -> &mut u8 {
        &mut self.0
    }
    pub fn share(&self) -> u8 {
        9 / self.0 //~ unknown divide
    }
});

divisor!(Shown {
    pub fn peek(&mut self, look: impl Fn(&Self)) {
        self.0 = 0;
        look(self);
        self.0 = 1;
    }
    pub fn share(&self) -> u8 {
        9 / self.0 //~ unknown divide
    }
});

divisor!(Constant {
    pub const NONE: Self = Constant(0);
    pub fn share(&self) -> u8 {
        9 / self.0 //~ unknown divide
    }
});

divisor!(InSlice {
    pub fn clear(all: &mut [Self]) {
        all.iter_mut().for_each(|one| one.0 = 0);
    }
    pub fn share(&self) -> u8 {
        9 / self.0 //~ unknown divide
    }
});

divisor!(InCell {
    pub fn spoil(shared: &std::cell::Cell<Self>) {
        shared.set(InCell(0));
    }
    pub fn share(&self) -> u8 {
        9 / self.0 //~ unknown divide
    }
});

divisor!(Captured {
    pub fn setter(&mut self) -> impl FnMut(u8) + '_ {
        let field = &mut self.0;
        move |value| *field = value
    }
    pub fn share(&self) -> u8 {
        9 / self.0 //~ unknown divide
    }
});

divisor!(Forged {
    pub fn from_byte(byte: u8) -> Self {
        unsafe { std::mem::transmute(byte) }
    }
    pub fn share(&self) -> u8 {
        9 / self.0 //~ unknown divide
    }
});

divisor!(Private {
    pub fn zero() -> u8 {
        Private(0).share()
    }
    pub fn share(&self) -> u8 {
        9 / self.0 //~ unknown divide
    }
});
