//! Impls that outside code selects without naming their types.

mod hidden {
    pub struct Key;

    impl Key {
        pub fn turn(&self, x: u8) -> u8 {
            8 / x //~ panics: Lock.as_ref().turn(0)
        }
    }

    #[derive(Default)]
    pub struct Step(pub u8);

    pub struct Tag;
}

pub struct Lock;

impl AsRef<hidden::Key> for Lock {
    fn as_ref(&self) -> &hidden::Key {
        &hidden::Key
    }
}

impl std::ops::Div<hidden::Step> for Lock {
    type Output = u8;

    fn div(self, step: hidden::Step) -> u8 {
        8 / step.0 //~ panics: let _ = Lock / Default::default()
    }
}

impl From<&hidden::Step> for Lock {
    fn from(step: &hidden::Step) -> Lock {
        assert!(step.0 > 0); //~ panics: let _ = Lock::from(&Default::default())
        Lock
    }
}

pub struct Tagged<T>(Option<T>);

impl Tagged<hidden::Tag> {
    pub fn share(x: u8) -> u8 {
        8 / x //~ panics: Tagged::share(0)
    }
}

pub trait Share {
    fn share(x: u8) -> u8;
}

impl Share for Vec<hidden::Tag> {
    fn share(x: u8) -> u8 {
        8 / x //~ panics: <Vec<_> as Share>::share(0)
    }
}
