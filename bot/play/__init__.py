"""The play loop, and the one record of its lives and scores."""
