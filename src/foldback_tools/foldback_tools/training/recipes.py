"""How long each network is trained, and how large it is."""

from foldback_core.settings import Settings
from foldback_learn.training import Schedule
from foldback_monitor.training import SCHEDULE
from foldback_policy.baselines.diffusion import DiffusionShape
from foldback_policy.baselines.diffusion_training import DiffusionRecipe
from foldback_policy.network.net import Architecture
from foldback_policy.network.step.transformer import StepArchitecture
from foldback_policy.training.procedure import PolicyRecipe
from foldback_policy.training.step.procedure import StepRecipe

_FEWEST_STEPS = 100


class Recipe(Settings):
    stages: PolicyRecipe = PolicyRecipe()
    policy: StepRecipe = StepRecipe()
    """The step policy's, and the paper's backbone's."""
    diffusion: DiffusionRecipe = DiffusionRecipe()
    monitor: Schedule = SCHEDULE

    def with_policy(self, steps: int | None, learning_rate: float | None) -> "Recipe":
        """This recipe, with whichever are given for the policy. No other network trains longer."""
        values = self.model_dump()
        given = {"steps": steps, "learning_rate": learning_rate}
        policies = (
            values["stages"]["schedule"],
            values["policy"]["transformer"],
            values["diffusion"]["schedule"],
        )
        for schedule in policies:
            schedule |= {name: value for name, value in given.items() if value is not None}
        stages = values["stages"]
        stages["garments"] = min(stages["garments"], steps or stages["garments"])
        for schedule in (values["monitor"], values["policy"]["tokenizer"]):
            schedule["steps"] = min(
                schedule["steps"], max(steps or schedule["steps"], _FEWEST_STEPS)
            )
        return Recipe.parse(values, "bad flag")


PRESETS = {
    "default": Recipe(),
    "fine-tune": Recipe(
        stages=PolicyRecipe(garments=300), monitor=Schedule(steps=500, batch=64, learning_rate=4e-4)
    ).with_policy(1500, 6e-4),
    "tiny": Recipe(
        stages=PolicyRecipe(
            architecture=Architecture(path_codes=32, width=32, rim_width=16),
            garments=6,
            schedule=Schedule(steps=100, batch=16, muon=True),
        ),
        policy=StepRecipe(
            architecture=StepArchitecture(codes=128, width=32, layers=1, heads=2),
            tokenizer=Schedule(steps=200, batch=256),
            transformer=Schedule(steps=100, batch=16),
        ),
        diffusion=DiffusionRecipe(
            architecture=DiffusionShape(widths=(16, 16), points=32),
            schedule=Schedule(steps=100, batch=16),
        ),
        monitor=Schedule(steps=100, batch=16),
    ),
}
