"""The service's application without a server."""

from fhat.web.app import create_app
from fhat.web.metrics import Metrics
from fhat.web.settings import Settings


def in_process(folder, **settings):
    """A test client. Those with the same folder show the same models, as the workers of one server do."""
    own = Settings(**settings)
    return create_app(own, Metrics(own, folder)).test_client()
