"""The inference that all estimators share: from an estimate to its interval and test."""
