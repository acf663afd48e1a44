//! The helpers for `Debug`, which derives call too.

use super::*;

/// Entries between brackets: on one line, or with `{:#?}` one to a line.
struct Entries<'a, 'b> {
    f: &'a mut Formatter<'b>,
    result: Result,
    count: usize,
}

impl<'a, 'b> Entries<'a, 'b> {
    fn new(f: &'a mut Formatter<'b>, head: &str) -> Self {
        Entries { result: f.write_str(head), f, count: 0 }
    }

    fn write(&mut self, parts: &[&str]) {
        if let Ok(()) = self.result {
            self.result = self.f.write_parts(parts);
        }
    }

    fn value(&mut self, value: &dyn Debug) {
        if let Ok(()) = self.result {
            self.result = Debug::fmt(value, self.f);
        }
    }

    /// `open` and `space` come before the first entry.
    fn begin(&mut self, open: &str, space: &str) {
        let pretty = self.f.alternate();
        self.write(&match (self.count, pretty) {
            (0, true) => [open, "\n"],
            (0, false) => [open, space],
            (_, true) => ["", ""],
            (_, false) => [", ", ""],
        });
        if pretty {
            self.f.indent();
        }
        self.count = wrapping_add(self.count, 1);
    }

    fn end(&mut self) {
        if self.f.alternate() {
            self.write(&[",\n"]);
            self.f.outdent();
        }
    }

    fn entry(&mut self, open: &str, value: &dyn Debug) {
        self.begin(open, "");
        self.value(value);
        self.end();
    }

    fn close(&mut self, text: &str) -> Result {
        self.write(&[text]);
        self.result
    }
}

pub struct DebugStruct<'a, 'b>(Entries<'a, 'b>);

impl DebugStruct<'_, '_> {
    pub fn field(&mut self, name: &str, value: &dyn Debug) -> &mut Self {
        self.0.begin(" {", " ");
        self.0.write(&[name, ": "]);
        self.0.value(value);
        self.0.end();
        self
    }

    pub fn finish(&mut self) -> Result {
        self.0.close(if self.0.count == 0 {
            ""
        } else if self.0.f.alternate() {
            "}"
        } else {
            " }"
        })
    }

    pub fn finish_non_exhaustive(&mut self) -> Result {
        self.0.close(if self.0.count == 0 {
            " { .. }"
        } else if self.0.f.alternate() {
            "    ..\n}"
        } else {
            ", .. }"
        })
    }
}

pub struct DebugTuple<'a, 'b> {
    entries: Entries<'a, 'b>,
    nameless: bool,
}

impl DebugTuple<'_, '_> {
    pub fn field(&mut self, value: &dyn Debug) -> &mut Self {
        self.entries.entry("(", value);
        self
    }

    pub fn finish(&mut self) -> Result {
        self.entries.close(match self.entries.count {
            0 => "",
            1 if self.nameless && !self.entries.f.alternate() => ",)",
            _ => ")",
        })
    }
}

macro_rules! sequences {
    ($($name:ident $close:literal)*) => {$(
        pub struct $name<'a, 'b>(Entries<'a, 'b>);

        impl $name<'_, '_> {
            pub fn entry(&mut self, value: &dyn Debug) -> &mut Self {
                self.0.entry("", value);
                self
            }

            pub fn entries<D: Debug, I: IntoIterator<Item = D>>(&mut self, values: I) -> &mut Self {
                let mut values = values.into_iter();
                while let Some(value) = values.next() {
                    self.0.entry("", &value);
                }
                self
            }

            pub fn finish(&mut self) -> Result {
                self.0.close($close)
            }
        }
    )*};
}
sequences!(DebugList "]" DebugSet "}");

pub struct DebugMap<'a, 'b> {
    entries: Entries<'a, 'b>,
    /// A key is written, and its value is not.
    has_key: bool,
}

impl DebugMap<'_, '_> {
    /// Keys and values must take turns. After an error, std no longer looks.
    fn check_turn(&self, has_key: bool) {
        check::call(self.has_key == has_key || matches!(self.entries.result, Err(_)));
    }

    pub fn key(&mut self, key: &dyn Debug) -> &mut Self {
        self.check_turn(false);
        self.write_key(key);
        self.has_key = true;
        self
    }

    fn write_key(&mut self, key: &dyn Debug) {
        self.entries.begin("", "");
        self.entries.value(key);
        self.entries.write(&[": "]);
    }

