"""The palettes."""

from dataclasses import dataclass
from enum import StrEnum


class ThemeName(StrEnum):
    DAY = "day"
    DUSK = "dusk"
    NIGHT = "night"


@dataclass(frozen=True)
class Theme:
    sky_top: str
    sky_bottom: str
    sun: str
    cloud: str
    far_hills: str
    near_hills: str
    pipe: str
    turf: str
    soil: str
    body: str
    wing: str
    beak: str
    ink: str
    stars: int = 0


THEMES = {
    ThemeName.DAY: Theme(
        sky_top="#4aa8e8",
        sky_bottom="#d4f1f4",
        sun="#fff4c2",
        cloud="#ffffff",
        far_hills="#93cfc0",
        near_hills="#55ad6b",
        pipe="#49a85c",
        turf="#8fd14f",
        soil="#c99a62",
        body="#f2594b",
        wing="#ffd3a8",
        beak="#ffc233",
        ink="#2b2438",
    ),
    ThemeName.DUSK: Theme(
        sky_top="#4b3378",
        sky_bottom="#ffb36b",
        sun="#ffe29a",
        cloud="#e58f9b",
        far_hills="#b5627d",
        near_hills="#6f3f6e",
        pipe="#cf7a45",
        turf="#d9a45b",
        soil="#59344f",
        body="#37c6c0",
        wing="#d9fff4",
        beak="#ffd23f",
        ink="#26172f",
        stars=14,
    ),
    ThemeName.NIGHT: Theme(
        sky_top="#070b24",
        sky_bottom="#27407a",
        sun="#e8edff",
        cloud="#2c3a6b",
        far_hills="#1c2c5c",
        near_hills="#121c40",
        pipe="#6a5fd0",
        turf="#2fa58f",
        soil="#1b1b38",
        body="#ffd447",
        wing="#fff3c4",
        beak="#ff7847",
        ink="#0d0c1f",
        stars=70,
    ),
}
