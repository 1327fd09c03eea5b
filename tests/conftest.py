import os
from pathlib import Path

import pytest
from hypothesis import settings

# The first example pays for compilation, so no deadline can hold.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data, which may not be redistributed."""
    folder = os.environ.get("GENEWAKE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("GENEWAKE_DATA does not name the folder of real data")
    return Path(folder).resolve()
