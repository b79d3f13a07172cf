from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bjax.errors import InputError


def rows(template, values, fs=12000):
    return "".join(
        template.format(i=i, t=i / fs, ms=1000 * i / fs, x=x, y=-2 * x)
        for i, x in enumerate(values.tolist())
    )


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    marks=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", " .", " ,", "|."]),
    clock=st.sampled_from([None, ("Time", "s", "{t:.8f}"), ("n", "-", "{i}")]),
    title=st.sampled_from(["", "Pump 3, drive end\n\n", "Range: 5\nSerial,1234\n"]),
    header_rows=st.integers(0, 2),
    style=st.sampled_from(["plain", "trailing", "quoted", "spaced"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_one_signal_reads_the_same_however_saved(
    tmp_path_factory, load, signal, marks, clock, title, header_rows, style, newline, encoding
):
    separator, decimal = marks
    columns = [*filter(None, [clock]), ("Accel", "m/s²", "{x}")]

    def line(row):
        cells = [f'"{c[row]}"' if style == "quoted" else c[row] for c in columns]
        return separator.join(cells) + {"trailing": separator, "spaced": "\n"}.get(style, "") + "\n"

    header = "".join(map(line, range(header_rows)))
    text = title + header + rows(line(2), signal[:120]).replace(".", decimal)
    path = tmp_path_factory.getbasetemp() / "saved.txt"
    path.write_bytes(text.replace("\n", newline).encode(encoding))
    recording = load(path, fs=12000)
    np.testing.assert_array_equal(recording.signal[0], signal[:120])
    assert recording.unit == ("m/s^2" if header_rows == 2 else None)
    assert recording.warnings == ()


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.integers(0, 600), st.integers(0, 30), st.text('0123456789,;.\t\n "-e#:x\0é', max_size=9))
def test_damaged_text_is_read_or_refused_in_a_line(tmp_path_factory, load, signal, at, cut, insert):
    text = "time (s),acc\n" + rows("{t:.6f},{x:.4f}\n", signal[:40])
    path = tmp_path_factory.getbasetemp() / "damaged.csv"
    path.write_bytes((text[:at] + insert + text[at + cut :]).encode())
    try:
        outcome = load(path, fs=12000).signal
    except InputError as error:
        outcome = str(error)
    if isinstance(outcome, str):
        assert "\n" not in outcome
        assert "truncated, damaged" not in outcome  # That would be a crash inside the reader.
    else:
        assert np.isin(signal[:40].round(4), outcome).sum() >= 34


@pytest.mark.parametrize(
    ("header", "template", "fs"),
    [
        ("Time (s),a\n", "{t:.6f},{x}\n", 25600),
        ("time_ms,a\n", "{ms:.3f},{x}\n", 12000),
        ("a;t\ng;ms\n", "{x};{ms:.0f}\n", 20000),
        ("time,a\n", "{t},{x}\n", 12345),
        ("", "{t:.5e} {x}\n", 51200),
        ("Time [s]   Accel [g]\n", "{t:12.7f} {x:25}\n", 8000),
        ("# Sampling rate: 25.6 kHz\n", "{x}\n", 25600),
        ("Sample Rate (Hz),12000\nindex,a\n", "{i},{x}\n", 12000),
        ("Sample rate: 12,000 Hz\n", "{x}\n", 12000),
        ("Delta_X\t0,000977\nX_Value\tF\tComment\n", "\t{x}\n", 1024),
        ("a,fs\n", "{x},48000\n", 48000),
    ],
)
def test_rate_comes_from_the_file(read, signal, header, template, fs):
    recording = read(header + rows(template, signal, fs))
    assert recording.fs == fs
    np.testing.assert_array_equal(recording.signal[0], signal)


def test_timestamps_give_the_rate_across_midnight(read, signal):
    start = datetime(2024, 1, 31, 23, 59, 59, 900000)
    text = "".join(f"{start + timedelta(seconds=i / 12000)},{x}\n" for i, x in enumerate(signal))
    assert read("when,acc\n" + text).fs == 12000


@pytest.mark.parametrize("template", ["{i},{x}\n", "{ms},{x}\n"])
def test_rate_is_not_guessed_from_times_without_a_unit(read, signal, template):
    with pytest.raises(InputError, match="no sample rate; give `fs`"):
        read("time,a\n" + rows(template, signal))


def test_a_disagreeing_rate_is_reported(read, signal):
    recording = read("t (s),a\n" + rows("{t},{x}\n", signal), fs=48000)
    assert recording.fs == 12000
    assert "48000" in recording.warnings[0]


@pytest.mark.parametrize(
    ("header", "template"),
    [("0\n", "{x}\n"), (",0\n", "{i},{x}\n"), ("", "{x},"), ("", "{x} "), ("acc;", "{x};")],
)
def test_pandas_headers_and_single_rows(read, signal, header, template):
    recording = read(header + rows(template, signal), fs=12000)
    np.testing.assert_array_equal(recording.signal[0], signal)


def test_two_integer_columns_are_not_a_decimal(read, signal):
    counts = (signal * 100 + 2000).astype(int)
    text = "".join(f"{a},{b}\n" for a, b in zip(counts, counts[::-1], strict=True))
    np.testing.assert_array_equal(read(text, fs=12000, channel=2).signal[0], counts[::-1])


def test_blocks_join_and_a_footer_is_dropped_aloud(read, signal):
    values = np.tile(signal, 7)
    recording = read("i,a\n" + rows("{i},{x}\n", values) + "Mean,0.01\n", fs=12000)
    np.testing.assert_array_equal(recording.signal[0], values)
    assert "line 21002" in recording.warnings[0]


def test_columns_that_are_not_vibration(read, signal):
    recording = read("acc,rpm,label,note\n" + rows("{x},1797,2,ok\n", signal), fs=12000)
    assert (recording.channels, recording.speed_rpm, recording.warnings) == (("acc",), 1797, ())


@pytest.mark.parametrize(
    ("line", "row", "cause"),
    [
        (1, "0,#DIV/0!", "line 2 has '#DIV/0!'"),
        (1, "0,oops", "line 2 has 'oops'"),
        (2501, "2500,", "line 2502 has no value"),
        (2501, "2500,NaN", "sample 2501 is NaN"),
        (2501, "2500,9.9e37", "sample 2501 is 9.9e"),
        (2501, "2500,0,125", "line 2502 .* more numbers"),
        (2501, "2900,0.5", "gap or restart after sample 2500"),
    ],
)
def test_bad_rows_are_named(read, signal, line, row, cause):
    lines = ("time,a\n" + rows("{i},{x}\n", signal)).splitlines()
    lines[line] = row
    with pytest.raises(InputError, match=cause):
        read("\n".join(lines), fs=12000)


def test_a_bad_cell_spoils_only_its_channel(read, signal):
    text = "a,b\n" + rows("{x},{y}\n", signal[:9]) + "0.5,\n" + rows("{x},{y}\n", signal)
    assert read(text, fs=12000, channel="a").n_samples == 3010


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a\tb\n" + "1,234\t1\n512\t2\n-87\t1\n" * 9, "thousands separator"),
        ("0,125,0,25\n-0,5,0,75\n" * 9, "both decimals and columns"),
        ("time,acc\n", "no column of numbers"),
        ("".join(f"{i}\n" for i in range(99)), "only a time or index column"),
    ],
)
def test_what_cannot_be_read_surely_is_refused(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text, fs=12000)
