//! Options that a message names. The library writes them in backticks, as `min_segment` or
//! `permutations=99`, and each front end spells them as its users type them.

/// The message with each name, and any value after `=`, as `spell` writes them. Words that it does not know, and
/// users' text in double quotes, stay as they are.
pub fn respell(message: &str, spell: impl Fn(&str, Option<&str>) -> Option<String>) -> String {
    let mention = |text: &str| {
        text.split_once('=').map_or_else(|| spell(text, None), |(name, value)| spell(name, Some(value)))
    };
    let (mut spelled, mut rest) = (String::new(), message);
    while let Some(start) = rest.find(['`', '"']) {
        spelled += &rest[..start];
        rest = &rest[start..];
        let (span, after) = rest.split_at(delimited_length(rest));
        let inside = span.strip_prefix('`').and_then(|span| span.strip_suffix('`'));
        spelled += &inside.and_then(mention).unwrap_or_else(|| span.to_owned());
        rest = after;
    }
    spelled + rest
}

/// The length from the opening mark to the closing one, or 1 if none closes it on this line.
fn delimited_length(text: &str) -> usize {
    let mark = text.as_bytes()[0];
    let mut bytes = text.bytes().enumerate().skip(1).take_while(|&(_, byte)| byte != b'\n');
    while let Some((place, byte)) = bytes.next() {
        if byte == mark {
            return place + 1;
        } else if byte == b'\\' && mark == b'"' {
            bytes.next();
        }
    }
    1
}
