"""What a machine is made of: bearings, shafts and gears, and the kinds of fault."""
