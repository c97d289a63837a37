"""`python -m tacosim`."""

from tacosim.cli.main import main

main()
