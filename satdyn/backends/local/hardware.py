"""What this machine offers: devices, their memory, and the precision that each does fast."""

from pathlib import Path

from satdyn.errors import UserError

# Containers and Slurm jobs get less than the machine has.
_CGROUPS = Path("/sys/fs/cgroup")


def n_gpus() -> int:
    import torch

    return torch.cuda.device_count()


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
        return sum(torch.cuda.get_device_properties(gpu).total_memory for gpu in range(n_gpus()))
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
