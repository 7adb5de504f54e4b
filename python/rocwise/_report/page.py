"""A document as one HTML file, with no script and no external resource."""

import base64
from collections.abc import Callable
from importlib.resources import files

from rocwise._extras import import_optional
from rocwise._plot.text import to_single_line
from rocwise._report.document import Document, Section, capitalize_header, is_wide
from rocwise._report.formatting import split_cell
from rocwise._report.images import ignore_missing_glyphs, render_figure

_MAX_HALF_WIDTH_INCHES = 6.5


def render_page(document: Document, on_figure: Callable[[int], object] | None = None) -> str:
    """Render the page, and call `on_figure` with the number of figures drawn so far."""
    jinja = import_optional("jinja2", "an HTML report", "report")
    figure_count = 0

    def embed_figures(section: Section) -> list[tuple[str, str, bool]]:
        """Return each figure's base64 SVG, its caption, and whether it needs the page's width."""
        nonlocal figure_count
        images = []
        with ignore_missing_glyphs():
            for figure, caption in section.draw_figures():
                # In an <img>, an SVG can run no script.
                svg = base64.b64encode(render_figure(figure, "svg")).decode()
                images.append((svg, caption, figure.get_figwidth() > _MAX_HALF_WIDTH_INCHES))
                figure_count += 1
                if on_figure:
                    on_figure(figure_count)
        return images

    environment = jinja.Environment(
        autoescape=True,
        finalize=lambda value: value if hasattr(value, "__html__") else to_single_line(value),
        undefined=jinja.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"capitalize_header": capitalize_header, "split_cell": split_cell}
    environment.tests["wide"] = is_wide
    template = environment.from_string((files(__package__) / "page.html").read_text("utf-8"))
    return str(template.render(document=document, embed_figures=embed_figures))
