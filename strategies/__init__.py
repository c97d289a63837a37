"""The built-in strategy scripts, which users may import and build on."""
