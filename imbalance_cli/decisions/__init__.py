"""From scores to decisions: cuts, calibrated probabilities, costs and budgets."""
