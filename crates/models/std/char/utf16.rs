use crate::common::*;

#[derive(Clone)]
pub struct DecodeUtf16<I> {
    units: I,
    /// Read after a first surrogate, and not its second.
    pending: Option<u16>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DecodeUtf16Error {
    code: u16,
}
error_message!(DecodeUtf16Error, "unpaired surrogate found");

impl DecodeUtf16Error {
    pub fn unpaired_surrogate(&self) -> u16 {
        self.code
    }
}

pub fn decode_utf16<I: IntoIterator<Item = u16>>(units: I) -> DecodeUtf16<I::IntoIter> {
    DecodeUtf16 { units: units.into_iter(), pending: None }
}

impl<I: Iterator<Item = u16>> Iterator for DecodeUtf16<I> {
    type Item = Result<char, DecodeUtf16Error>;
    const model_nature: Nature = Nature::COMPUTED;

    fn next(&mut self) -> Option<Self::Item> {
        let code = self.pending.take().or_else(|| self.units.next())?;
        if let Some(c) = super::from_u32(code as u32) {
            return Some(Ok(c));
        }
        if code < 0xdc00 {
            match self.units.next() {
                Some(second @ 0xdc00..=0xdfff) => {
                    return Some(Ok(cast(0x10000 + ((code as u32 & 0x3ff) << 10 | second as u32 & 0x3ff))))
                }
                other => self.pending = other,
            }
        }
        Some(Err(DecodeUtf16Error { code }))
    }

    fn size_hint(&self) -> SizeHint {
        let (least, most) = self.units.size_hint();
        // A surrogate may be joined with the next unit.
        let is_alone = matches!(self.pending, Some(unit) if !(0xd800..=0xdfff).contains(&unit) || most == Some(0));
        let most = most.and_then(|most| most.checked_add(self.pending.is_some() as usize));
        (least / 2 + least % 2 + is_alone as usize, most)
    }

    fn model_extent(&self) -> Extent {
        self.units.model_extent()
    }
}
