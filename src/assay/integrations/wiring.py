"""The one place where the higher packages are handed to the suite runner."""

from assay.config import Config, load_config
from assay.models.pool import BackendOpener, open_backend
from assay.observer import Observer
from assay.suites.extensions import Extensions
from assay.suites.options import Conduct
from assay.suites.runner import Runner

EXTENSIONS = Extensions()


def make_runner(
    conduct: Conduct, observer: Observer | None = None, config: Config | None = None
) -> Runner:
    opener: BackendOpener = open_backend
    if conduct.ray:
        from assay.integrations.ray_cluster import cluster_opener

        opener = cluster_opener(conduct.ray)
    return Runner(
        config=config or load_config(),
        observer=observer or Observer(),
        conduct=conduct,
        extensions=EXTENSIONS,
        opener=opener,
    )
