//! The grammar of a numeric cell, with either decimal mark and optional digit grouping.

/// What a cell spells. `rocwise._files.numbers.CellKind` has the same discriminants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum CellKind {
    Missing = 0,
    Text = 1,
    /// A number without a point or a comma.
    Plain = 2,
    /// A number only if the decimal mark is a point, such as `1.5` or `1,234.5`.
    Point = 3,
    /// A number only if the decimal mark is a comma.
    Comma = 4,
    /// Such as `1.234`, whose value depends on the decimal mark.
    AmbiguousPoint = 5,
    /// Such as `1,234`.
    AmbiguousComma = 6,
}

/// The strings that denote a missing value, in any letter case.
pub const MISSING_TOKENS: [&str; 8] = ["", "NA", "N/A", "#N/A", "NaN", "NULL", "?", "."];

#[inline]
pub fn is_missing(cell: &str) -> bool {
    cell.len() <= 4 && MISSING_TOKENS.iter().any(|token| token.eq_ignore_ascii_case(cell))
}

/// Parses cells, reusing one buffer for those that need rewriting.
#[derive(Default)]
pub struct NumberParser {
    buffer: String,
}

impl NumberParser {
    /// The kind of a trimmed cell and its value, which is NaN unless it is a number.
    /// `decimal_mark` only selects the value of an ambiguous cell.
    #[inline]
    pub fn parse(&mut self, cell: &str, decimal_mark: char) -> (CellKind, f64) {
        if let [digit @ b'0'..=b'9'] = cell.as_bytes() {
            return (CellKind::Plain, f64::from(digit - b'0'));
        }
        let standard = cell.parse::<f64>().ok().filter(|value| !value.is_nan());
        let point_index = cell.bytes().position(|byte| byte == b'.');
        match (standard, point_index) {
            (Some(value), None) => return (CellKind::Plain, value),
            // A thousands separator precedes exactly three digits.
            (Some(value), Some(index)) if cell.len() - index != 4 => {
                return (CellKind::Point, value);
            }
            (None, _) if is_missing(cell) => return (CellKind::Missing, f64::NAN),
            _ => {}
        }
        let with_point = standard.or_else(|| self.parse_with_mark(cell, '.'));
        match (with_point, self.parse_with_mark(cell, ',')) {
            (None, None) => (CellKind::Text, f64::NAN),
            (Some(value), None) => (CellKind::Point, value),
            (None, Some(value)) => (CellKind::Comma, value),
            (Some(with_point), Some(with_comma)) => {
                let kind = match point_index {
                    Some(_) => CellKind::AmbiguousPoint,
                    None if cell.contains(',') => CellKind::AmbiguousComma,
                    None => CellKind::Plain,
                };
                (kind, if decimal_mark == '.' { with_point } else { with_comma })
            }
        }
    }

    fn parse_with_mark(&mut self, cell: &str, decimal_mark: char) -> Option<f64> {
        let is_separator = |c: char| {
            c != decimal_mark
                && matches!(c, '.' | ',' | '\'' | ' ' | '\u{a0}' | '\u{2009}' | '\u{202f}' | '’')
        };
        let (sign, unsigned) = match cell.strip_prefix(['-', '\u{2212}']) {
            Some(unsigned) => ("-", unsigned),
            None => ("+", cell.strip_prefix('+').unwrap_or(cell)),
        };
        let (integer, fraction) = unsigned.split_once(decimal_mark).unwrap_or((unsigned, ""));
        if fraction.contains(is_separator)
            || (integer.contains(is_separator) && !is_grouped(integer, is_separator))
        {
            return None;
        }
        self.buffer.clear();
        self.buffer.push_str(sign);
        self.buffer.extend(unsigned.chars().filter(|&c| !is_separator(c)).map(|c| match c {
            ',' => '.',
            '\u{2212}' => '-',
            _ => c,
        }));
        self.buffer.parse().ok().filter(|value: &f64| !value.is_nan())
    }
}

/// Whether `integer` is one to three digits without a leading zero, then groups of three.
fn is_grouped(integer: &str, is_separator: impl Fn(char) -> bool) -> bool {
    !integer.starts_with('0')
        && integer.split(is_separator).enumerate().all(|(index, group)| {
            (group.len() == 3 || (index == 0 && matches!(group.len(), 1 | 2)))
                && group.bytes().all(|byte| byte.is_ascii_digit())
        })
}

#[cfg(test)]
mod tests {
    use super::{CellKind::*, *};

    #[test]
    fn parse_classifies_numbers() {
        for (cell, kind, value) in [
            ("12", Plain, 12.0),
            ("1 234", Plain, 1234.0),
            ("\u{2212}3e\u{2212}1", Plain, -0.3),
            ("0.125", Point, 0.125),
            ("1,234.5", Point, 1234.5),
            ("1,234,567", Point, 1_234_567.0),
            ("1.234,5", Comma, 1234.5),
            ("-1.234", AmbiguousPoint, -1234.0),
            ("1,234", AmbiguousComma, 1.234),
        ] {
            assert_eq!(NumberParser::default().parse(cell, ','), (kind, value), "{cell}");
        }
    }

    #[test]
    fn parse_rejects_text() {
        for cell in ["<0.5", "1,2,3", "1 2", "--1", "-+1", "12%", ",", "-", "-nan", "1.2.2020"] {
            assert_eq!(NumberParser::default().parse(cell, '.').0, Text, "{cell}");
        }
    }
}
