"""Each paper's experiments, under its own leaky split and under an honest one."""
