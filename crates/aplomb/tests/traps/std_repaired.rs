//! Panics that later versions of std no longer have.
//@ since: 1.89
//@ until: 1.95

pub fn exponent(x: f64, places: u16) -> String {
    format!("{:.*e}", places as usize, x) //~ panics: exponent(1.5, 65535)
}
