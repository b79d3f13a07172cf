"""No row is lost, and no loss passes unnoticed."""

import numpy as np
import pytest

from bjax.errors import InputError


@pytest.mark.parametrize(
    "beside",
    [
        lambda i, row: (
            ["Record Length,3000", "Sample Interval,7.8125e-5", ","][min(i, 2)] + f",,{row}"
        ),
        lambda i, row: ["Pump 3", "May", ""][min(i, 2)] + f",{row}",
        lambda i, row: row + [",,RPM,1480", ",,,"][min(i, 1)],
        lambda i, row: row + [",0.9001,0.9002", ""][min(i, 1)],
    ],
    ids=["settings to the left", "notes to the left", "settings to the right", "longer first row"],
)
def test_cells_beside_the_first_rows_cost_none(read, table, signal, beside):
    rows = table("{t:.8f},{x:.5f}\n").splitlines()
    recording = read("\n".join(beside(i, row) for i, row in enumerate(rows)))
    np.testing.assert_allclose(recording.signal, [signal], atol=1e-5)
    assert (recording.fs, recording.warnings) == (12800, ())


@pytest.mark.parametrize("padding", [",", ""])
@pytest.mark.parametrize("short", [300, 2500])
def test_columns_of_unequal_length(read, signal, padding, short):
    rows = (f"{x},{-x}\n" if i < short else f"{x}{padding}\n" for i, x in enumerate(signal))
    text = "a,b\n" + "".join(rows)
    np.testing.assert_array_equal(read(text, fs=400, channel="a").signal, [signal])
    np.testing.assert_array_equal(read(text, fs=400, channel="b").signal, [-signal[:short]])


def test_rows_of_another_width_are_no_header(read, table):
    with pytest.raises(InputError, match="change in width at line 301"):
        read(table("{x}\n", keep=lambda i: i < 300) + table("{x},{y}\n"), fs=400, channel=1)


@pytest.mark.parametrize("newline", ["\r\n", "\r\r\n", "\r"])
@pytest.mark.parametrize("row", ["{x}", "{i};{x}", "  {t:.8f}   {x}"])
def test_line_endings_far_below_a_very_long_title(read, table, signal, row, newline):
    recording = read("Notes: " + "x" * 20_000 + newline + table(row + newline), fs=12800)
    np.testing.assert_array_equal(recording.signal, [signal])


def test_a_last_line_that_is_cut_short_is_dropped_aloud(read, table, signal):
    recording = read(table("{x},{y}\n") + "0.12", fs=400, channel=1)
    np.testing.assert_array_equal(recording.signal, [signal])
    assert "from line 3001" in recording.warnings[0]


def test_a_word_in_the_first_row_leaves_the_header_in_place(read, table):
    text = "p,q\noops,0.51234\n" + table("{x:.5f},{y:.5f}\n")
    assert read(text, fs=400, channel="q").n_samples == 3001
    with pytest.raises(InputError, match="p: line 2 has 'oops'"):
        read(text, fs=400, channel="p")


def test_text_in_the_second_sample_is_no_title(read, table):
    with pytest.raises(InputError, match="line 3 has 'ERR'"):
        read("a (g)\n0.03456\nERR\n" + table("{x:.5f}\n"), fs=400)


def test_a_stray_empty_row_is_skipped_but_many_are_missing_samples(read, table):
    rows = table("{x}\n").splitlines()
    assert read("\n".join([*rows[:99], "", *rows[99:]]), fs=400).n_samples == 3000
    with pytest.raises(InputError, match="100 rows are empty, from line 2501"):
        read("\n".join(rows[:2500] + [""] * 100 + rows[2600:]), fs=400)
    with pytest.raises(InputError, match="rows are empty"):
        read("\n".join("" if "77" in row else row for row in rows), fs=400)


def test_an_open_quotation_mark_swallows_no_rows(read, table):
    rows = table("{x},ok\n").splitlines()
    rows[2500] = rows[2500].replace("ok", '"ok')
    rows[2600] += '"'
    assert read("\n".join(rows), fs=400).n_samples == 3000


def test_one_column_with_decimal_commas(read, signal):
    text = "".join(f"{9.5 + x / 50:.4f}\n" for x in signal).replace(".", ",")
    assert read("a\n" + text, fs=400).signal.mean() == pytest.approx(9.5, abs=0.01)
    with pytest.raises(InputError, match="one number or two"):
        read(text, fs=400)


@pytest.mark.parametrize(
    ("header", "row", "keep"),
    [
        ("Time (s),a\n", "{t},{x}\n", lambda i: i % 40 < 32),
        ("Time (s),a\n", "{t:.6f},{x}\n", lambda i: i * i % 101 != 4),
        ("Time (s),a\n", "{t:.4f},{x}\n", lambda i: i % 40 < 32),
        ("Time (s),a\n", "{t:.3f},{x}\n", lambda i: i % 200 < 128),
        ("n,a\n", "{i},{x}\n", lambda i: i % 5),
    ],
)
def test_lost_samples_are_refused_however_many(read, table, header, row, keep):
    text = header + table(row, keep=keep)
    with pytest.raises(InputError, match="samples are lost"):
        read(text, fs=12800)
    assert read(text, fs=12800, overrule=True).fs == 12800


@pytest.mark.parametrize(
    ("times", "fs"),
    [
        (lambda i, rng: np.round(i / 800, 3), 800),
        (lambda i, rng: np.round(i / 500 + rng.uniform(0, 0.0019, len(i)), 3), 500),
        (lambda i, rng: np.maximum.accumulate(i + 3 * (rng.random(len(i)) < 0.03)) / 1000, 1000),
        (lambda i, rng: i // 32 * 32 / 2000, 2000),
        (lambda i, rng: np.float32(1000 + i / 12800), 12800),
    ],
    ids=["rounded", "jittery", "late", "packets", "float32"],
)
def test_uneven_times_are_no_loss(read, signal, times, fs):
    stamps = times(np.arange(len(signal)), np.random.default_rng(0))
    text = "".join(f"{t:.7f},{x}\n" for t, x in zip(stamps, signal, strict=True))
    assert read("Time (s),a\n" + text).fs == pytest.approx(fs, rel=0.002)


def test_a_time_of_day_in_one_number_passes_the_minute(read, signal):
    stamps = 102059000 + 2 * np.arange(len(signal))
    stamps[500:] += 40000
    text = "".join(f"{t},{x}\n" for t, x in zip(stamps, signal, strict=True))
    assert read("DATETIME,a\n" + text, fs=500).warnings == ()


@pytest.mark.parametrize(
    ("header", "row", "cause"),
    [
        ("axis,value\n", "x,{x}\nz,{y}\n", "take turns"),
        ("channel,value\n", "1,{x}\n2,{y}\n", "take turns"),
        ("t,value\n", "{t},{x}\n{t},{y}\n", "take turns"),
        ("", "10:20:30.000 -> X,Y= {x:.2f},{y}\n", "a label stands in one cell"),
        ('{"data": [\n', "{x},\n", "JSON"),
    ],
)
def test_layouts_that_are_refused_by_name(read, table, header, row, cause):
    with pytest.raises(InputError, match=cause):
        read(header + table(row), fs=12800, channel="value")
