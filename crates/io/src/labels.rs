//! Many short texts, stored compactly and numbered as they appear.

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use crate::error::{ErrorKind, Result, quoted};

/// Most node names are small whole numbers, for which a table of at most 16 MB beats hashing.
const TABLED: usize = 1 << 22;
const UNSEEN: u32 = u32::MAX;

/// A list of texts in one allocation.
#[derive(Debug, Default)]
pub struct Labels {
    text: String,
    ends: Vec<usize>,
}

impl Labels {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, id: usize) -> &str {
        &self.text[id.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[id]]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|id| self.get(id))
    }

    pub fn push(&mut self, label: &str) -> u32 {
        self.text.push_str(label);
        self.ends.push(self.text.len());
        self.len() as u32 - 1
    }
}

impl<S: AsRef<str>> FromIterator<S> for Labels {
    fn from_iter<I: IntoIterator<Item = S>>(texts: I) -> Self {
        let mut labels = Self::default();
        for text in texts {
            labels.push(text.as_ref());
        }
        labels
    }
}

/// Gives equal texts the same number.
#[derive(Debug, Default)]
pub struct Interner {
    pub labels: Labels,
    by_text: HashMap<Box<[u8]>, u32>,
    by_number: Vec<u32>,
}

impl Interner {
    #[inline(always)]
    pub fn find(&self, text: &[u8]) -> Option<u32> {
        match small_number(text) {
            Some(number) => self.by_number.get(number).copied().filter(|&id| id != UNSEEN),
            None => self.find_word(text),
        }
    }

    #[inline(never)]
    fn find_word(&self, text: &[u8]) -> Option<u32> {
        self.by_text.get(text).copied()
    }

    /// Numbers a text that `find` does not know.
    pub fn insert(&mut self, text: &[u8]) -> Result<u32> {
        let id = self.labels.push(&tidy(utf8(text)?));
        if let Some(number) = small_number(text) {
            self.by_number.resize(self.by_number.len().max(number + 1), UNSEEN);
            self.by_number[number] = id;
        } else {
            self.by_text.insert(text.into(), id);
        }
        Ok(id)
    }
}

#[inline]
fn small_number(text: &[u8]) -> Option<usize> {
    if !matches!(text, [b'0'] | [b'1'..=b'9', ..]) || text.len() > 7 {
        return None;
    }
    let (mut number, mut are_digits) = (0, true);
    for digit in text.iter().map(|byte| byte.wrapping_sub(b'0')) {
        number = number * 10 + usize::from(digit);
        are_digits &= digit < 10;
    }
    (are_digits && number < TABLED).then_some(number)
}

pub fn utf8(text: &[u8]) -> Result<&str> {
    std::str::from_utf8(text).map_err(|_| {
        let found = format!("{} is not in the encoding that the file began with", quoted(text));
        ErrorKind::Malformed.error(found, "save the file as UTF-8")
    })
}

/// A name without outer blanks, and with its accents in one spelling.
pub fn tidy(name: &str) -> String {
    if name.is_ascii() { name.trim().to_owned() } else { name.trim().nfc().collect() }
}

/// The names `0`…`count - 1`.
pub fn numbered(count: usize) -> Vec<String> {
    (0..count).map(|index| index.to_string()).collect()
}

/// A whole number without the `.0` that data frames give ids.
pub fn whole_number(name: &str) -> Option<&str> {
    let bare = match name.split_once(['.', ',']) {
        Some((whole, zeros)) if zeros.len() != 3 && zeros.bytes().all(|byte| byte == b'0') => whole,
        _ => name,
    };
    bare.parse::<i64>().is_ok().then_some(bare)
}
