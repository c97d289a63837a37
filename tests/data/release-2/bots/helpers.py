WORTH = {0: 1, 1: 2, 2: 3.5}


def worth(card):
    return WORTH.get(card, 0)
