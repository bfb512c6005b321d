"""Finding base models: in the user's folder, in the Hugging Face cache, or by download."""

import logging
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

from claimdesk.domain import Unavailable

logger = logging.getLogger(__name__)

# A timeout that is set very high, to mean never, overflows in the client and fails every download.
constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 24 * 3600)


@dataclass(frozen=True, slots=True)
class BaseModel:
    name: str
    # The commit that our weights were trained against.
    revision: str = "main"
    files: tuple[str, ...] = ("config.json", "tokenizer.json", "model.safetensors")


SENTENCE_ENCODER = BaseModel(
    "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
)
CROSS_ENCODER = BaseModel(
    "cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a"
)
READER = BaseModel(
    "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli",
    "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7",
)
SUMMARIZER = BaseModel("facebook/bart-large-cnn", "37f520fa929c961707657b28798b30c003dd100b")


def locate(model: BaseModel, models_dir: Path | None = None) -> Path:
    """Return a folder with the model's files. Only missing files touch the network."""
    if models_dir is not None:
        for folder in (models_dir / model.name, models_dir / Path(model.name).name):
            if all((folder / file).is_file() for file in model.files):
                return folder
    paths = [_fetch(model, file) for file in model.files]
    return paths[0].parent


def _fetch(model: BaseModel, file: str) -> Path:
    cached = try_to_load_from_cache(model.name, file, revision=model.revision)
    if isinstance(cached, str):
        return Path(cached)
    logger.info("Downloading %s of %s", file, model.name)
    try:
        return Path(hf_hub_download(model.name, file, revision=model.revision))
    # The client raises its own errors, its HTTP library's and the disk's, with no common base.
    except Exception as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise Unavailable(
            f"The model {model.name} could not be downloaded ({cause}). Check the connection to "
            f"Hugging Face, or put {', '.join(model.files)} in the folder {model.name} under "
            "CLAIMDESK_MODELS_DIR."
        ) from error
