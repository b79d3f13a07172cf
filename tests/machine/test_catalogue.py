import pytest

from bjax.errors import InputError
from bjax.machine.catalogue import CATALOGUE
from bjax.machine.designations import estimate_geometries
from bjax.machine.geometry import FaultOrders
from bjax.machine.notation import UnknownDesignation, parse_bearing, parse_bearings

# As the CWRU Bearing Data Center publishes them, with the rolling element's order halved.
PUBLISHED_6205 = (3.5848, 5.4152, 4.7135 / 2, 0.39828)


@pytest.mark.parametrize(
    "bearing",
    [
        "6205",
        "skf 6205-2RS JEM",
        "62052Z",
        "3.5848, 5.4152, 2.3567, 0.3983",
        "BPFI=5.4152 BPFO=3.5848 ftf=0.3983 bsf=2.3567",
        "n=9,d=7.94,pitch=39.04",
        "n=9, d=0.3126, D=1.537, angle=0",
        "n=9; d=7,94; pitch=39,04",
        "3,5848; 5,4152; 2,3567; 0,3983",
        "6205.2RSR",
        "6205-2RS1/C3VL0241",
        6205,
        PUBLISHED_6205,
        list(PUBLISHED_6205),
    ],
)
def test_every_way_to_give_one_bearing(bearing):
    (parsed,) = parse_bearings(bearing)
    assert parsed.geometries == (pytest.approx(PUBLISHED_6205, rel=2e-4),)
    assert not parsed.estimated


@pytest.mark.parametrize(
    ("bearing", "cause"),
    [
        ("62050", "not in the catalogue"),
        ("107.4,162.2,70.6,11.9", "not Hz"),
        ("5.4152,3.5848,2.3567,0.3983", "bpfo below bpfi"),
        ("9,7.94,39.04", "not understood"),
        ("9,7.94,39.04,0", "no bearing has"),
        ("n=9,d=39,pitch=7.9", "pitch is larger"),
        ("n=9,d=7.9", "not understood"),
        ("6205 n=8", "not understood"),
        ("n=9,d=7.94,d=39,pitch=39", "not understood"),
        ("6205 3.58 5.42 2.36 0.4", "not understood"),
        ("6205, 6309", "more than one"),
        ("6205-2RS/NU216", "more than one"),
        ("6205@0", "no shaft ratio"),
        ("6205@1/0", "no shaft ratio"),
        ("6205@", "no shaft ratio"),
        ("6205-" * 100, "too long"),
    ],
)
def test_mistakes(bearing, cause):
    with pytest.raises(InputError, match=cause):
        parse_bearings(bearing)


@pytest.mark.parametrize("name", CATALOGUE)
def test_entries_obey_the_kinematics(name):
    orders = parse_bearing(name)
    assert orders == CATALOGUE[name]
    elements = round(orders.bpfo + orders.bpfi)
    assert orders.bpfo + orders.bpfi == pytest.approx(elements, abs=0.005)
    assert orders.bpfo == pytest.approx(elements * orders.ftf, rel=0.001)


def test_dimensions_beside_a_name_are_what_counts():
    (bearing,) = parse_bearings("6205 n=8 d=9.5 pitch=39")
    assert (bearing.name, bearing.geometries) == (
        "6205",
        (FaultOrders.from_dimensions(8, 9.5, 39),),
    )


def test_several_bearings_on_their_own_shafts():
    bearings = parse_bearings(["6205", "NU 216 @ 17/68", "n=8,d=9.5,pitch=39@0,5"])
    assert [(b.ratio, b.estimated) for b in bearings] == [(1, False), (0.25, True), (0.5, False)]
    assert len(parse_bearings([6205, 6206, 6207, 6208])) == 4


def test_the_users_catalogue_wins_and_its_closest_entry():
    a, b, c = (FaultOrders.from_dimensions(n, 8, 39) for n in (7, 8, 10))
    own = {"6205": a, "nsk 6205": b, "Pump 3, drive end": c}
    names = ["SKF 6205-2RS", "NSK6205 ZZ", "pump 3 drive end"]
    assert [bearing.geometries for bearing in parse_bearings(names, own)] == [(a,), (b,), (c,)]


#: The makers' own names for bearings with a standard one's inside. ZA2115 is an inch bearing.
STANDARD_NAMES = {"ER10K": "UC202", "ER12K": "UC204", "ER16K": "UC205"}


@pytest.mark.parametrize("name", sorted(set(CATALOGUE) - {"ZA2115"}))
def test_an_estimate_holds_each_catalogued_bearing(name):
    estimates = estimate_geometries(STANDARD_NAMES.get(name, name))
    assert pytest.approx(CATALOGUE[name], rel=0.015) in estimates


@pytest.mark.parametrize(
    ("designation", "same_inside"),
    [
        ("SKF 6309-2Z/C3", "6309"),
        ("63092RS", "6309"),
        ("62202Z", "6220"),
        ("62209-2RS1", "6209"),
        ("UCP 209", "6209"),
        ("6082RS", "60/8"),
        ("688", "618/8"),
        ("6910", "61910"),
        ("22220 E", "22220"),
        ("nu 216 ecp", "NJ2216"),
        ("7310 BECBP", "7310B"),
        ("HR32210J", "30210"),
        ("1207 EKTN9", "2207"),
        ("3206 A", "5206"),
        ("16005", "160/25"),
        ("239/500", "239/500 CA"),
    ],
)
def test_standard_designations_get_a_few_dozen_geometries_at_most(designation, same_inside):
    bearing, other = parse_bearings([designation, same_inside])
    assert bearing.estimated
    assert bearing.geometries == other.geometries
    assert 1 < len(bearing.geometries) <= 48


def test_an_estimate_is_narrow():
    assert {round(g.bpfo + g.bpfi) for g in estimate_geometries("6309")} <= {7, 8, 9}
    assert len(estimate_geometries("7310B")) < len(estimate_geometries("7310")) / 2


@pytest.mark.parametrize("name", ["51105", "6223", "62/2000", "pump", ""])
def test_other_names_are_told_apart_from_mistakes(name):
    with pytest.raises(UnknownDesignation):
        parse_bearings(name)
