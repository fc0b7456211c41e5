from pathlib import Path

TESTS = Path(__file__).parent
ROOT, SAMPLES, CAPTURES = TESTS.parent, TESTS / "formats", TESTS / "captures"
