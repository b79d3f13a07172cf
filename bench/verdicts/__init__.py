"""Whether verdicts hold up under wrong facts, on sound machines and on other rigs."""
