"""The folder that `claimdesk train --profile paper` writes and the paper verifier reads."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load
from torch import Tensor, nn

from claimdesk.domain import Unavailable, Verdict
from claimdesk.models import cofced
from claimdesk.models.networks.checkpoint import save_tensors
from claimdesk.models.paper.extractor import Extractor

SHIPPED = Path(__file__).parent / "trained"
COFCED, COPA, DESCRIPTION = "cofced.safetensors", "copa.safetensors", "paper.json"
SCALE = ".scale"


def save_compact(module: nn.Module, path: Path) -> None:
    """Save matrices in int8 with a scale for each row, and vectors as they are."""
    tensors = {name: tensor.detach().cpu() for name, tensor in module.state_dict().items()}
    for name, tensor in list(tensors.items()):
        if tensor.dim() == 2 and min(tensor.shape) > 16:
            tensors[name + SCALE] = tensor.abs().amax(1, keepdim=True).clamp_min(1e-12) / 127
            tensors[name] = (tensor / tensors[name + SCALE]).round().to(torch.int8)
    save_tensors(tensors, path)


def expand(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    own = {name: tensor for name, tensor in tensors.items() if not name.endswith(SCALE)}
    return {name: tensor.float() * tensors.get(name + SCALE, 1) for name, tensor in own.items()}


def save_description(folder: Path, verdicts: dict[str, Verdict], top_reports: int) -> None:
    description = {"labels": list(verdicts), "verdicts": verdicts, "top_reports": top_reports}
    (folder / DESCRIPTION).write_text(json.dumps(description, indent=2) + "\n", "utf-8")


@dataclass(frozen=True, slots=True)
class PaperWeights:
    # A name that changes whenever a file does.
    version: str
    extractor: Extractor
    # The verdict that each of the extractor's labels stands for.
    verdicts: list[Verdict]

    @classmethod
    def read(cls, folder: Path | None, adapter: nn.Module | None = None) -> PaperWeights:
        """Also fill T5's `adapter`, if one is given."""
        folder = folder or SHIPPED
        try:
            files = {name: (folder / name).read_bytes() for name in (DESCRIPTION, COFCED, COPA)}
            description = json.loads(files[DESCRIPTION])
            labels, top_reports = tuple(description["labels"]), int(description["top_reports"])
            verdicts = [Verdict(description["verdicts"][label]) for label in labels]
            extractor = Extractor(cofced.Config(labels, top_reports=top_reports)).eval()
            extractor.load_state_dict(expand(load(files[COFCED])))
            if adapter is not None:
                adapter.load_state_dict(load(files[COPA]))
        except (OSError, KeyError, TypeError, ValueError, RuntimeError, SafetensorError) as error:
            cause = str(error).partition("\n")[0]
            raise Unavailable(
                f"The weights in {folder} cannot be used ({cause}). CLAIMDESK_WEIGHTS_DIR must "
                "name a folder that `claimdesk train --profile paper` has finished writing."
            ) from error
        return cls(hashlib.sha256(b"".join(files.values())).hexdigest()[:8], extractor, verdicts)
