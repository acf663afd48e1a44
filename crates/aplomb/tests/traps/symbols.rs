//! Private functions that the linker reaches.

macro_rules! exported {
    ($item:item) => {
        #[no_mangle]
        $item
    };
}

exported! {
    fn by_macro(x: u8) -> u8 {
        8 / x //~ panics: through_symbols(0, 1, 1)
    }
}

fn by_inner_attribute(x: u8) -> u8 {
    #![no_mangle]
    8 / x //~ panics: through_symbols(1, 1, 0)
}

#[no_mangle]
unsafe fn although_unsafe(x: u8) -> u8 {
    8 / x //~ panics: through_symbols(1, 0, 1)
}

mod declared {
    extern "Rust" {
        pub fn by_macro(x: u8) -> u8;
        pub fn although_unsafe(x: u8) -> u8;
        pub fn by_inner_attribute(x: u8) -> u8;
    }
}

pub fn through_symbols(a: u8, b: u8, c: u8) -> u8 {
    unsafe { declared::by_macro(a) & declared::although_unsafe(b) & declared::by_inner_attribute(c) }
}

fn by_assembly(x: u8) -> u8 {
    8 / x //~ panics: through_assembly(0)
}

std::arch::global_asm!(".data", ".balign 8", ".globl slot", "slot: .quad {}", ".text", sym by_assembly);

pub fn through_assembly(x: u8) -> u8 {
    extern "Rust" {
        static slot: fn(u8) -> u8;
    }
    unsafe { slot(x) }
}
