"""Values that the user gives in place of calibration's findings."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from calibration.control.inputs import Control, Step
from calibration.measuring.procedure import Hints
from calibration.profile import Profile
from vision.errors import UserError


@dataclass(frozen=True)
class Overrides:
    # Under dotted names, such as "physics.gap_px".
    values: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def parse(cls, flap: str | None, restart: str | None, settings: Sequence[str]) -> Overrides:
        """Checks all that can be checked without a profile, so that a slip costs no calibration."""
        values: dict[str, Any] = dict(map(_setting, settings))
        if flap is not None:
            values["controls.flap"] = flap
        if restart is not None:
            values["controls.restart"] = [_step(word) for word in restart.split()]
        return cls({name: _checked(name, value) for name, value in values.items()})

    @property
    def hints(self) -> Hints:
        flap: Control | None = self.values.get("controls.flap")
        restart: tuple[Step, ...] = self.values.get("controls.restart", ())
        return Hints(flap, restart)

    def apply(self, profile: Profile) -> Profile:
        content = profile.model_dump()
        for name, value in self.values.items():
            *sections, key = name.split(".")
            section = content
            for part in sections:
                section = section[part]
            section[key] = value
        controls = content["controls"]
        if "controls.restart" not in self.values:
            old, new = profile.controls.flap, controls["flap"]
            controls["restart"] = [new if step == old else step for step in controls["restart"]]
        try:
            return Profile.model_validate(content)
        except ValidationError as error:
            fault = error.errors()[0]["msg"]
            raise UserError(
                f"The values given do not fit this game ({fault}). Correct them."
            ) from None


def _setting(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    try:
        return name.strip(), tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return name.strip(), value.strip()


def _step(word: str) -> object:
    x, comma, y = word.strip(",").partition(",")
    return {"x_px": x, "y_px": y} if comma else x


def _checked(name: str, value: object) -> Any:
    section: Any = Profile
    for part in name.split("."):
        fields = section.model_fields if _is_section(section) else {}
        if part not in fields:
            raise UserError(
                f"A profile has no field {name!r}. In place of {part!r}, use one of: "
                f"{', '.join(fields) or 'nothing'}."
            )
        section, limits = fields[part].annotation, fields[part]
    try:
        return TypeAdapter(Annotated[section, limits]).validate_python(value)
    except ValidationError as error:
        raise UserError(f"{name} cannot be {value!r}. {error.errors()[0]['msg']}.") from None


def _is_section(kind: object) -> bool:
    return BaseModel in getattr(kind, "__mro__", ())
