"""The `model` parameter of the policy and monitor nodes."""

from pathlib import Path

from pydantic import Field

from foldback_core.settings import Settings


class ModelSettings(Settings):
    model: str = Field("", description="A folder from `foldback train`; empty for the shipped one")

    @property
    def folder(self) -> Path | None:
        return Path(self.model).expanduser() if self.model else None
