//! Delimited text, tokenized by `csv_core`. Only the requested columns are stored.

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};

use super::column::{INTERRUPT_CHECK_INTERVAL, TextColumn, trim_cell};
use super::number::{CellKind, NumberParser};
use crate::runtime::{check_interrupt, memory};

/// The number of records in which every field is searched for a decimal mark.
const SAMPLE_ROW_COUNT: usize = 100;

/// Reads one record at a time. An empty line is a record, so rows count as in a spreadsheet.
pub struct Tokenizer {
    reader: Reader,
    delimiter: u8,
    /// The number of bytes consumed.
    offset: usize,
    /// The current field, unescaped.
    buffer: Vec<u8>,
}

/// What is known of a record besides its fields.
pub struct RecordSummary {
    pub field_count: usize,
    /// Whether a quoted field contains a line break.
    pub is_multiline: bool,
    /// Whether the text ends inside a quoted field.
    pub is_unterminated: bool,
}

impl Tokenizer {
    pub fn new(delimiter: u8) -> Self {
        let reader = ReaderBuilder::new().delimiter(delimiter).build();
        Self { reader, delimiter, offset: 0, buffer: vec![0; 256] }
    }

    /// Pass the index and trimmed text of each field of the next record to `on_field`.
    /// Every call must have the same `text`. Returns `None` at its end.
    #[inline]
    pub fn read_record(
        &mut self,
        text: &str,
        mut on_field: impl FnMut(usize, &str),
    ) -> Option<RecordSummary> {
        let bytes = text.as_bytes();
        let mut record =
            RecordSummary { field_count: 0, is_multiline: false, is_unterminated: false };
        if self.offset > 0 && bytes.get(self.offset - 1..=self.offset) == Some(b"\r\n") {
            self.offset += 1;
        }
        self.skip_spaces(bytes);
        match bytes.get(self.offset) {
            None => return None,
            Some(b'\r' | b'\n') => {
                self.offset += 1;
                return Some(record);
            }
            Some(_) => {}
        }
        loop {
            let start = self.offset;
            let (length, record_end) = self.read_field(bytes);
            let unescaped = &self.buffer[..length];
            if bytes.get(start) == Some(&b'"') {
                record.is_multiline |= unescaped.iter().any(|byte| matches!(byte, b'\r' | b'\n'));
                let field = str::from_utf8(unescaped).expect("unescaping removes only ASCII bytes");
                on_field(record.field_count, trim_cell(field));
            } else {
                // An unquoted field is a slice of `text`, which saves validating it again.
                let field = &text[start..self.offset];
                let field =
                    field.strip_suffix([self.delimiter.into(), '\r', '\n']).unwrap_or(field);
                on_field(record.field_count, trim_cell(field));
            }
            record.field_count += 1;
            if record_end != Some(false) {
                record.is_unterminated = record_end.is_none();
                return Some(record);
            }
            self.skip_spaces(bytes);
        }
    }

    /// Spaces before a field do not prevent it from being quoted.
    #[inline]
    fn skip_spaces(&mut self, bytes: &[u8]) {
        while bytes.get(self.offset) == Some(&b' ') {
            self.offset += 1;
        }
    }

    /// The field's length in `buffer`, and whether it ends the record; `None` if it never ends.
    #[inline]
    fn read_field(&mut self, bytes: &[u8]) -> (usize, Option<bool>) {
        let mut length = 0;
        loop {
            let is_exhausted = self.offset == bytes.len();
            // A final line break ends the last field unless a quotation mark is still open.
            let input = if is_exhausted { b"\n" } else { &bytes[self.offset..] };
            // With room for one field end, `read_record` stops after each field as `read_field`
            // does, but it copies runs of ordinary bytes faster.
            let (result, read, written, field_count) =
                self.reader.read_record(input, &mut self.buffer[length..], &mut [0]);
            self.offset += if is_exhausted { 0 } else { read };
            length += written;
            match result {
                ReadRecordResult::Record => return (length, Some(true)),
                _ if field_count == 1 => return (length, Some(false)),
                ReadRecordResult::OutputFull => {
                    memory::reserve(&mut self.buffer, length);
                    self.buffer.resize(2 * length, 0);
                }
                _ if is_exhausted => return (length, None),
                _ => {}
            }
        }
    }

