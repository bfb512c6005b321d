"""The folder that `claimdesk train` writes and the verifier reads."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load
from torch import nn

from claimdesk.domain import Unavailable
from claimdesk.models.decision import Calibration
from claimdesk.models.networks.checkpoint import save_tensors

SHIPPED = Path(__file__).parent / "weights"
RANKER, SELECTOR, READER = "ranker.safetensors", "selector.safetensors", "reader.safetensors"
CALIBRATION = "calibration.json"


def save_module(module: nn.Module, path: Path) -> None:
    """Save in half precision, and round the module likewise so that it matches its file."""
    tensors = {name: tensor.detach().half().cpu() for name, tensor in module.state_dict().items()}
    save_tensors(tensors, path)
    module.load_state_dict(tensors)


def save_calibration(calibration: Calibration, folder: Path) -> None:
    (folder / CALIBRATION).write_text(json.dumps(asdict(calibration), indent=2) + "\n")


@dataclass(frozen=True, slots=True)
class Weights:
    folder: Path
    files: dict[str, bytes]

    @classmethod
    def read(cls, folder: Path | None = None) -> Weights:
        folder = folder or SHIPPED
        try:
            names = (RANKER, SELECTOR, READER, CALIBRATION)
            return cls(folder, {name: (folder / name).read_bytes() for name in names})
        except OSError as error:
            raise Unavailable(
                f"{error.filename} cannot be read. CLAIMDESK_WEIGHTS_DIR must name a folder that "
                "`claimdesk train` has finished writing."
            ) from error

    @property
    def version(self) -> str:
        """A name that changes whenever a weight does."""
        return f"default-{hashlib.sha256(b''.join(self.files.values())).hexdigest()[:8]}"

    def fill(self, module: nn.Module, name: str) -> None:
        try:
            module.load_state_dict(load(self.files[name]))
        except (RuntimeError, SafetensorError) as error:
            raise self._unusable(name) from error
        module.eval()

    def calibration(self) -> Calibration:
        try:
            return Calibration(**json.loads(self.files[CALIBRATION]))
        except (TypeError, ValueError) as error:
            raise self._unusable(CALIBRATION) from error

    def _unusable(self, name: str) -> Unavailable:
        return Unavailable(
            f"{self.folder / name} is damaged or was written by another version of claimdesk. "
            "Run `claimdesk train` again."
        )
