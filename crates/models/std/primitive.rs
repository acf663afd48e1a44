//! Macros that declare the modules named after number types, which must stand at the crate's root.

macro_rules! integers {
    ($($T:ident)*) => {$(
        pub mod $T {
            pub const MIN: $T = $T::MIN;
            pub const MAX: $T = $T::MAX;
        }
    )*};
}

macro_rules! floats {
    ($T:ident as $ty:ty: $($name:ident)*) => { $(pub const $name: $ty = $T::$name;)* };
    ($($T:ident)*) => {$(
        pub mod $T {
            floats!($T as $T: EPSILON MIN MAX MIN_POSITIVE INFINITY NEG_INFINITY NAN);
            floats!($T as u32: RADIX MANTISSA_DIGITS DIGITS);
            floats!($T as i32: MIN_EXP MAX_EXP MIN_10_EXP MAX_10_EXP);

            #[allow(clippy::approx_constant, clippy::excessive_precision, reason = "these are those constants")]
            pub mod consts {
                pub const PI: $T = 3.141592653589793;
                pub const TAU: $T = 2.0 * PI;
                pub const FRAC_PI_2: $T = PI / 2.0;
                pub const FRAC_PI_3: $T = 1.0471975511965979;
                pub const FRAC_PI_4: $T = PI / 4.0;
                pub const FRAC_PI_6: $T = FRAC_PI_3 / 2.0;
                pub const FRAC_1_PI: $T = 0.3183098861837907;
                pub const SQRT_2: $T = 1.4142135623730951;
                pub const FRAC_1_SQRT_2: $T = SQRT_2 / 2.0;
                pub const E: $T = 2.718281828459045;
                pub const LN_2: $T = 0.6931471805599453;
                pub const LN_10: $T = 2.302585092994046;
                pub const LOG2_E: $T = 1.4426950408889634;
                pub const LOG2_10: $T = 3.321928094887362;
                pub const LOG10_E: $T = 0.4342944819032518;
                pub const LOG10_2: $T = 0.3010299956639812;
            }
        }
    )*};
}
