"""Every setting, read from CLAIMDESK_* environment variables."""

from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import unquote, urlsplit

from platformdirs import user_data_path
from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from claimdesk.domain import ClaimdeskError


def _comma_separated(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _server_url(*schemes: str) -> AfterValidator:
    """Refuse here a URL that a driver would misread, and then quote with part of its password."""

    def check(url: SecretStr) -> SecretStr:
        text = url.get_secret_value()
        try:
            parts = urlsplit(text)
            parts.port  # noqa: B018
        except ValueError:
            parts = urlsplit("")
        stray_at_sign = text.partition("?")[0].count("@") != min(1, parts.netloc.count("@"))
        if parts.scheme.partition("+")[0] not in schemes or stray_at_sign:
            raise ValueError(
                f"it must look like {schemes[0]}://user:password@host:port, "
                "with any of @ / ? # % in the password percent-encoded"
            )
        return url

    return AfterValidator(check)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="CLAIMDESK_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=lambda: user_data_path("claimdesk"))

    # URLs can hold passwords, so they are secrets.
    database_url: Annotated[SecretStr, _server_url("postgresql", "postgres")] | None = None
    broker_url: Annotated[SecretStr, _server_url("redis", "rediss")] | None = None
    search_url: Annotated[SecretStr, _server_url("https", "http")] | None = None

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
    api_requests_per_minute: int = Field(default=1200, ge=1)
    wikipedia_url: str = "https://en.wikipedia.org/w/api.php"

    profile: Literal["default", "paper"] = "default"
    paper_verdict: Literal["both", "cofced", "exclaim"] = "both"
    paper_drop_outlets: bool = False
    models_dir: Path | None = None
    weights_dir: Path | None = None
    device: Literal["auto", "cpu", "cuda"] = "auto"

    batch_size: int = Field(default=32, ge=1)
    lease_seconds: float = Field(default=30, gt=0)
    batch_seconds: float = Field(default=600, gt=0)

    metrics_token: SecretStr | None = None
    log_format: Literal["json", "text"] | None = None
    log_level: Literal["debug", "info", "warning", "error"] | None = None

    @property
    def embedded(self) -> bool:
        return self.broker_url is None

    def redact(self, text: str) -> str:
        """Hide every password, key and token of these settings in a log line or an error."""
        for name, value in self:
            if not isinstance(value, SecretStr):
                continue
            whole = value.get_secret_value()
            if secret := urlsplit(whole).password if name.endswith("_url") else whole:
                text = text.replace(secret, "***").replace(unquote(secret), "***")
        return text


def load_settings() -> Settings:
    try:
        settings = Settings()
    except ValidationError as error:
        problems = (
            f"CLAIMDESK_{str(problem['loc'][0]).upper()}: "
            f"{problem['msg'].removeprefix('Value error, ')}."
            for problem in error.errors()
        )
        raise ClaimdeskError(" ".join(problems)) from None
    if settings.broker_url and not (settings.database_url and settings.search_url):
        raise ClaimdeskError(
            "With CLAIMDESK_BROKER_URL, also set CLAIMDESK_DATABASE_URL and CLAIMDESK_SEARCH_URL: "
            "workers share no disk, so they cannot use the embedded database or index."
        )
    return settings
