"""A table in any format and spelling gives the frame's own result, or a specific error."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

OPTIONS = {
    "truth": "état",
    "pos_label": "décès",
    "markers": ["dose", "grade"],
    "cluster": "id",
    "by": "site",
    "where": "age >= 30",
    "nan_policy": "omit",
}


def generate_frame(rng):
    row_count = int(rng.integers(30, 60))
    is_positive = np.arange(row_count) % 2 == 1
    doses = rng.lognormal(is_positive + rng.choice([0, 6]), 1).round(rng.choice([0, 1, 3]))
    return pd.DataFrame(
        {
            "id": [f"P{index // 3}" for index in range(row_count)],
            "comment": rng.choice(["", "redo", 'a, "b"; c', "two\nlines"], row_count),
            "état": np.where(is_positive, "décès", "guéri"),
            "dose": np.where(rng.random(row_count) < 0.1, np.nan, doses),
            "grade": rng.integers(1, 5, row_count) + is_positive,
            "site": rng.choice(["north", "south"], row_count),
            "age": rng.integers(20, 80, row_count),
        }
    )


def vary_spelling(frame, rng):
    """Shuffle the columns, and change the case and padding of the names and of a few labels."""
    frame = frame[rng.permutation(frame.columns)].copy()
    for name in ("état", "site"):
        frame.loc[rng.choice(len(frame), 2), name] = frame[name].str.upper() + " "
    return frame.rename(columns=rng.choice([str.lower, str.upper, str.title]))


def write_delimited(frame, path, rng):
    """Return the decimal mark."""
    delimiter = rng.choice(list(",;\t|"))
    mark, separator = rng.permutation([".", ","])
    # Between commas, 1.234 is a fraction by definition.
    is_grouped = rng.random() < 0.5 and (delimiter, separator) != (",", ".")
    number_format = "{:,.10g}" if is_grouped else "{:.10g}"
    symbols = str.maketrans({".": mark, ",": separator})
    line_end = rng.choice(["\n", "\r\n", "\r"])
    text = frame.to_csv(
        index=False,
        sep=delimiter,
        float_format=lambda value: number_format.format(value).translate(symbols),
        na_rep=rng.choice(["", "NA", "#N/A", "."]),
        quoting=int(rng.choice([0, 1])),
        lineterminator="\r\n",
    )
    title = rng.choice(["", "Trial 7, all sites\r\n\r\n"])
    footer = rng.choice(["", "\r\n", "\r\nSource: laboratory\r\n"])
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    path.write_bytes(f"{title}{text}{footer}".replace("\r\n", line_end).encode(encoding))
    return str(mark)


def write_frame(frame, path, rng):
    match path.suffix:
        case ".csv":
            return write_delimited(frame, path, rng)
        case ".xlsx" | ".ods":
            frame.to_excel(path, index=False, startrow=rng.integers(3), startcol=rng.integers(3))
        case ".parquet":
            frame.to_parquet(path, row_group_size=int(rng.integers(5, 100)))
        case ".sav":
            pyreadstat.write_sav(frame, path)
        case ".dta":
            frame.to_stata(path, write_index=False, version=118)
    return None


def summarize_report(result):
    summary = result.to_dict()
    return [summary[key] for key in ("rows", "markers", "comparison", "groups")]


SEED_COUNTS = {"csv": 60, "xlsx": 4, "ods": 2, "parquet": 4, "sav": 4, "dta": 4}


@pytest.mark.parametrize(
    ("suffix", "seed"),
    [(suffix, seed) for suffix, count in SEED_COUNTS.items() for seed in range(count)],
)
def test_report_file_equals_frame(tmp_path, run_report, suffix, seed):
    rng = np.random.default_rng(seed)
    frame, path = generate_frame(rng), tmp_path / f"data.{suffix}"
    decimal_mark = write_frame(vary_spelling(frame, rng), path, rng)
    try:
        actual = run_report(path, **OPTIONS)
    except ValueError as error:
        if not (error.parameter == "decimal" and "column 'dose'" in error.reason):
            raise
        actual = run_report(path, decimal=decimal_mark, **OPTIONS)
    assert summarize_report(actual) == summarize_report(run_report(frame, **OPTIONS))
