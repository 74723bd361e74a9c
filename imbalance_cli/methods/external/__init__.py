"""Classes from outside imbx: scikit-learn's, and the user's own."""