    /// For std's own maps, whose keys and values surely take turns. Provers need not show that they do.
    pub(crate) fn finish_with<K: Debug, V: Debug, I: Iterator<Item = (K, V)>>(&mut self, mut pairs: I) -> Result {
        while let Some((key, value)) = pairs.next() {
            self.write_key(&key);
            self.entries.value(&value);
            self.entries.end();
        }
        self.entries.close("}")
    }

    pub fn value(&mut self, value: &dyn Debug) -> &mut Self {
        self.check_turn(true);
        self.entries.value(value);
        self.entries.end();
        self.has_key = false;
        self
    }

    pub fn entry(&mut self, key: &dyn Debug, value: &dyn Debug) -> &mut Self {
        self.key(key).value(value)
    }

    pub fn entries<K: Debug, V: Debug, I: IntoIterator<Item = (K, V)>>(&mut self, pairs: I) -> &mut Self {
        let mut pairs = pairs.into_iter();
        while let Some((key, value)) = pairs.next() {
            self.entry(&key, &value);
        }
        self
    }

    pub fn finish(&mut self) -> Result {
        self.check_turn(false);
        self.entries.close("}")
    }
}

/// What provers see of a derived impl with few fields. With a call for each, they know which impl it goes to.
macro_rules! each_in_turn {
    ($f:ident $($value:ident)*) => {
        if !executing() {
            $(
                $f.write_anything()?;
                Debug::fmt($value, $f)?;
            )*
            return $f.write_anything();
        }
    };
}

macro_rules! derived {
    ($($of_struct:ident $of_tuple:ident $($name:ident $value:ident)*;)*) => {$(
        pub fn $of_struct(&mut self, name: &str $(, $name: &str, $value: &dyn Debug)*) -> Result {
            each_in_turn!(self $($value)*);
            self.debug_struct_fields_finish(name, &[$($name),*], &[$($value),*])
        }

        pub fn $of_tuple(&mut self, name: &str $(, $value: &dyn Debug)*) -> Result {
            each_in_turn!(self $($value)*);
            self.debug_tuple_fields_finish(name, &[$($value),*])
        }
    )*};
}

impl<'b> Formatter<'b> {
    pub fn debug_struct(&mut self, name: &str) -> DebugStruct<'_, 'b> {
        DebugStruct(Entries::new(self, name))
    }

    pub fn debug_tuple(&mut self, name: &str) -> DebugTuple<'_, 'b> {
        DebugTuple { entries: Entries::new(self, name), nameless: len(name) == 0 }
    }

    pub fn debug_list(&mut self) -> DebugList<'_, 'b> {
        DebugList(Entries::new(self, "["))
    }

    pub fn debug_set(&mut self) -> DebugSet<'_, 'b> {
        DebugSet(Entries::new(self, "{"))
    }

    pub fn debug_map(&mut self) -> DebugMap<'_, 'b> {
        DebugMap { entries: Entries::new(self, "{"), has_key: false }
    }

    /// What provers see of a derived impl with many fields.
    fn debug_each_of(&mut self, values: &[&dyn Debug]) -> Result {
        let mut position = 0;
        while position < len(values) {
            self.write_anything()?;
            Debug::fmt(values[position], self)?;
            position += 1;
        }
        self.write_anything()
    }

    pub fn debug_struct_fields_finish(&mut self, name: &str, names: &[&str], values: &[&dyn Debug]) -> Result {
        if !executing() {
            return self.debug_each_of(values);
        }
        let mut builder = self.debug_struct(name);
        for index in 0..len(values) {
            builder.field(names[index], values[index]);
        }
        builder.finish()
    }

    pub fn debug_tuple_fields_finish(&mut self, name: &str, values: &[&dyn Debug]) -> Result {
        if !executing() {
            return self.debug_each_of(values);
        }
        let mut builder = self.debug_tuple(name);
        for &value in values {
            builder.field(value);
        }
        builder.finish()
    }

    derived! {
        debug_struct_field1_finish debug_tuple_field1_finish n1 v1;
        debug_struct_field2_finish debug_tuple_field2_finish n1 v1 n2 v2;
        debug_struct_field3_finish debug_tuple_field3_finish n1 v1 n2 v2 n3 v3;
        debug_struct_field4_finish debug_tuple_field4_finish n1 v1 n2 v2 n3 v3 n4 v4;
        debug_struct_field5_finish debug_tuple_field5_finish n1 v1 n2 v2 n3 v3 n4 v4 n5 v5;
    }
}
