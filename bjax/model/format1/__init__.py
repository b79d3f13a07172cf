"""Format 1 (release 0.1.0), frozen: what its models need to give the same probabilities.

Every number here is part of saved models, which is its only reason. Nothing here trains, and
nothing may import the live signal code. tests/model/test_released.py pins all of it.
"""
