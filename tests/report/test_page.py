"""The HTML report, as text and in a browser."""

import base64
import html
import json
import math
import re
import shutil
import subprocess
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pytest

import rocwise as rw

NAME = '<b id="name">PSA</b> $1 & {{ 7 * 7 }}$ 値'
LABEL = "<i id='label'>ill</i>"
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
#: Opens the report in a frame, and records what the browser rendered.
INSPECTOR_PAGE = """<iframe src="report.html" width="1000" onload="
const page = this.contentDocument;
document.querySelector('pre').textContent = JSON.stringify({
  text: page.body.innerText,
  widths: [...page.images].map(image => image.naturalWidth),
  injected: page.querySelectorAll('#name, #label, script').length,
  overflow: page.documentElement.scrollWidth > page.documentElement.clientWidth,
});"></iframe><pre></pre>"""


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    data = rw.datasets.prostate()
    data = {
        "y": np.where(data["nodes"] == 1, LABEL, "well"),
        NAME: data["acid_phosphatase"],
        "scan": data["acid_phosphatase"] % 2,
        "site": np.where(np.arange(53) % 2, LABEL, "south"),
    }
    options = {"markers": [NAME, "scan"], "by": "site", "curve": "binormal", "n_resamples": 50}
    path = tmp_path_factory.mktemp("page") / "report.html"
    rw.report(data, truth="y", pos_label=LABEL, **options).to_html(path)
    return path


def parse_svg_images(text):
    return [
        ElementTree.fromstring(base64.b64decode(encoded))
        for encoded in re.findall(',(.*?)" alt', text)
    ]


def test_to_html_is_self_contained_and_escapes_names(page):
    text = page.read_text(encoding="utf-8")
    addresses = re.findall(r'(?:src|href)="([^"]{5})', text)
    assert addresses == ["data:"] * 12
    assert not re.search(r"<script|<link|url\(|@import|<b |<i ", text)
    assert NAME in html.unescape(text)
    assert NAME in "".join(parse_svg_images(text)[1].itertext())


def find_program(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.skip(f"{names[0]} is not installed")
    return path


@pytest.fixture
def browser_command(tmp_path):
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    flags += ["--allow-file-access-from-files", f"--user-data-dir={tmp_path}"]
    return [find_program(*BROWSERS), *flags]


def test_to_html_has_no_collapsed_content(page):
    assert not re.search(r"<details|display: *none| hidden", page.read_text(encoding="utf-8"))


def test_to_html_prints_every_table(page, browser_command, tmp_path):
    pdftotext, pdf = find_program("pdftotext"), tmp_path / "report.pdf"
    command = [*browser_command, f"--print-to-pdf={pdf}", page.as_uri()]
    subprocess.run(command, capture_output=True, timeout=120, check=True)
    printed = subprocess.check_output([pdftotext, pdf, "-"], encoding="utf-8")
    # Two markers, on all rows and in two groups.
    # The last table is that of the thresholds.
    assert (printed.count("2x2 table of"), printed.count("Accuracy of")) == (6, 7)
    cells = re.findall("<td>(.*?)</td>", page.read_text(encoding="utf-8"))
    expected = Counter(re.findall(r"\d\.\d{3}", " ".join(cells)))
    assert expected <= Counter(re.findall(r"\d\.\d{3}", printed))


def test_to_html_reports_each_figure():
    counts = []
    result = rw.report(rw.datasets.prostate(), truth="nodes", markers="acid_phosphatase")
    assert len(parse_svg_images(result.to_html(on_figure=counts.append))) == 5
    assert counts == [1, 2, 3, 4, 5]


def test_to_html_rejects_suffix_of_other_format(tmp_path):
    result = rw.report({"y": [0, 1, 0, 1], "x": [0, 1, 1, 1]}, truth="y", markers="x")
    with pytest.raises(rw.InputError, match=r"must end in one of \.html"):
        result.to_html(tmp_path / "report.docx")
    assert not list(tmp_path.iterdir())


def test_to_html_renders_in_browser(page, browser_command):
    (inspector := page.with_name("inspector.html")).write_text(INSPECTOR_PAGE)
    process = subprocess.run(
        [*browser_command, "--dump-dom", inspector.as_uri()],
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    rendered = json.loads(html.unescape(re.search("<pre>(.*)</pre>", process.stdout)[1]))
    assert len(rendered["widths"]) == 12
    assert min(rendered["widths"]) > 300
    assert (rendered["injected"], rendered["overflow"]) == (0, False)
    for text in (NAME, f"y = {LABEL}", "0.643\n(", "Methods"):
        assert text in rendered["text"]


@pytest.mark.parametrize(
    "scores",
    [
        [5, 5, 5, 5, 5, 5],
        [1, 2, 3, 4, 5, 6],
        [-math.inf, -math.inf, 1, 1, math.inf, math.inf],
        [2**60, 2**60 + 1, 2**60 + 3, 2**60 + 2, 2**60 + 4, 2**60 + 5],
        [1e20, 3e22, 2e20, 4e22, -5e22, 6e22],
    ],
    ids=["constant", "perfect", "infinite", "large-integers", "large-floats"],
)
def test_to_html_with_degenerate_marker(scores):
    result = rw.report({"y": [0, 0, 0, 1, 1, 1], "x": scores}, truth="y", markers="x")
    text = result.to_html()
    assert parse_svg_images(text)
    assert f"{rw.auc([0, 0, 0, 1, 1, 1], scores):.3f}<br>(" in text
