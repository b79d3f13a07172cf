"""forest_numba beside scikit-learn, oneDAL and Deep-Forest."""
