"""What headers state, whose channel it is about, and who wins."""

from datetime import datetime

import numpy as np
import pytest

from bjax.errors import InputError

LVM = "Samples\t9\t9\nY_Unit_Label\t{}\nX_Dimension\t{}\nDelta_X\t{}\n***End***\nX_Value\ta\tb\n"


@pytest.mark.parametrize(
    ("header", "row", "fs", "unit"),
    [
        ("Sample rate: 1 MHz\n", "{x}\n", 1e6, None),
        ("Sampling Rate = 12.8 kS/s\nv\n", "{x}\n", 12800, None),
        ("Sample rate,12.8,kHz\nUnit,g,\nSample,acc\n", "{i},{x}\n", 12800, "g"),
        ("# Config: data_rate = 2000.0 Hz, range = 4 g\ncount,a\n", "{i},{x}\n", 2000, None),
        ("Fréquence d'échantillonnage : 12 800 Hz\nv (mm/sec)\n", "{x}\n", 12800, "mm/s"),
        ("Max sample rate: 51200\nfs: 416.667\nd (mils)\n", "{x}\n", 416.667, "mil"),
        ("Time (min),v (µm/s)\n", "{t},{x}\n", 12800 / 60, "um/s"),
        ("X,CH1,Start,Increment,\nSequence,Volt,-6e-3,2e-5\n", "{i},{x},\n", 50000, "V"),
        ("InputSampleFrequency:\t65536\nX-Axis delta:\t7.8125e-5\n", "{t}\t{x}\n", 12800, None),
        ("Time (s),High speed shaft (g),Load,Shaft speed\n", "{t},{x},{y},{y}\n", 12800, "g"),
        ("t,Load side,Temp\n", "{t},{x},{y}\n", 12800, None),
    ],
)
def test_rates_and_units_as_instruments_state_them(read, table, signal, header, row, fs, unit):
    recording = read(header + table(row))
    assert (recording.fs, recording.unit, recording.warnings) == (pytest.approx(fs), unit, ())
    np.testing.assert_array_equal(recording.signal, [signal])


@pytest.mark.parametrize(
    ("header", "row", "fs", "unit"),
    [
        (LVM.format("g\tm/s^2", "Time\tTime", "0.001\t0.0005"), "\t{y}\t{x}\n", 2000, "m/s^2"),
        (LVM.format("g\t", "Time\tTime", "0.001\t0.001"), "\t{y}\t{x}\n", 1000, None),
        (
            "Interval,0.001,Interval,0.0005\nChannel name,a,Channel name,b\nUnit,V,Unit,g\n",
            "{i},{y},{i},{x}\n",
            2000,
            "g",
        ),
    ],
)
def test_each_column_has_its_own_rate_and_unit(read, table, signal, header, row, fs, unit):
    recording = read(header + table(row), channel="b")
    assert (recording.fs, recording.unit) == (fs, unit)
    np.testing.assert_array_equal(recording.signal, [signal])


@pytest.mark.parametrize(
    ("header", "row", "option", "cause"),
    [
        ("Sample rate: 102,400 Hz\n", "{x}\n", {"fs": 102400}, "102.4 or 102400 Hz"),
        ("fs: 25600\nTime (s),a\n", "{t},{x}\n", {"fs": 12800}, "25600 or 12800 Hz"),
        ("fs: 12800\nDrehzahl: 1.480 U/min\n", "{x}\n", {"rpm": 1480}, "1.48 or 1480 rpm"),
        ("t;a;rpm\n", "{t};{x};1,480\n", {"rpm": 1480}, "1.48 or 1480 rpm"),
    ],
)
def test_what_reads_two_ways_is_settled_by_the_option(read, table, header, row, option, cause):
    with pytest.raises(InputError, match=cause):
        read(header + table(row))
    recording = read(header + table(row), **option)
    assert option.items() <= {"fs": recording.fs, "rpm": recording.speed_rpm}.items()
    assert recording.warnings == ()


@pytest.mark.parametrize(
    ("line", "rpm"),
    [
        ("Max RPM: 3600", 900),
        ("Rated speed: 1480 rpm", 900),
        ("Motor speed: 50 Hz", 900),
        ("Shaft speed: 25 Hz", 1500),
        ("Speed (1/min): 899.875", 899.875),
    ],
)
def test_only_a_plain_speed_beats_the_option(read, table, line, rpm):
    assert read(f"{line}\n" + table("{x}\n"), fs=12800, rpm=900).speed_rpm == rpm


def test_a_plain_header_wins_unless_it_is_overruled(read, table):
    text = "rpm: 300\nTime (s),a (V)\n" + table("{t},{x}\n")
    options = {"fs": 25600, "rpm": 900, "unit": "g"}
    stated, overruled = read(text, **options), read(text, overrule=True, **options)
    assert (stated.fs, stated.speed_rpm, stated.unit, len(stated.warnings)) == (12800, 300, "V", 3)
    assert (overruled.fs, overruled.speed_rpm, overruled.unit) == (25600, 900, "g")


@pytest.mark.parametrize(
    ("header", "unit"),
    [
        ("t,v (furlong/s)\n", None),
        ("Time,v\ns,furlong/s\n", None),
        ("Unit: dB\nt,v\n", None),
        ("t,Accel (DE)\n", "g"),
        ("Unit: Pump 3\nt,v\n", "g"),
    ],
)
def test_a_unit_that_is_not_understood_is_never_replaced(read, table, header, unit):
    recording = read(header + table("{t},{x}\n"), unit="g")
    assert (recording.unit, len(recording.warnings)) == (unit, unit is None)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Frequency (Hz),Amplitude (g)\n", "{i},{x}\n"),
        ("Order,a\n", "{t},{x}\n"),
        ("PSD (g²/Hz)\n", "{x}\n"),
        (LVM.format("g\tg", "Frequency\tFrequency", "0.001\t0.001"), "\t{y}\t{x}\n"),
    ],
)
def test_a_spectrum_is_no_waveform(read, table, header, row):
    with pytest.raises(InputError, match="a spectrum"):
        read(header + table(row), fs=12800, channel="all")


def test_a_drives_frequency_is_no_axis(read, table):
    assert read("Time (s),Frequency (Hz),a\n" + table("{t},{i},{x}\n")).channels == ("a",)


@pytest.mark.parametrize(
    "header", ["Datum;13.05.2024\nUhrzeit;10:20:30\n", "Start time: 5/13/2024 10:20:30\n"]
)
def test_a_header_gives_the_time_stamp(read, table, header):
    recording = read(header + "Time (s);a\n" + table("{t};{x}\n"))
    assert recording.timestamp == datetime(2024, 5, 13, 10, 20, 30)
    assert recording.timestamp_source == "file"
