"""`report`: a page to share."""
