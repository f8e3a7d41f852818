"""The stage policy, of model format 3: its tokens are picks, places and the paths between them."""
