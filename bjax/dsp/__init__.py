"""Signal processing that holds no opinion: spectra, the modulation map, levels and speed."""
