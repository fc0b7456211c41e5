"""Every agent's settings, and the recipes that are made of them."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from calibration.model.physics import Section

Share = Annotated[float, Field(ge=0, le=1)]
Rate = Annotated[float, Field(gt=0, le=1)]
Reward = Annotated[float, Field(ge=-1e6, le=1e6)]
Hertz = Annotated[float, Field(ge=1, le=240)]
Updates = Annotated[int, Field(ge=1, le=10**9)]
Beta = Annotated[float, Field(ge=0, lt=1)]


class Learning(Section):
    # Those that give a stored model its meaning, and so cannot change when training resumes.
    FIXED: ClassVar[tuple[str, ...]] = ()

    # How long `train` lasts if it is not told, and `run` trains an agent that has no model.
    practice_s: float = Field(default=60, gt=0)
    exam_every: Updates = 200_000


class PlannedSettings(Learning):
    """The default agent: the planner's values, plus a table that Q-learning fills."""

    # Practice is saved only once it has passed an exam, so these come within a minute.
    exam_every: Updates = 40_000
    # A death is rare, and must leave a mark.
    survival_rate: Share = 0.05
    death_rate: Share = 0.5


class TabularSettings(Learning):
    """A table that starts empty."""

    FIXED = "decisions_hz", "cells"

    decisions_hz: Hertz = 30
    # The axes of the state, and how many cells of each make a gap. Speed is in gaps a second.
    cells: dict[
        Literal["distance", "height", "altitude", "speed", "next_offset"],
        Annotated[float, Field(gt=0, le=100)],
    ] = Field(default={"distance": 8, "height": 14, "speed": 2, "next_offset": 2}, min_length=1)
    # At 0, an untried cell would look as good as a safe one, and lure the bird away for ever.
    alive_reward: Reward = 0.001
    death_reward: Reward = -1
    discount: Share = 0.97
    learning_rate: Rate = 0.5
    # Learn each stretch of flight from its end, which carries a death back in one pass.
    backwards: bool = True
    # Never flap above the gap's centre; always flap near the ground or well below the centre.
    priors: bool = False


class DqnSettings(Learning):
    FIXED = "network", "decisions_hz", "values"

    practice_s: float = Field(default=300, gt=0)
    network: Literal["rows", "classic"] = "rows"
    decisions_hz: Hertz = 30
    # "risk": each output is the logit of the discounted chance of death, which is minus Q.
    values: Literal["risk", "plain"] = "risk"
    loss: Literal["log", "l1", "l2"] = "log"
    pipe_reward: Reward = 0
    death_reward: Reward = -1
    discount: Share = 0.97
    n_steps: int = Field(default=12, ge=1, le=50)
    double: bool = True
    # Advantage learning: this share of what an action loses by is taken from its target too. Wider
    # gaps between the two values keep noise from deciding.
    advantage: Beta = 0
    # The weight of the planner's demonstrations beside the TD loss.
    teacher: float = Field(default=1, ge=0, le=1000)

    batch: int = Field(default=64, ge=2, le=4096)
    replay: int = Field(default=50_000, ge=1000, le=1_000_000)
    warm_up: int = Field(default=500, ge=1)
    learning_rate: Rate = 2e-3
    # After this many updates the rate and the target's blend have halved, and after twice as
    # many they are a third. 0: never.
    rate_halving: int = Field(default=2000, ge=0)
    betas: tuple[Beta, Beta] = (0.9, 0.99)
    # The target network, which is also the one that plays, moves this far this often.
    target_blend: Rate = 0.04
    target_every: Updates = 4

    epsilon_start: Share = 0.1
    epsilon_end: Share = 0.01
    epsilon_updates: Updates = 5000
    # The share of random actions that are flaps.
    random_flaps: Share = 0.3
    # Simulated birds, which each make one decision for every update.
    birds: int = Field(default=16, ge=1, le=128)
    varied: bool = True
    # In varied practice, a lip kills from up to this many gaps away. Deaths are then the lesson
    # that a near miss would not be.
    margin: float = Field(default=0, ge=0, le=0.25)
    # Practice lives are cut short after this long, to make way for other physics and art.
    life_s: float = Field(default=12, ge=1)
    exam_every: Updates = 2000

    # The most of a batch that is real frames in live training. At 1, nothing is simulated.
    real_share: Rate = 0.25
    # Train live with the latest weights and random actions, and not with the best weights.
    explore_live: bool = False

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.values == "plain" and (self.loss == "log" or self.teacher):
            raise ValueError('values = "plain" needs teacher = 0, and loss = "l1" or "l2"')
        if self.values == "risk" and (self.pipe_reward, self.death_reward) != (0, -1):
            raise ValueError('other rewards than 0 and -1 need values = "plain"')
        if self.warm_up > self.replay:
            raise ValueError("warm_up cannot exceed replay")
        return self


class RuleSettings(Section):
    # Flap when the bird is about to sink below this share of the way down the room in the gap.
    line: Share = 0.85


class RandomSettings(Section):
    flaps_hz: float = Field(default=2, gt=0, le=240)


Settings = PlannedSettings | TabularSettings | DqnSettings | RuleSettings | RandomSettings

SCRATCH_DQN = DqnSettings(
    teacher=0,
    practice_s=900,
    advantage=0.5,
    rate_halving=4000,
    birds=24,
    margin=0.04,
    exam_every=3000,
)
CLASSIC_DQN = DqnSettings(
    network="classic",
    decisions_hz=10,
    values="plain",
    loss="l2",
    pipe_reward=1,
    discount=0.9,
    n_steps=1,
    double=False,
    teacher=0,
    batch=32,
    replay=20_000,
    learning_rate=1e-6,
    rate_halving=0,
    betas=(0.9, 0.95),
    target_blend=1,
    target_every=100,
    epsilon_start=0.6,
    epsilon_end=0,
    epsilon_updates=600_000,
    random_flaps=0.5,
    birds=1,
    varied=False,
    life_s=3600,
    exam_every=5000,
    real_share=1,
    explore_live=True,
)
CLASSIC_TABULAR = TabularSettings(
    cells={"distance": 10, "height": 10, "altitude": 1},
    alive_reward=1,
    death_reward=-1000,
    discount=1,
    learning_rate=0.7,
    backwards=False,
    priors=True,
)
