"""How long each network is trained, and how large it is."""

from foldback_core.settings import Settings
from foldback_learn.training import Schedule
from foldback_monitor.training import SCHEDULE
from foldback_policy.baselines.diffusion import DiffusionShape
from foldback_policy.baselines.diffusion_training import DiffusionRecipe
from foldback_policy.network.transformer import Architecture
from foldback_policy.training.procedure import PolicyRecipe


class Recipe(Settings):
    policy: PolicyRecipe = PolicyRecipe()
    diffusion: DiffusionRecipe = DiffusionRecipe()
    monitor: Schedule = SCHEDULE

    def with_policy(self, steps: int | None, learning_rate: float | None) -> "Recipe":
        """This recipe, with whichever are given for the transformer and the diffusion policies."""
        values = self.model_dump()
        given = {"steps": steps, "learning_rate": learning_rate}
        for schedule in (values["policy"]["transformer"], values["diffusion"]["schedule"]):
            schedule |= {name: value for name, value in given.items() if value is not None}
        return Recipe.parse(values, "bad flag")


PRESETS = {
    "default": Recipe(),
    "fine-tune": Recipe(monitor=Schedule(steps=500, batch=64, learning_rate=4e-4)).with_policy(
        1500, 6e-4
    ),
    "tiny": Recipe(
        policy=PolicyRecipe(
            architecture=Architecture(codes=128, width=32, layers=1, heads=2),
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
