"""Where questions come from: a file, a downloaded folder, or a hub by way of its cache."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from satdyn import hub
from satdyn.errors import UserError
from satdyn.tasks.rows import SUFFIXES, Row, column_key, is_table, read_rows

_SUFFIXES = (*SUFFIXES, ".arrow")
_METADATA = {"dataset_info.json", "dataset_infos.json", "dataset_dict.json", "state.json"}


@dataclass(frozen=True)
class HubSet:
    repository: str
    n_rows: int
    # Where a repository holds several sets, a word in the paths of this one's files.
    part: str = ""

    def download(self) -> Path:
        """Its folder in the hub's cache, which serves with HF_HUB_OFFLINE=1 once it is filled."""
        from huggingface_hub import errors

        patterns = [f"*{self.part}*{suffix}" for suffix in _SUFFIXES]
        try:
            return hub.download(self.repository, repo_type="dataset", allow_patterns=patterns)
        except errors.GatedRepoError:
            cause = (
                f"is gated. Accept its terms at https://huggingface.co/datasets/{self.repository}, "
                "then run `hf auth login` or set HF_TOKEN"
            )
        except errors.RepositoryNotFoundError:
            cause = "was not found on the hub, or your token was refused. Check `hf auth whoami`"
        except errors.LocalEntryNotFoundError:
            cause = (
                "is not in the cache, and the hub cannot be reached. Run the same command with "
                "prefetch=true where there is a connection and HF_HUB_OFFLINE is unset"
            )
        except Exception as error:
            cause = f"failed to download ({type(error).__name__}: {error}). Try again"
        raise UserError(f"The data set {self.repository} {cause}. Or give a copy as task.path.")


def rows_at(path: Path, part: str = "") -> Iterator[Row]:
    """The rows of a file, or of a folder's data files in order of their names."""
    if not path.exists():
        raise UserError(f"task.path={path} does not exist. Give a file of questions or a folder.")
    for file in _data_files(path, part) if path.is_dir() else [path]:
        yield from _arrow_rows(file) if file.suffix == ".arrow" else read_rows(file)


def _data_files(folder: Path, part: str) -> list[Path]:
    names = [
        name
        for name in (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
        if (is_table(name) or name.suffix == ".arrow")
        and name.name not in _METADATA
        and not any(piece.startswith((".", "cache-")) for piece in name.parts)
    ]
    if not names:
        raise UserError(f"{folder} holds no file of questions ({', '.join(_SUFFIXES)}).")
    wanted = [name for name in names if part in str(name).lower()]
    if not wanted and len(names) > 1:
        raise UserError(f"No file in {folder} has {part} in its name. Give the file as task.path.")
    return [folder / name for name in sorted(wanted or names)]


def _arrow_rows(file: Path) -> Iterator[Row]:
    """What `Dataset.save_to_disk` writes."""
    import pyarrow as pa

    try:
        with pa.ipc.open_stream(file) as stream:
            rows = stream.read_all().to_pylist()
    except pa.ArrowInvalid:
        raise UserError(f"{file} is not an Arrow stream. Save the data set again.") from None
    for number, values in enumerate(rows, 1):
        yield Row(f"{file}, row {number}", {column_key(key): values[key] for key in values})
