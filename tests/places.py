"""Where the tests find the project and their fixtures."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT / "data"
CASES = ROOT / "tests" / "fixtures" / "cases"
ORACLE = ROOT / "tests" / "fixtures" / "oracle"
