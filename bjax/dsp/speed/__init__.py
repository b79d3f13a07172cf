"""The shaft's speed: how it changes (`motion`), then what it is (`shaft`)."""
