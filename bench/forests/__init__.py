"""forest_numba beside scikit-learn, oneDAL, fastforest, tl2cgen and Deep-Forest."""
