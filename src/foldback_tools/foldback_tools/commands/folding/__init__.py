"""Commands that plan, fold, measure and report."""
