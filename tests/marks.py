import pytest


def thorough(*values, id=None):
    """A further case of a test, which only `make thorough` runs."""
    return pytest.param(*values, id=id, marks=pytest.mark.thorough)
