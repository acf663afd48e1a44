#[macro_use]
#[path = "../support/sample.rs"]
mod sample;

use sample::Random;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::time::{Duration, UNIX_EPOCH};

pub fn main() {
    let mut random = Random(8);
    for _ in 0..30 {
        let a = Duration::new(random.bits() as u64, random.bits() as u32 % 1_000_000_000);
        let (b, n) = (Duration::from_nanos(random.bits() as u64), random.bits() as u32);
        show!(a, b, a.checked_add(b), a.checked_sub(b), a.checked_mul(n), a.checked_div(n), a.abs_diff(b), a.cmp(&b));
        show!(
            a.as_millis(),
            b.subsec_micros(),
            Duration::from_millis(n.into()),
            Duration::from_secs_f64(n as f64 / 7.0)
        );
        show!(
            UNIX_EPOCH.checked_add(a),
            UNIX_EPOCH.checked_sub(a),
            (UNIX_EPOCH + b).duration_since(UNIX_EPOCH + b / 2 * 3)
        );

        let v4 = Ipv4Addr::from(random.bits() as u32);
        let v6 = Ipv6Addr::from([(); 8].map(|()| [0, 0, 1, 0xffff][random.below(4)]));
        println!("{v4:>16} {v6} {:?} {}", IpAddr::from(v4.octets()), v4.to_ipv6_mapped());
        show!(
            v4.is_private(),
            v4.is_multicast(),
            v6.segments(),
            v6.to_ipv4(),
            v6.to_string().parse() == Ok(v6),
            !v4 & v4
        );
    }
    for _ in 0..150 {
        let text = random.text(&["1.", "255.", "01.", "7", "256", "::", ":", "f:", "1.2.3.4", "a:b:c:"]);
        show!(text, text.parse::<IpAddr>());
    }
}
//@ since: 1.93
