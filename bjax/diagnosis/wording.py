"""The sentence for each reason code. A name in backticks is a parameter of the caller's."""

from __future__ import annotations

from bjax.diagnosis.reasons import Code, Reason

_SENTENCES: dict[str, str] = {
    Code.FAULT_LINES: "harmonics of {hz:.1f} Hz stand {heights} dB",
    Code.FAULT_NOT_PLACED: "a damaged bearing's lines at {hz:.1f} Hz could be {candidates}; "
    "check `rpm` and `bearing`",
    Code.NOTHING_FOUND: "it could have shown a fault, and all that it shows is a sound machine's",
    Code.STANDS_STILL: "nothing in the signal shows the shaft turning",
    Code.MODEL: "the model's likeliest class, at {confidence:.0%}",
    Code.DEAD: "the signal is constant: a dead or disconnected sensor",
    Code.NO_SPEED: "no fault can be named, and clearing a bearing needs its speed; give `rpm`",
    Code.SPEED_NOT_FOLLOWED: "the speed changes and could not be followed, which blurs fault "
    "lines; record at a steady speed, or give `tacho`",
    Code.TOO_FEW_TURNS: "it covers {turns:.1f} turns at {rpm:.4g} rpm, too few to clear a bearing; "
    "record {needed:.2g} s or more, and check that `rpm` is not in Hz",
    Code.BAND_TOO_NARROW: "it ends at {band:.0f} Hz, below where a defect rings; "
    "record at {needed:.0f} Hz or more, unfiltered",
    Code.WHITE_NOISE: "white noise with no resonance: a stopped machine or a loose sensor",
    Code.FAINT_LINES: "lines at {hz:.1f} Hz may be an early fault ({candidates}); measure again",
    Code.UNEXPLAINED_LINES: "lines at {hz:.1f} Hz fit neither a fault nor the machine; "
    "check `rpm` and `bearing`, and give any `teeth` or `vanes`",
    Code.IRREGULAR_IMPACTS: "there are impacts at no steady rate: a damaged rolling element, "
    "dirt, cavitation or knocks",
    Code.PURE_TONE: "a pure tone or a few levels, with none of a machine's noise",
    Code.NOT_A_WAVEFORM: "it is never negative or its mean wanders, as with a spectrum or an "
    "envelope; export the time signal, from a sensor that has settled",
    Code.RATE_TOO_LOW: "{fs:g} Hz is far too low a sample rate for a model of {rate:g} Hz",
    Code.TOO_SHORT: "too short for the model; record {seconds:.2g} s or more",
    Code.UNLIKE_TRAINING: "the spectrum is unlike anything in the training data",
    Code.NO_LIKELY_CLASS: "no class is likelier than not ({label} leads)",
    Code.FAULT_NOT_TAUGHT: "the model was not trained on this fault ({fault})",
    Code.SECOND_FAULT: "a second fault shows too: {fault}{where}",
    Code.CAGE_OR_ELEMENT: "a damaged rolling element can also beat at the cage's rate",
    Code.GEOMETRY_ESTIMATED: "the geometry of {bearing} is estimated from its designation{found}",
    Code.HIGH_VELOCITY: "the velocity is high: {velocity:.1f} mm/s RMS{zone}",
    Code.DISAGREEMENT: "model and physics disagree: the model says {label}, the lines {verdict}",
    Code.RESTS_ON_LINES: "{why}, so this rests on the fault lines alone",
    Code.NARROWER_THAN_MODEL: "{fs:g} Hz gives a narrower band than the model's {rate:g} Hz",
    Code.SHORTER_THAN_WINDOW: "shorter than the model's window of {seconds:.2g} s",
    Code.ONE_CHANNEL_HEARD: "the model reads one channel, and its answer is for {channel}; "
    "the lines are of all",
    # The measuring step's remarks.
    "tacho_unusable": "the tacho's pulses are too few or too irregular, so it was not used",
    "tacho_silent": "the tacho shows no turning; if the machine was running, check the tacho",
    "pulses_per_turn_unknown": "the stated speed does not settle the tacho's pulses a turn; "
    "give `pulses_per_turn`",
    "speed_corrected": "the signal shows {rpm:.4g} rpm, not the stated {stated:g}; that was used",
    "speed_in_hertz": "the stated speed, {stated:g}, fits the signal in Hz; {rpm:.4g} rpm was used",
    Code.SPEED_DOUBTED: "the signal suggests {rivals} rpm, not the stated {stated:g}; check `rpm`",
    Code.SPEED_AMBIGUOUS: "the signal suggests {rivals} rpm, but not surely; give `rpm`",
    "tacho_disagrees": "the tacho gives {rpm:.4g} rpm, not the stated {stated:g}, and was used; "
    "check `pulses_per_turn`",
    "standstill_left_out": "stretches in which the machine stands were left out",
}


def word(reason: Reason) -> str:
    """One line, with no full stop. A figure that is itself a reason is worded too."""
    figures = {k: word(v) if isinstance(v, Reason) else v for k, v in reason.figures.items()}
    return _SENTENCES[reason.code].format(**figures)
