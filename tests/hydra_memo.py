"""Spare the commands that run in this process from reading and merging the same defaults anew.

Hydra still picks each command's files and applies its keys. A file of a user or a plugin is read
every time, and a command in a process of its own does all the work.
"""

import pickle
from copy import deepcopy

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.config_repository import ConfigRepository
from hydra.core.object_type import ObjectType

_load, _merge = ConfigRepository.load_config, ConfigLoaderImpl._compose_config_from_defaults_list
_loaded, _merged = {}, {}


def switch(on):
    ConfigRepository.load_config = _load_once if on else _load
    ConfigLoaderImpl._compose_config_from_defaults_list = _merge_once if on else _merge


def _load_once(repository, config_path):
    source = repository._find_object_source(config_path, ObjectType.CONFIG)
    scheme = source and source.scheme()
    if scheme != "pkg" and not (scheme == "structured" and config_path.startswith("hydra/")):
        return _load(repository, config_path)
    key = source.full_path(), config_path
    if key not in _loaded:
        _loaded[key] = _load(repository, config_path)
    return _loaded[key]


def _merge_once(loader, defaults, repo):
    parts = [repo.load_config(config_path=each.config_path) for each in defaults]
    key = tuple((id(part), each.package) for part, each in zip(parts, defaults, strict=True))
    if key not in _merged:
        # A merge changes the parts that it is given.
        repo.cache = deepcopy(repo.cache)
        # The parts are kept, so that no other object gets their ids.
        _merged[key] = parts, pickle.dumps(_merge(loader, defaults, repo))
    return pickle.loads(_merged[key][1])
