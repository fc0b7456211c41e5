"""Keeps what a profile has learned when its game turns up at another size or place."""

from contextlib import suppress

from pydantic import ValidationError

from bot.storage.game_model import rescale_game_model
from calibration.control.guard import is_in_place
from calibration.measuring.procedure import Calibration
from calibration.model.rescaling import Rescaling
from calibration.profile import Profile
from calibration.store import ProfileFolder
from vision.errors import UserError
from vision.perception.stack import is_same_view


def found_again(
    folder: ProfileFolder, new: Profile, may_have_moved: bool
) -> tuple[Profile, Rescaling] | None:
    """The new place and controls with the stored physics, if its game has merely moved."""
    # A damaged profile has nothing to carry over.
    with suppress(UserError, ValidationError):
        old = folder.load()
        fields = old.layout.field_px, new.layout.field_px
        moved = may_have_moved or old.window.size_px != new.window.size_px
        rescaling = Rescaling.between(old.physics, fields[0].top, new.physics, fields[1].top)
        if rescaling and (
            moved or not is_in_place(fields[1], fields[0], new.window.region_px.width)
        ):
            physics, errors = rescaling.physics(old.physics), rescaling.uncertainty(old.uncertainty)
            return Profile.model_validate(dict(new, physics=physics, uncertainty=errors)), rescaling
    return None


def save_with_models(folder: ProfileFolder, calibration: Calibration, rescaling: Rescaling) -> None:
    """Tables count lengths in gaps. A network is of no use if its view has another shape."""
    fits = is_same_view(folder.load().view, calibration.profile.view)
    models = [path for path in folder.path.glob("*.npz") if fits or not path.match("dqn*")]
    folder.save(calibration, kept=models)
    rescale_game_model(folder, rescaling)
