"""Which kind of fault each label stands for, so that verdicts can be held against the evidence."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from bjax.diagnosis.inspection import inspect
from bjax.errors import InputError
from bjax.machine.faults import BEARING_FAULT, DAMAGED, NORMAL, OTHER
from bjax.reading.labels import parse_fault_type, spelling_key
from bjax.recordings.recording import FEWEST_SAMPLES, Recording
from bjax.training.label_words import kinds_in_words

_EXAMINED_A_CLASS = 5  # An odd number that outvotes two poor recordings, and costs little.


class Meaning(NamedTuple):
    """A label's `kinds` of fault, empty if nothing tells, and the `source` that told."""

    kinds: list[str]
    source: Literal["stated", "words", "lines"] | None


def label_meanings(recordings: Sequence[Recording]) -> dict[str, Meaning]:
    """Each label's meaning: as stated, else from its words, else from its recordings' lines."""
    by_label: dict[str, list[Recording]] = defaultdict(list)
    for recording in recordings:
        by_label[str(recording.label)].append(recording)
    stated = stated_kinds(recordings)
    meanings = {}
    for label, members in sorted(by_label.items()):
        if label in stated:
            meanings[label] = Meaning(stated[label], "stated")
        elif kinds := kinds_in_words(label):
            meanings[label] = Meaning(kinds, "words")
        else:
            kinds = _kinds_in_lines(members)
            meanings[label] = Meaning(kinds, "lines" if kinds else None)
    return meanings


def stated_kinds(recordings: Iterable[Recording]) -> dict[str, list[str]]:
    """The kinds of each label that has a `fault_type`. Raises InputError if it has two."""
    stated: dict[str, tuple[list[str], str]] = {}
    for recording in recordings:
        if not recording.fault_type:
            continue
        kinds = parse_fault_type(recording.fault_type).split("+")
        if NORMAL in kinds and len(kinds) > 1:
            raise InputError(f"{recording.path}: the fault_type {NORMAL} goes with no other")
        kinds = [kind for kind in kinds if kind != OTHER] or kinds  # OTHER means a sound bearing.
        earlier, path = stated.setdefault(str(recording.label), (kinds, recording.path))
        if kinds != earlier:
            raise InputError(
                f"The label {recording.label!r} has the fault_type {'+'.join(earlier)} for {path} "
                f"and {'+'.join(kinds)} for {recording.path}; give it one type, or use two labels"
            )
    return {label: kinds for label, (kinds, _) in stated.items()}


def counterpart(label: str, kinds: list[str], taught: Mapping[str, list[str]]) -> str:
    """What a model with the `taught` labels and kinds would call `label`; else `label` itself.

    That is its own spelling, or its only label of these `kinds`. OTHER is many different states.
    """
    if label in taught:
        return label
    alike = [own for own in taught if spelling_key(own) == spelling_key(label)]
    if not alike and kinds not in ([], [OTHER]):
        alike = [own for own in taught if set(taught[own]) == set(kinds)]
    return alike[0] if len(alike) == 1 else label


def _kinds_in_lines(recordings: Sequence[Recording]) -> list[str]:
    """Some faults show no lines, so their absence does not make a class healthy."""
    examined = recordings[:: -(-len(recordings) // _EXAMINED_A_CLASS)]
    verdicts = Counter(
        inspect(r, traces=False).verdict for r in examined if r.n_samples >= FEWEST_SAMPLES
    )
    likeliest = max(DAMAGED, key=verdicts.__getitem__)
    if 2 * verdicts[likeliest] > len(examined):
        return [likeliest]
    return [BEARING_FAULT] if 2 * sum(verdicts[kind] for kind in DAMAGED) > len(examined) else []
