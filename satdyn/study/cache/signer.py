"""Signatures that only this user, with this code, can make."""

import hmac
import secrets
from dataclasses import dataclass, field

from pydantic_core import to_json

from satdyn.files import replacing
from satdyn.study.cache.fingerprint import fingerprint
from satdyn.study.index import Index
from satdyn.study.parsing import Reader
from satdyn.study.records import Task
from satdyn.tasks.contract import Family
from satdyn.tasks.trust import trust_file

SIZE = 32


@dataclass(frozen=True)
class Signer:
    key: bytes = field(repr=False)

    @classmethod
    def of(cls, index: Index) -> "Signer | None":
        """None where the code cannot be identified, or there is no place for the secret."""
        families = families_of(index)
        try:
            code = fingerprint(families)
            return None if code is None else cls(_secret()).within(code)
        except OSError:
            return None

    def within(self, *context: object) -> "Signer":
        """A signer whose signatures hold only for these values."""
        return Signer(self.sign(to_json(context)))

    def sign(self, data: bytes) -> bytes:
        return hmac.digest(self.key, data, "sha256")

    def seal(self, data: bytes) -> bytes:
        return self.sign(data) + data

    def unseal(self, sealed: bytes) -> bytes | None:
        data = sealed[SIZE:]
        return data if hmac.compare_digest(sealed[:SIZE], self.sign(data)) else None


def families_of(index: Index) -> list[Family]:
    reader = Reader(index.parse_settings)
    return [reader.family(Task(name=name, target=path)) for name, path in sorted(index.families)]


def _secret() -> bytes:
    path = trust_file().with_name("cache-secret")
    if not (path.is_file() and path.stat().st_size == SIZE):
        with replacing(path) as partial:
            partial.touch(0o600)
            partial.write_bytes(secrets.token_bytes(SIZE))
    return path.read_bytes()
