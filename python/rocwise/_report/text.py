"""A document's tables and methods, for a terminal or a notebook."""

import textwrap

from rocwise._display import Summary
from rocwise._report.document import Document

_LINE_WIDTH = 100


def render_text(document: Document) -> str:
    tables = [
        part._replace(notes=list(map(_wrap, part.notes))).to_text()
        for table in _collect_tables(document)
        for part in _split_columns(table)
    ]
    references = (
        _wrap(reference, f"  [{number}] ", " " * 6)
        for number, reference in enumerate(document.methods.references, 1)
    )
    return "\n\n".join([*tables, f"Methods\n{_wrap(document.methods.text)}", "\n".join(references)])


def render_notebook_html(document: Document) -> str:
    text, references = document.methods
    numbered = [f"[{number}] {reference}" for number, reference in enumerate(references, 1)]
    methods = Summary("Methods", [], notes=[text, *numbered])
    return "".join(table.to_html() for table in [*_collect_tables(document), methods])


def _collect_tables(document: Document) -> list[Summary]:
    sections = (section for section in document.sections if not section.is_supplement)
    return [document.header, *(table for section in sections for table in section.tables)]


def _split_columns(table: Summary) -> list[Summary]:
    """Split a table that is wider than a line into parts that each repeat its first column."""
    if not table.header:
        return [table]
    widths = [max(map(len, column)) + 2 for column in zip(table.header, *table.rows, strict=True)]
    column_groups = [[0]]
    for index, width in enumerate(widths[1:], 1):
        if (
            column_groups[-1][1:]
            and width + sum(widths[i] for i in column_groups[-1]) > _LINE_WIDTH
        ):
            column_groups.append([0])
        column_groups[-1].append(index)
    return [
        Summary(
            table.title if indices is column_groups[0] else "(continued)",
            [[row[index] for index in indices] for row in table.rows],
            [table.header[index] for index in indices],
            table.notes if indices is column_groups[-1] else (),
        )
        for indices in column_groups
    ]


def _wrap(text: str, first_indent: str = "  ", indent: str = "  ") -> str:
    # A name broken at its hyphen would gain a space when the paragraph is pasted.
    return textwrap.fill(
        text,
        _LINE_WIDTH,
        initial_indent=first_indent,
        subsequent_indent=indent,
        break_on_hyphens=False,
    )
