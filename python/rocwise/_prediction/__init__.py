"""Logistic scores and cross-validated AUCs."""
