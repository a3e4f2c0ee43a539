"""What MkDocs, mdBook and Snippets each add to a chapter, behind the protocol in `base.py`."""
