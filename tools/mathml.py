"""A Markdown extension that converts the manual's LaTeX to MathML, which needs no script."""

import html
import re

from markdown import Extension, Markdown
from markdown.postprocessors import Postprocessor
from math_core import LatexToMathML

#: The generic output of pymdownx.arithmatex: a span if inline, and a div if displayed.
FORMULA_PATTERN = re.compile(r'<(span|div) class="arithmatex">\\[(\[](.*?)\\[)\]]</\1>', re.S)
CONVERTER = LatexToMathML()


def convert_formula(match: re.Match[str]) -> str:
    tag, latex = match.groups()
    mathml = CONVERTER.convert_with_local_state(html.unescape(latex), displaystyle=tag == "div")
    return f'<{tag} class="formula">{mathml}</{tag}>'


class MathmlPostprocessor(Postprocessor):
    def run(self, text: str) -> str:
        return FORMULA_PATTERN.sub(convert_formula, text)


class MathmlExtension(Extension):
    def extendMarkdown(self, md: Markdown) -> None:
        md.postprocessors.register(MathmlPostprocessor(md), "mathml", 0)


makeExtension = MathmlExtension
