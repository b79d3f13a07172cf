"""What a standard designation says of a bearing's inside.

Its bore and diameter series fix the space between the rings (ISO 15). Its type bounds how much of
that space a rolling element takes, and how much of the pitch circle the elements fill.
"""

from __future__ import annotations

import math
import re
from functools import cache
from typing import NamedTuple

import numpy as np

from bjax.machine.geometry import FaultOrders

#: What may follow a designation: letters for seals, cage and clearance, or anything after a break.
SUFFIX = r"(?P<suffix>(?:[-/. ]|[A-Z]|2(?:RS|RZ|Z)).*|)"
#: Between neighbouring element sizes, so that any spin rate is within half of this of one of them.
_SIZE_STEP = 0.028
#: Each geometry is another chance of a false match, so thin sections get coarser sizes instead.
_MOST_GEOMETRIES = 48

_DIAMETER_SERIES = "8901234"
#: Bore, then the outside diameter in each of those series, in mm. Other bores are interpolated.
_BOUNDARY_DIMENSIONS = np.array([
    (3, 7, 8, 9, 10, 10, 13, 16), (4, 9, 11, 12, 13, 13, 16, 19), (5, 11, 13, 14, 15, 16, 19, 22),
    (7, 14, 17, 19, 21, 22, 26, 28), (8, 16, 19, 22, 23, 24, 28, 30),
    (9, 17, 20, 24, 25, 26, 30, 32), (10, 19, 22, 26, 28, 30, 35, 37),
    (12, 21, 24, 28, 30, 32, 37, 42), (15, 24, 28, 32, 33, 35, 42, 52),
    (17, 26, 30, 35, 37, 40, 47, 62), (20, 32, 37, 42, 44, 47, 52, 72),
    (25, 37, 42, 47, 52, 52, 62, 80), (30, 42, 47, 55, 62, 62, 72, 90),
    (35, 47, 55, 62, 68, 72, 80, 100), (40, 52, 62, 68, 75, 80, 90, 110),
    (45, 58, 68, 75, 80, 85, 100, 120), (50, 65, 72, 80, 85, 90, 110, 130),
    (55, 72, 80, 90, 95, 100, 120, 140), (60, 78, 85, 95, 100, 110, 130, 150),
    (65, 85, 90, 100, 110, 120, 140, 160), (70, 90, 100, 110, 120, 125, 150, 180),
    (75, 95, 105, 115, 125, 130, 160, 190), (80, 100, 110, 125, 130, 140, 170, 200),
    (85, 110, 120, 130, 140, 150, 180, 210), (90, 115, 125, 140, 150, 160, 190, 225),
    (95, 120, 130, 145, 160, 170, 200, 240), (100, 125, 140, 150, 165, 180, 215, 250),
    (105, 130, 145, 160, 175, 190, 225, 260), (110, 140, 150, 170, 180, 200, 240, 280),
    (120, 150, 165, 180, 200, 215, 260, 310), (130, 165, 180, 200, 210, 230, 280, 340),
    (140, 175, 190, 210, 225, 250, 300, 360), (150, 190, 210, 225, 250, 270, 320, 380),
    (160, 200, 220, 240, 270, 290, 340, 400), (170, 215, 230, 260, 280, 310, 360, 420),
    (180, 225, 250, 280, 300, 320, 380, 440), (190, 240, 260, 290, 320, 340, 400, 460),
    (200, 250, 280, 310, 340, 360, 420, 480), (220, 270, 300, 340, 370, 400, 460, 540),
    (240, 300, 320, 360, 400, 440, 500, 580), (260, 320, 360, 400, 440, 480, 540, 620),
    (280, 350, 380, 420, 460, 500, 580, 670), (300, 380, 420, 460, 500, 540, 620, 710),
    (340, 420, 460, 520, 580, 620, 710, 800), (360, 440, 480, 540, 600, 650, 750, 850),
    (400, 500, 540, 600, 650, 720, 820, 950), (500, 620, 670, 720, 830, 920, 1030, 1220),
    (1000, 1220, 1320, 1420, 1580, 1750, 1850, 2240),
])  # fmt: skip
#: Two digits give the bore in mm: these four by convention, and the others times five.
_BORE_CODES = {"00": 10, "01": 12, "02": 15, "03": 17} | {
    f"{code:02}": 5 * code for code in (*range(4, 22), *range(22, 40, 2), *range(40, 97, 4))
}


class _Design(NamedTuple):
    """`size` bounds an element's diameter over the radial section, (outside - bore) / 2.

    `fill` bounds the share of the pitch circle that one row covers. `angles` are in degrees.
    """

    size: tuple[float, float]
    fill: tuple[float, float]
    angles: tuple[float, ...] = (0,)


