"""WDBM: multi-grained scanning and a weighted cascade over the views of a window."""
