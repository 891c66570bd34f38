from tests.inputs.conftest import _in_an_empty_folder  # noqa: F401
