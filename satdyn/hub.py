"""Downloading a repository of the Hugging Face Hub, for weights and questions alike."""

from pathlib import Path
from typing import Any


def download(repository: str, **options: Any) -> Path:
    """Its folder in the cache. The client would leave its progress bars open, under ours."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import tqdm

    bars = []

    class Bar(tqdm):
        def __init__(self, *arguments: Any, **settings: Any) -> None:
            super().__init__(*arguments, **settings | {"leave": False})
            bars.append(self)

    try:
        return Path(snapshot_download(repository, tqdm_class=Bar, **options))
    finally:
        for bar in reversed(bars):
            bar.close()