    /// Whether two consecutive lines of `record` have `width` fields each if quotes are ignored.
    /// Two ditto marks make one field of all the rows between them.
    fn contains_complete_rows(&self, record: &str, width: usize) -> bool {
        let mut previous_is_complete = false;
        record.split(['\r', '\n']).filter(|line| !line.is_empty()).any(|line| {
            let is_complete = line.split(char::from(self.delimiter)).count() == width;
            std::mem::replace(&mut previous_is_complete, is_complete) && is_complete && width > 1
        })
    }
}

/// The requested columns of the records below a header, and the shape of each record.
#[derive(Default)]
pub struct Body {
    pub columns: Vec<TextColumn>,
    /// The first field of each record that is not empty.
    pub first_cells: TextColumn,
    pub field_counts: Vec<u32>,
    /// The number of fields up to the last one that is not empty.
    pub trimmed_counts: Vec<u32>,
    /// The index of the first record with an unmatched quotation mark, where reading stopped.
    pub stray_quote_index: Option<usize>,
    /// Whether the first records contain a number of the kind [`CellKind::Point`].
    pub has_decimal_point: bool,
    /// The same for [`CellKind::Comma`].
    pub has_decimal_comma: bool,
}

/// Read the remaining records. `column_indices` is strictly increasing, and `width` is the
/// header's number of fields.
pub fn read_body(
    tokenizer: &mut Tokenizer,
    text: &str,
    column_indices: &[usize],
    width: usize,
) -> Body {
    let columns = vec![TextColumn::default(); column_indices.len()];
    let (mut body, mut parser) = (Body { columns, ..Body::default() }, NumberParser::default());
    for row_index in 0.. {
        let (start, mut stored_count, mut trimmed_count) = (tokenizer.offset, 0, 0);
        let record = tokenizer.read_record(text, |index, field| {
            if !field.is_empty() {
                if trimmed_count == 0 {
                    body.first_cells.push(field);
                }
                trimmed_count = index + 1;
            }
            if row_index < SAMPLE_ROW_COUNT {
                let kind = parser.parse(field, '.').0;
                body.has_decimal_point |= kind == CellKind::Point;
                body.has_decimal_comma |= kind == CellKind::Comma;
            }
            if column_indices.get(stored_count) == Some(&index) {
                body.columns[stored_count].push(field);
                stored_count += 1;
            }
        });
        let Some(record) = record else { break };
        if record.is_unterminated
            || (record.is_multiline
                && tokenizer.contains_complete_rows(&text[start..tokenizer.offset], width))
        {
            body.stray_quote_index = Some(row_index);
            break;
        }
        for column in &mut body.columns[stored_count..] {
            column.push("");
        }
        if trimmed_count == 0 {
            body.first_cells.push("");
        }
        memory::push(&mut body.field_counts, record.field_count as u32);
        memory::push(&mut body.trimmed_counts, trimmed_count as u32);
        if start / INTERRUPT_CHECK_INTERVAL != tokenizer.offset / INTERRUPT_CHECK_INTERVAL {
            check_interrupt();
        }
    }
    body
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_records(text: &str) -> Vec<Vec<String>> {
        let mut tokenizer = Tokenizer::new(b',');
        std::iter::from_fn(|| {
            let mut fields = Vec::new();
            tokenizer.read_record(text, |_, field| fields.push(field.into())).map(|_| fields)
        })
        .collect()
    }

    #[test]
    fn read_record_counts_empty_lines() {
        let expected = [vec!["a", "b"], vec![], vec![], vec!["c", ""]];
        for line_end in ["\n", "\r\n", "\r"] {
            assert_eq!(read_records(&["a,b", "", " ", "c,"].join(line_end)), expected);
        }
    }

    #[test]
    fn read_record_unescapes_only_quoted_fields() {
        assert_eq!(read_records(r#"2" wide, "a, ""b""" ,é"#), [["2\" wide", "a, \"b\"", "é"]]);
    }
}
