"""The commands that play many games. In a study's folder, `command` makes the arms and `analysis` reads them."""
