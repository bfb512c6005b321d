import subprocess
import sys


def test_help_loads_none_of_the_slow_libraries():
    program = """
import sys
from claimdesk.cli.main import main
main(["--help"], standalone_mode=False)
assert "claimdesk.cli.train" in sys.modules
loaded = {"sqlalchemy", "pydantic", "flask", "celery", "numpy", "torch"} & set(sys.modules)
assert not loaded, loaded
"""
    subprocess.run([sys.executable, "-c", program], check=True)
