"""The servers of the review page and of the service. They only call the API."""

from ontograft.web.server import ReviewServer, serve

__all__ = ["ReviewServer", "serve"]
