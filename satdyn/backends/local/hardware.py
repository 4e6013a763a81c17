"""What this machine offers: devices, their memory, and the precision that each does fast."""

from collections import Counter
from pathlib import Path
from typing import Any

from satdyn.errors import UserError, first_line

# Containers and Slurm jobs get less than the machine has.
_CGROUPS = Path("/sys/fs/cgroup")


def n_gpus() -> int:
    import torch

    return torch.cuda.device_count()


def gpus() -> list[Any]:
    """The properties of each visible GPU. A driver that is too old counts them, but fails here."""
    import torch

    try:
        return [torch.cuda.get_device_properties(gpu) for gpu in range(n_gpus())]
    except (RuntimeError, AssertionError) as error:
        raise UserError(
            f"torch {torch.__version__}, built for CUDA {torch.version.cuda}, cannot use the GPUs: "
            f"{first_line(error)}\n"
            "If the NVIDIA driver is too old (nvidia-smi shows its CUDA version), update it, load "
            "your site's CUDA compatibility package, or install builds of torch and vLLM for that "
            "version. A server in a container works too, with backend=openai."
        ) from None


def describe(device: str) -> str:
    if device != "cuda":
        return "the CPU" if device == "cpu" else "the Apple GPU"
    kinds = Counter(f"{gpu.name} ({gpu.total_memory / 1e9:.0f} GB)" for gpu in gpus())
    return " and ".join(f"{count} x {kind}" for kind, count in kinds.items())


def device(wanted: str) -> str:
    import torch

    present = {"cuda": n_gpus() > 0, "mps": torch.backends.mps.is_available(), "cpu": True}
    if wanted == "auto":
        return next(name for name, there in present.items() if there)
    if not present[wanted]:
        raise UserError(f"backend.device={wanted}, but torch sees no such device. Leave it out.")
    return wanted


def dtype(device: str, wanted: str) -> str:
    """Half precision where the hardware has instructions for it. Emulated, it is far slower."""
    import torch

    if wanted != "auto":
        return wanted
    if device == "cuda":
        return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float16"
    if device == "mps":
        return "bfloat16" if torch.backends.mps.is_macos_or_newer(14, 0) else "float16"
    return "bfloat16" if torch.cpu._is_avx512_bf16_supported() else "float32"


def total_bytes(device: str) -> int:
    """All the memory that a model could have; for CUDA, that of all visible GPUs."""
    import psutil
    import torch

    if device == "cuda":
        return sum(gpu.total_memory for gpu in gpus())
    if device == "mps":
        return torch.mps.recommended_max_memory()
    return min([psutil.virtual_memory().total, *_cgroup_limits()])


def free_bytes(device: str) -> int:
    import psutil
    import torch

    if device == "cuda":
        return sum(torch.cuda.mem_get_info(gpu)[0] for gpu in range(n_gpus()))
    if device == "mps":
        return total_bytes(device) - torch.mps.driver_allocated_memory()
    unused = total_bytes(device) - psutil.Process().memory_info().rss
    return min(psutil.virtual_memory().available, unused)


def _cgroup_limits() -> list[int]:
    membership = Path("/proc/self/cgroup")
    if not membership.exists():
        return []
    files = []
    for line in membership.read_text().splitlines():
        group = Path(line.split(":", 2)[2].lstrip("/"))
        for folder in (group, *group.parents):
            files.append(_CGROUPS / folder / "memory.max")
            files.append(_CGROUPS / "memory" / folder / "memory.limit_in_bytes")
    limits = (file.read_text().strip() for file in files if file.exists())
    return [int(limit) for limit in limits if limit.isdigit()]
