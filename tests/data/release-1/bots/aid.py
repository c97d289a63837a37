import json

with open("tables/weights.json") as file:
    WEIGHTS = tuple(json.load(file))
