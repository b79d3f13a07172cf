"""Short stretches of real runs to failure. `bench monitor` scores them whole."""

import bjax
from bjax.reading.metadata import Metadata
from bjax.reading.sources import find_sources


def test_of_four_bearings_on_a_shaft_only_the_failing_one_alarms(real_data):
    sources = find_sources(real_data / "ims" / "manifest.csv", Metadata())
    snapshots = [*range(0, 160, 20), *range(180, 327, 20), 326, 327, 329]
    history = bjax.monitor([s.load() for at in snapshots for s in sources[4 * at : 4 * at + 4]])
    failing, *survivors = ([r.status for r in history[point::4]] for point in range(4))
    assert "alarm" not in failing[:8]
    assert set(failing[9:-1]) == {"alarm"}
    assert all("alarm" not in statuses for statuses in survivors)
    assert (history[-5].status, history[-5].hears) == ("watch", "rig/bearing 1")
    assert "before that, watch" in history[-1].reason
    assert {r.status for r in history[-4:]} == {"stopped"}
