import pytest

from bjax.errors import InputError
from bjax.machine.catalogue import CATALOGUE, parse_bearing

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
        PUBLISHED_6205,
    ],
)
def test_every_way_to_give_one_bearing(bearing):
    assert parse_bearing(bearing) == pytest.approx(PUBLISHED_6205, rel=2e-4)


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
    ],
)
def test_mistakes(bearing, cause):
    with pytest.raises(InputError, match=cause):
        parse_bearing(bearing)


@pytest.mark.parametrize("name", CATALOGUE)
def test_entries_obey_the_kinematics(name):
    orders = parse_bearing(name)
    assert orders == CATALOGUE[name]
    elements = round(orders.bpfo + orders.bpfi)
    assert orders.bpfo + orders.bpfi == pytest.approx(elements, abs=0.005)
    assert orders.bpfo == pytest.approx(elements * orders.ftf, rel=0.001)
