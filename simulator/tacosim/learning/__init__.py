"""The network behind `master`, its weights and saved players. Nothing here knows a card."""
