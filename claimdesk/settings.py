"""Every setting, read from CLAIMDESK_* environment variables."""

from pathlib import Path
from typing import Annotated, Literal

from platformdirs import user_data_path
from pydantic import BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from claimdesk.domain import ClaimdeskError


def _comma_separated(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="CLAIMDESK_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=lambda: user_data_path("claimdesk"))

    # URLs can hold passwords, so they are secrets.
    database_url: SecretStr | None = None
    broker_url: SecretStr | None = None
    search_url: SecretStr | None = None

    search_user: str = "elastic"
    search_password: SecretStr | None = None
    search_api_key: SecretStr | None = None
    search_ca: Path | None = None
    search_prefix: str = Field(default="claimdesk", pattern=r"^[a-z0-9][a-z0-9_-]*$")

    # Hosts on a private network that may be fetched from, as "host" or "host:port".
    internal_hosts: Annotated[tuple[str, ...], NoDecode, BeforeValidator(_comma_separated)] = ()
    # An email or web address for the User-Agent header; Wikimedia's policy asks for one.
    contact: str | None = Field(default=None, pattern=r"^[!-~][ -~]*$")

    public_url: str | None = Field(default=None, pattern=r"^https?://[^/\s]+/?$")
    trusted_proxies: int = Field(default=0, ge=0)

    models_dir: Path | None = None
    device: Literal["auto", "cpu", "cuda"] = "auto"

    batch_size: int = Field(default=32, ge=1)
    lease_seconds: float = Field(default=30, gt=0)

    @property
    def embedded(self) -> bool:
        return self.broker_url is None


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        problems = (
            f"CLAIMDESK_{str(problem['loc'][0]).upper()}: {problem['msg']}."
            for problem in error.errors()
        )
        raise ClaimdeskError(" ".join(problems)) from None
