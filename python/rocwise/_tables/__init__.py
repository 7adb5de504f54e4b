"""Binary tests: the 2x2 table, Bayes' rule and paired comparisons."""
