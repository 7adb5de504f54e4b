"""Measures of discrimination other than the area under one curve."""
