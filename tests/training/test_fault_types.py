from dataclasses import replace

import pytest

import bjax
from bjax.training.fault_types import label_meanings
from bjax.training.label_words import kinds_in_words

LABELS = {
    "normal": "Normal; healthy; no_fault; NoFault; fault-free; ball mill healthy; health; "
    "Normal_0hp; good bearing; kiln 3 healthy; non-faulty; healthy_no_load; OK",
    "outer": "outer; OR007@6; outer_2; OuterRace; kiln outer ring spall; heavy OR fault; BPFO; "
    "outer_normal_load; unbalance and outer race; ball bearing outer; or_014",
    "inner": "IR007; inner_race_fault; InnerRace; ir-14 mil",
    "rolling_element": "B007; B021_3; ball; rolling_element; roller fault; Ball_Heavy",
    "cage": "cage; broken cage",
    "outer inner": "inner+outer; IR_OR; inner race and outer race",
    "other": "unbalance or misalignment; UNBALANCE OR MISALIGNMENT; bent_shaft; unbalance_3",
    "bearing_fault": "bearing fault; bad bearing; ball bearing damage; unbalance, bearing worn",
    "": "poor health; fault_normal_load; not healthy; unhealthy; abnormal; not ok; normal wear; "
    "healthy?; almost healthy; healthy to faulty; inner or outer; no inner fault; ball valve; B12; "
    "squirrel cage rotor; a; n; 0; faulty; broken_tooth; normal load; healthy inner race; "
    "light or heavy; 正常; good for now",
}


@pytest.mark.parametrize("kinds", LABELS)
def test_only_unmistakable_words_give_a_kind(kinds):
    labels = LABELS[kinds].split("; ")
    assert {label: kinds_in_words(label) for label in labels} == dict.fromkeys(
        labels, kinds.split()
    )


def test_a_stated_type_beats_the_words_and_the_words_beat_the_lines():
    outer, normal = bjax.simulate("outer", severity=2), bjax.simulate("normal")
    meanings = label_meanings(
        [
            replace(outer, label="good"),
            replace(outer, label="good", fault_type="cage"),
            replace(outer, label="IR007"),
            replace(outer, label="a"),
            replace(normal, label="b"),
        ]
    )
    assert meanings == {
        "good": (["cage"], "stated"),
        "IR007": (["inner"], "words"),
        "a": (["outer"], "lines"),
        "b": ([], None),
    }


@pytest.mark.parametrize(
    ("types", "cause"),
    [(("inner", "outer"), "give it one type"), (("inner", "rust"), "'rust' is not one of")],
)
def test_conflicting_or_strange_types_are_refused(training, types, cause):
    typed = [replace(r, fault_type=kind) for r, kind in zip(training, types, strict=False)]
    with pytest.raises(bjax.InputError, match=cause):
        bjax.train([*typed, *training[2:]])
