"""Tables as requests: the roles of their columns, their categories, and the joins between them."""

from fhat.wire.tables.upload import read_table_request

__all__ = ["read_table_request"]
