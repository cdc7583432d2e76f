"""The review page's server. It only calls the API."""

from ontograft.web.server import ReviewServer, serve

__all__ = ["ReviewServer", "serve"]
