#[macro_use]
#[path = "../support/sample.rs"]
mod sample;

use sample::{all, both_ends, Random};

macro_rules! searches {
    ($s:ident, $n:ident: $($pattern:expr),*) => {$(
        show!($s.find($pattern), $s.rfind($pattern), $s.contains($pattern), $s.strip_prefix($pattern),
            $s.strip_suffix($pattern));
        show!(all($s.split($pattern)), all($s.rsplit($pattern)), all($s.splitn($n, $pattern)),
            all($s.rsplitn($n, $pattern)));
        show!(all($s.split_terminator($pattern)), all($s.rsplit_terminator($pattern)),
            all($s.split_inclusive($pattern)));
        show!(all($s.match_indices($pattern)), all($s.rmatches($pattern)), $s.split_once($pattern),
            $s.rsplit_once($pattern));
        show!($s.trim_start_matches($pattern), $s.trim_end_matches($pattern), $s.replace($pattern, "_"));
    )*};
}

fn reading(s: &str, i: usize, j: usize) {
    show!(s, i, j, s.get(i..j), s.get(i..), s.get(..=j), s.is_char_boundary(i), s.split_at_checked(j), s.cmp("a,"));
    searches!(s, i: ',', "a,", "", |c: char| c > 'a', ['a', 'é']);
    show!(both_ends(s.char_indices()), s.chars().count(), s.chars().size_hint(), all(s.bytes()), all(s.encode_utf16()));
    show!(
        both_ends(s.lines()),
        both_ends(s.split_whitespace()),
        both_ends(s.split(',')),
        s.trim(),
        s.trim_matches('a')
    );
    show!(s.to_uppercase(), s.to_lowercase(), s.to_ascii_uppercase(), s.is_ascii(), s.trim_ascii(), s.repeat(i));
    show!(s.eq_ignore_ascii_case("A"), s.replacen('a', "bb", i), s.parse::<bool>(), [s, s].join("-"));
}

fn changing(s: &str, i: usize, j: usize) {
    let mut text = s.to_owned() + "€";
    show!(text.pop(), text.push('é'), text.push_str("xy"), text.retain(|c| c != ','), text, text == s);
    if text.get(i..j).is_some_and(|part| !part.is_empty()) {
        show!(text.clone().remove(i), text.clone().split_off(j), all(text.clone().drain(i..j)));
        show!(text.insert(j, '一'), text.replace_range(i..j, "--"), text.clone(), text.truncate(i), text);
    }
}

pub fn main() {
    let mut random = Random(5);
    for _ in 0..20 {
        let text = random.text(&["a", "a", ",", " ", "\n", "\r\n", "é", "B", "一", "🍀"]);
        let (i, j) = (random.below(4), random.below(7));
        reading(&text, i, j);
        changing(&text, i, j);
    }
    for _ in 0..80 {
        let bytes = [0x41, 0x80, 0xbf, 0xa0, 0x90, 0xc2, 0xe0, 0xed, 0xf0, 0xf4, 0xff];
        let bytes: Vec<u8> = (0..random.below(5)).map(|_| bytes[random.below(bytes.len())]).collect();
        show!(std::str::from_utf8(&bytes).err(), String::from_utf8_lossy(&bytes).as_bytes());
    }
    for _ in 0..30 {
        let units =
            random.numbers().iter().map(|&n| [0x41, 0xe9, 0xd83c, 0xdf40][n as usize % 4]).collect::<Vec<u16>>();
        show!(
            String::from_utf16(&units).ok(),
            String::from_utf16_lossy(&units),
            all((units.len() as u8 * 31).escape_ascii())
        );
    }
    for c in ('\0'..='\u{a0}').step_by(3).chain("\"'\\\t\n09azAZéÉЯяα一€🍀\u{3000}".chars()) {
        show!(
            c,
            c.is_alphabetic(),
            c.is_numeric(),
            c.is_whitespace(),
            c.is_uppercase(),
            c.is_control(),
            c.to_digit(16)
        );
        show!(
            c.is_ascii_punctuation(),
            c.is_ascii_graphic(),
            c.to_ascii_lowercase(),
            c.len_utf8(),
            u8::try_from(c).ok()
        );
        println!("{} {} {}", c.escape_default(), c.escape_unicode(), c.to_uppercase().count());
    }
    show!(
        char::from_u32(0xd800),
        char::from_u32(0x110000),
        char::from_digit(11, 12),
        char::from(233),
        'é'.encode_utf8(&mut [0; 2])
    );
}

//@ impure: External
