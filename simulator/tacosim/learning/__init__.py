"""The network behind `master`, its training, and saved players. Nothing here knows a card."""
