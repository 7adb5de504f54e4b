"""The examples run and print the figures in their comments, and the manual is complete."""

import ast
import contextlib
import doctest
import importlib
import inspect
import io
import pkgutil
import re
import runpy
import shlex
import tokenize
import tomllib
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import rocwise as rw
from rocwise.cli import main
from rocwise.cli.app import build_parser

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MODULES = [
    m.name for m in pkgutil.walk_packages(rw.__path__, "rocwise.") if "__main__" not in m.name
]
#: A number that is not part of a word such as "2x2" or "float32".
NUMBER_PATTERN = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?:e[-+]\d+)?(?!\w|\.\d)")


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    plt.switch_backend("agg")
    monkeypatch.chdir(tmp_path)
    yield
    plt.close("all")


def find_code_blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def find_commands(page):
    """The arguments of each ``rocwise`` command in the page's shell blocks."""
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)
    lines = "".join(blocks).replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("rocwise ")]


def contains_figures(output, comment):
    """Whether the numbers in `comment` occur in `output` in order, to the comment's decimals."""
    actual_numbers = map(float, NUMBER_PATTERN.findall(output))
    for expected in NUMBER_PATTERN.findall(comment):
        decimal_count = len(expected.partition(".")[2])
        tolerance = 0.5001 * 10**-decimal_count if decimal_count else 0
        if not any(abs(actual - float(expected)) <= tolerance for actual in actual_numbers):
            return False
    return True


def run_code_block(block, namespace):
    """Run `block`, and return each expression's comment that disagrees with its output or value."""
    tokens = tokenize.generate_tokens(io.StringIO(block).readline)
    comments = {token.start[0]: token.string for token in tokens if token.type == tokenize.COMMENT}
    mismatches = []
    for statement in ast.parse(block).body:
        if not isinstance(statement, ast.Expr):
            exec(compile(ast.Module([statement]), "example", "exec"), namespace)
            continue
        with contextlib.redirect_stdout(io.StringIO()) as output:
            print(eval(compile(ast.Expression(statement.value), "example", "eval"), namespace))
        comment = comments.get(statement.end_lineno, "")
        if not contains_figures(output.getvalue(), comment):
            mismatches.append(f"{comment}\n{output.getvalue()}")
    return mismatches


@pytest.mark.parametrize(
    ("block", "mismatch_count"),
    [
        ("print(2 / 3, 21)  # 0.667, 21 in a 2x2 table", 0),
        ("2 / 3  # 0.666", 1),
        ("1, 2  # 2, 1", 1),
        ("-0.5  # 0.5", 1),
        ("21.2  # 21", 1),
    ],
)
def test_run_code_block_detects_wrong_figures(block, mismatch_count):
    assert len(run_code_block(block, {})) == mismatch_count


@pytest.mark.parametrize("page", list(filter(find_code_blocks, PAGES)), ids=lambda page: page.name)
def test_page_examples_match_comments(page):
    namespace = {"__name__": "example"}
    for block in find_code_blocks(page):
        mismatches = run_code_block(block, namespace)
        assert not mismatches, "\n".join(mismatches)
    for arguments in find_commands(page):
        # A command on the reader's own file can only be parsed.
        build_parser().parse_args(arguments)
        if arguments[0] == "table" or Path(arguments[1]).exists():
            assert main(arguments) == 0


def test_reference_lists_every_public_name_once():
    modules = [rw, rw.dask, rw.datasets, rw.metrics]
    expected = [f"{module.__name__}.{name}" for module in modules for name in module.__all__]
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert sorted(re.findall(r"^::: (\S+)", text, re.M)) == sorted(expected)


def test_navigation_lists_every_page_once():
    navigation = tomllib.loads((ROOT / "zensical.toml").read_text("utf-8"))["project"]["nav"]
    actual = [path for section in navigation for paths in section.values() for path in paths]
    assert sorted(ROOT / "docs" / path for path in actual) == PAGES[1:]


def test_docstring_examples():
    flags = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS
    outcomes = [
        doctest.testmod(importlib.import_module(name), optionflags=flags) for name in MODULES
    ]
    assert sum(outcome.attempted for outcome in outcomes) > 0
    assert sum(outcome.failed for outcome in outcomes) == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize(
    "script", sorted((ROOT / "examples").glob("*.py")), ids=lambda path: path.name
)
def test_example_scripts_print_an_interval(script, capsys):
    runpy.run_path(str(script))
    assert "95% interval" in capsys.readouterr().out


def test_public_signatures_resolve():
    """Annotations are evaluated lazily, so a name imported only for type checking fails here."""
    objects = [getattr(rw, name) for name in rw.__all__]
    classes = [item for item in objects if inspect.isclass(item)]
    members = [getattr(cls, name) for cls in classes for name in dir(cls) if name[0] != "_"]
    functions = [item for item in objects + members if inspect.isfunction(item)]
    assert len(functions) > 50
    for function in functions:
        assert inspect.signature(function).return_annotation is not inspect.Signature.empty
