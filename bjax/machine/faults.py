"""The kinds of bearing fault, and the other verdicts. They are named here alone."""

OUTER = "outer"
INNER = "inner"
ROLLING_ELEMENT = "rolling_element"
CAGE = "cage"
RACES_AND_ELEMENTS = (OUTER, INNER, ROLLING_ELEMENT)
FAULTS = (*RACES_AND_ELEMENTS, CAGE)
#: What analysts call each fault's first line.
LINE_NAMES = {OUTER: "BPFO", INNER: "BPFI", ROLLING_ELEMENT: "2BSF", CAGE: "FTF"}

#: A bearing is damaged, and the evidence does not say where.
BEARING_FAULT = "bearing_fault"
DAMAGED = (*FAULTS, BEARING_FAULT)
NORMAL = "normal"
STOPPED = "stopped"
UNKNOWN = "unknown"
#: The fault type of a label for a state that is no bearing's, such as unbalance.
OTHER = "other"
