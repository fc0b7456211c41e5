def edited(profile, **physics):
    return profile.model_copy(update={"physics": profile.physics.model_copy(update=physics)})