# Without a filling slot, balls go in with one ring pushed aside, so little over half a circle fits.
_DEEP_GROOVE = _Design((0.545, 0.67), (0.55, 0.625))
# Thin and narrow rings need more metal behind the raceway.
_SLIM_DEEP_GROOVE = _Design((0.47, 0.63), (0.52, 0.625))
_ANGULAR = _Design((0.56, 0.67), (0.78, 0.92), (15, 30, 40))
_CYLINDRICAL = _Design((0.47, 0.58), (0.71, 0.87))
_TAPERED = _Design((0.41, 0.52), (0.78, 0.91), (13,))
_INSERT_UNITS = "(?:U[CK]|UE[LR]|S[AB]|HC|NA)(?:P[AH]?|F[ABCLS]?|T|C|HA)?|Y(?:AR|AT|EL|ET)"

#: What stands before the bore code. Its last digit is the diameter series.
_SERIES = {
    "6[0234]|62[23]|630": _DEEP_GROOVE,
    "61?[89]|63[89]|160": _SLIM_DEEP_GROOVE,
    f"(?:{_INSERT_UNITS})[23]": _DEEP_GROOVE,
    "4[23]": _Design((0.42, 0.55), (0.70, 0.88)),  # two rows, with a filling slot
    "7[0234]|71?[89]": _ANGULAR,
    "QJ(?:10|[23])": _ANGULAR._replace(angles=(35,)),
    "[35][23]": _Design((0.50, 0.63), (0.55, 0.85), (28,)),  # two rows, with or without a slot
    "[12][23]": _Design((0.42, 0.57), (0.68, 0.85), (10,)),  # self-aligning
    "N(?:U|J|UP|F|H)?(?:[234]|[12][089]|30|2[23])": _CYLINDRICAL,
    "NNU?(?:30|4[19])": _CYLINDRICAL._replace(size=(0.38, 0.50)),
    "NCF(?:18|2[29]|30)|NJG23": _CYLINDRICAL._replace(fill=(0.94, 0.995)),  # no cage
    "213|22[23]|23[01289]|24[018]": _Design((0.43, 0.56), (0.77, 0.91), (11,)),  # spherical
    "30[23]|32[0239]|33[012]": _TAPERED,
    "313": _TAPERED._replace(angles=(26,)),
}
#: How makers mark the contact angle of a single-row angular bearing.
_ANGLE_SUFFIXES = {"A5": 25, "AC": 25, "B": 40, "C(?![0-9N])": 15}


@cache
def estimate_geometries(designation: str) -> tuple[FaultOrders, ...]:
    """The orders of each geometry that a standard designation allows; none for any other text.

    `designation` is in capitals, without a maker's name, as in `6309-2RS` or `NU 216 ECP`.
    """
    name = re.sub(r"^([A-Z]+)[- ](?=\d)", r"\1", designation)
    for series, design in _SERIES.items():
        miniature = "|(?<=^6[02389])[3-9]" if series.startswith("6") else ""
        bores = rf"{'|'.join(_BORE_CODES)}|/\d+{miniature}"
        if found := re.fullmatch(rf"(?P<series>{series})(?P<bore>{bores}){SUFFIX}", name):
            bore = _BORE_CODES.get(found["bore"]) or float(found["bore"].lstrip("/"))
            if re.match("U[CE]", name):
                bore = max(bore, 20)  # Smaller inserts are a 204 with a thicker inner ring.
            if design is _DEEP_GROOVE and bore <= 10:
                design = _SLIM_DEEP_GROOVE
            if design is _ANGULAR:
                design = design._replace(angles=_marked_angle(found["suffix"]) or design.angles)
            return _geometries(design, bore, found["series"][-1])
    return ()


def _marked_angle(suffix: str) -> tuple[float, ...]:
    return tuple(a for mark, a in _ANGLE_SUFFIXES.items() if re.match(f"[- ]?{mark}", suffix))


def _geometries(design: _Design, bore: float, diameter_series: str) -> tuple[FaultOrders, ...]:
    bores, *outsides = _BOUNDARY_DIMENSIONS.T
    if not bores[0] <= bore <= bores[-1]:
        return ()
    outside = float(np.interp(bore, bores, outsides[_DIAMETER_SERIES.index(diameter_series)]))
    section_over_pitch = (outside - bore) / (outside + bore)
    (smallest, largest), (sparsest, fullest) = design.size, design.fill
    for n_sizes in range(math.ceil(math.log(largest / smallest) / _SIZE_STEP), 0, -1):
        # The middles of that many equal steps, as diameters over the pitch diameter.
        ratios = section_over_pitch * np.geomspace(smallest, largest, 2 * n_sizes + 1)[1::2]
        geometries = tuple(
            FaultOrders.from_dimensions(elements, ratio, 1.0, angle)
            for ratio in ratios.tolist()
            for elements in range(
                math.ceil(math.pi * sparsest / ratio), math.floor(math.pi * fullest / ratio) + 1
            )
            for angle in design.angles
        )
        if len(geometries) <= _MOST_GEOMETRIES:
            break
    return tuple(sorted(geometries))
