"""The `model` parameter of the policy and monitor nodes."""

from pathlib import Path

from pydantic import Field

from foldback_core.formats.files import user_path
from foldback_core.settings import Settings


class ModelSettings(Settings):
    model: str = Field("", description="A folder from `foldback train`; empty for the shipped one")

    @property
    def folder(self) -> Path | None:
        return user_path(self.model) if self.model else None
