"""Keeps the game's model, as play has corrected it, in its profile's folder for every agent."""

from typing import Literal

from pydantic import BaseModel

from bot.storage.old_table import TABLE_NAME, read_old_table
from calibration.archive import ADVICE, read_archive, write_archive
from calibration.estimation import hitbox
from calibration.estimation.estimator import Estimator
from calibration.model.physics import Physics, Uncertainty
from calibration.model.rescaling import Rescaling
from calibration.profile import Profile
from calibration.store import ProfileFolder
from vision.errors import UserError

MODEL_NAME = "game-model.npz"


class _Record(BaseModel):
    format: Literal[1] = 1
    # The profile's physics when learning began, and what play has corrected them to.
    calibrated: Physics
    physics: Physics
    uncertainty: Uncertainty = {}


def _read(folder: ProfileFolder) -> tuple[_Record, hitbox.Evidence] | None:
    if (path := folder.path / MODEL_NAME).exists():
        record, arrays = read_archive(path, _Record, ["hitbox_evidence"])
        evidence = arrays["hitbox_evidence"]
    elif old := read_old_table(path := folder.path / TABLE_NAME):
        record, evidence = _Record(calibrated=old[0].calibrated, physics=old[0].physics), old[1]
    else:
        return None
    if evidence.shape != hitbox.SHAPE:
        raise UserError(f"The hitbox in {path} has the wrong shape. {ADVICE}.")
    return record, evidence


def _write(folder: ProfileFolder, record: _Record, evidence: hitbox.Evidence) -> None:
    write_archive(folder.path / MODEL_NAME, record, {"hitbox_evidence": evidence})


def _resumed(folder: ProfileFolder, profile: Profile) -> tuple[Profile, hitbox.Evidence | None]:
    """An edit of the profile's physics wins over what play had found."""
    if not (stored := _read(folder)) or stored[0].calibrated != profile.physics:
        return profile, None
    record, evidence = stored
    found = {"physics": record.physics, "uncertainty": profile.uncertainty | record.uncertainty}
    return profile.model_copy(update=found), evidence


def corrected(folder: ProfileFolder, profile: Profile) -> Profile:
    return _resumed(folder, profile)[0]


def stored_estimator(folder: ProfileFolder, profile: Profile) -> Estimator:
    return Estimator(profile, *_resumed(folder, profile))


def write_game_model(folder: ProfileFolder, estimator: Estimator) -> None:
    move_out_of_old_table(folder)
    calibrated, profile = estimator.calibrated.physics, estimator.profile
    if (stored := _read(folder)) and stored[0].calibrated != calibrated:
        folder.keep_copies(folder.path / MODEL_NAME)
    record = _Record(
        calibrated=calibrated, physics=profile.physics, uncertainty=profile.uncertainty
    )
    _write(folder, record, estimator.hitbox_evidence)


def rescale_game_model(folder: ProfileFolder, rescaling: Rescaling) -> None:
    """The evidence of the hitbox counts lengths in gaps."""
    if stored := _read(folder):
        record, evidence = stored
        calibrated, physics = map(rescaling.physics, (record.calibrated, record.physics))
        errors = rescaling.uncertainty(record.uncertainty)
        _write(
            folder, _Record(calibrated=calibrated, physics=physics, uncertainty=errors), evidence
        )


def move_out_of_old_table(folder: ProfileFolder) -> None:
    """Before either file is written, so that nothing of an old table is lost."""
    if not (folder.path / MODEL_NAME).exists() and (stored := _read(folder)):
        folder.keep_copies(folder.path / TABLE_NAME)
        _write(folder, *stored)
