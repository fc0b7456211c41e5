"""A line of the table of records."""

from typing import NamedTuple

HEADING = "Measure | Target | Result | Met"


class Row(NamedTuple):
    measure: str
    target: str
    result: str
    # None where there is no target.
    met: bool | None = None

    def __str__(self) -> str:
        verdict = "" if self.met is None else "yes" if self.met else "**no**"
        return f"| {self.measure} | {self.target} | {self.result} | {verdict} |"
